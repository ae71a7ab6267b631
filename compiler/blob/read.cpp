#include "blob/blob.h"
#include "blob/container.h"
#include "blob/dim_kinds.h"
#include "blob/self_test_tables.h"
#include "blob/stored_values.h"
#include "core/errors.h"
#include "core/text.h"

namespace vkc {
namespace {

/// A few bytes can spell an expression that is exponentially large once multiplied out, or deep enough to
/// overflow the stack. These are upper bounds, known before it is built.
struct DimCost {
  int64_t terms = 1, size = 1, depth = 1;

  static DimCost of(DimNode::Kind kind, const DimCost& a, const DimCost& b) {
    const int64_t depth = std::max(a.depth, b.depth) + 1;
    if (kind == DimNode::Kind::multiply)
      return {a.terms * b.terms, a.size * b.terms + b.size * a.terms, depth};
    if (kind == DimNode::Kind::add) return {a.terms + b.terms, a.size + b.size, depth};
    return {std::max(a.terms, b.terms) + 1, a.size + b.size + 1, depth};
  }
  bool is_bearable() const { return size <= 1 << 20 && depth <= 256; }
};

class Reader {
 public:
  Reader(std::span<const std::byte> weights, std::shared_ptr<const void> owner)
      : weights_(weights), owner_(std::move(owner)) {}

  Result<Graph> read(const schema::Graph& stored, std::shared_ptr<const SelfTest>* self_test) {
    for (const schema::Dim* dim : *stored.dims()) VKC_TRY(add_dim(*dim));
    VKC_ASSIGN(Graph graph, read_graph(stored, /*is_body=*/false));
    if (stored.self_test() == nullptr) return graph;
    VKC_ASSIGN(SelfTest test,
               read_self_test(*stored.self_test(), graph.signature()).with_context("its self-test"));
    if (self_test != nullptr) *self_test = std::make_shared<SelfTest>(std::move(test));
    return graph;
  }

 private:
  Result<Graph> read_graph(const schema::Graph& stored, bool is_body) {
    Graph outer = std::exchange(graph_, {});
    for (const schema::Input* input : *stored.inputs()) VKC_TRY(add_input(*input, is_body));
    for (const schema::Constant* constant : *stored.constants()) VKC_TRY(add_constant(*constant));
    for (const schema::Node* node : *stored.nodes()) VKC_TRY(add_node(*node));
    for (const schema::Output* output : *stored.outputs()) {
      VKC_TRY(graph_.add_output(output->name()->str(), output->value(), output->is_image()));
    }
    return std::exchange(graph_, std::move(outer));
  }

  Result<Dims> dims_at(const std::vector<uint32_t>& positions) const {
    Dims dims;
    for (const uint32_t position : positions) {
      if (position >= dims_.size()) return invalid("dimension {} is used before it is defined", position);
      dims.push_back(dims_[position]);
    }
    return dims;
  }

  Status add_dim(const schema::Dim& stored) {
    if (stored.kind() > schema::DimKind::MAX)
      return unsupported("a dimension is of a kind unknown to this version of vkc");
    DimNode node = {static_cast<DimNode::Kind>(stored.kind()), stored.number(),
                    flatbuffers::GetString(stored.symbol())};
    DimCost cost;
    if (node.kind != DimNode::Kind::number && node.kind != DimNode::Kind::symbol) {
      VKC_ASSIGN(const Dims operands, dims_at({stored.left(), stored.right()}));
      node.left = operands[0];
      node.right = operands[1];
      cost = DimCost::of(node.kind, costs_[stored.left()], costs_[stored.right()]);
      if (!cost.is_bearable()) return invalid("a symbolic dimension is too complex");
    }
    dims_.push_back(compose(node));
    costs_.push_back(cost);
    return {};
  }

  Status add_input(const schema::Input& stored, bool is_body) {
    VKC_ASSIGN(const DType dtype, read_dtype(*stored.dtype()));
    VKC_ASSIGN(Dims dims, dims_at(copied(*stored.dims())));
    PortTraits traits = {.is_image = stored.is_image()};
    if (stored.default_value() != nullptr) {
      VKC_ASSIGN(traits.default_value, read_tensor(*stored.default_value()));
    }
    if (!is_body) return graph_.add_input(stored.name()->str(), {dtype, std::move(dims)}, traits).status();
    VKC_TRY(check_dims(dims));
    graph_.add_parameter(stored.name()->str(), {dtype, std::move(dims)});
    return {};
  }

  Result<Tensor> read_tensor(const schema::Constant& stored) const {
    VKC_ASSIGN(const DType dtype, read_dtype(*stored.dtype()));
    const Shape shape = copied(*stored.shape());
    VKC_TRY(check_dims(to_dims(shape)));
    const std::uint64_t size = element_count(shape) * size_of(dtype);
    if (stored.offset() > weights_.size() || size > weights_.size() - stored.offset() ||
        stored.offset() % weight_alignment != 0) {
      return invalid("a constant of {} bytes at offset {} is misplaced in {} bytes of weights", size,
                     stored.offset(), weights_.size());
    }
    return Tensor::borrow(dtype, shape, weights_.subspan(stored.offset(), size), owner_);
  }

  Status add_constant(const schema::Constant& stored) {
    VKC_ASSIGN(Tensor tensor, read_tensor(stored));
    graph_.add_constant(std::move(tensor));
    return {};
  }

  Result<Attribute> read_attribute(const schema::Attribute& stored) const {
    std::string name = stored.name()->str();
    if (stored.ints() != nullptr) return Attribute{std::move(name), copied(*stored.ints())};
    if (stored.floats() != nullptr) return Attribute{std::move(name), copied(*stored.floats())};
    if (stored.dims() != nullptr) {
      VKC_ASSIGN(Dims dims, dims_at(copied(*stored.dims())));
      return Attribute{std::move(name), std::move(dims)};
    }
    if (stored.words() == nullptr) return invalid("attribute {} has no value", in_quotes(name));
    Words words;
    for (const flatbuffers::String* word : *stored.words()) words.push_back(word->str());
    return Attribute{std::move(name), std::move(words)};
  }

  Status add_node(const schema::Node& stored) {
    Attributes attributes;
    for (const schema::Attribute* attribute : *stored.attributes()) {
      VKC_ASSIGN(attributes.emplace_back(), read_attribute(*attribute));
    }
    Origins origins;
    for (const flatbuffers::String* origin : *stored.origins())
      origins.push_back(printable(origin->string_view()));
    VKC_ASSIGN(const Primitive op,
               Primitive::from_attributes(stored.primitive()->string_view(), std::move(attributes)));
    Bodies bodies;
    for (uint32_t i = 0; stored.bodies() != nullptr && i < stored.bodies()->size(); ++i) {
      VKC_ASSIGN(Graph body, read_graph(*stored.bodies()->Get(i), /*is_body=*/true));
      bodies.push_back(std::make_shared<Graph>(std::move(body)));
    }
    return graph_.add_node(op, copied(*stored.inputs()), origins, std::move(bodies))
        .status()
        .with_context(describe(op, origins));
  }

  std::span<const std::byte> weights_;
  std::shared_ptr<const void> owner_;
  Dims dims_;
  std::vector<DimCost> costs_;
  Graph graph_;
};

Result<Graph> read_aligned(std::span<const std::byte> bytes, std::shared_ptr<const void> owner,
                           std::shared_ptr<const SelfTest>* self_test) {
  VKC_ASSIGN(const BlobSections sections, unpack_blob(bytes));
  const auto* start = reinterpret_cast<const std::uint8_t*>(sections.graph.data());
  const size_t size = std::min<size_t>(sections.graph.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  // Each level of bodies takes two.
  constexpr uint32_t most_depth = 160;
  // No table is shared, and each takes several bytes.
  flatbuffers::Verifier verifier(start, size, most_depth, /*_max_tables=*/size / 4);
  Result<Graph> graph =
      schema::VerifyGraphBuffer(verifier)
          ? Reader(sections.weights, std::move(owner)).read(*schema::GetGraph(start), self_test)
          : invalid("its structure is broken");
  if (graph) return graph;
  return failure(graph.status().code(),
                 "the blob holds no valid graph: {}; compile the model again with this vkc",
                 graph.status().message());
}

}  // namespace

Result<Graph> read_blob(std::span<const std::byte> bytes, std::shared_ptr<const void> owner,
                        std::shared_ptr<const SelfTest>* self_test) {
  return without_exceptions([&] {
    if (reinterpret_cast<std::uintptr_t>(bytes.data()) % 16 == 0)
      return read_aligned(bytes, std::move(owner), self_test);
    const auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
    return read_aligned(*copy, copy, self_test);
  });
}

}  // namespace vkc

#include "blob/blob.h"
#include "blob/container.h"
#include "blob/dim_kinds.h"
#include "blob/self_test_tables.h"
#include "blob/stored_values.h"
#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"
#include "ir/symbols.h"

namespace vkc {
namespace {

/// FlatBuffers lets any number of tables share a list or a text, so a small file could unfold without end.
constexpr int64_t least_unfolded_bytes = 64 << 20;
constexpr int64_t unfolded_bytes_per_byte = 64;

class Reader {
 public:
  Reader(const BlobSections& sections, std::shared_ptr<const void> owner)
      : weights_(sections.weights),
        owner_(std::move(owner)),
        bytes_left_(least_unfolded_bytes +
                    unfolded_bytes_per_byte * (std::ssize(sections.graph) + std::ssize(sections.weights))) {}

  Result<Graph> read(const schema::Graph& stored, std::shared_ptr<const SelfTest>* self_test) {
    for (const schema::Dim* dim : *stored.dims()) VKC_TRY(add_dim(*dim));
    VKC_ASSIGN(Graph graph, read_graph(stored, /*depth=*/0));
    if (graph.outputs().empty()) return invalid("it has no outputs");
    VKC_TRY(check_sizes(graph));
    if (stored.self_test() == nullptr) return graph;
    VKC_ASSIGN(SelfTest test,
               read_self_test(*stored.self_test(), graph.signature()).with_context("its self-test"));
    if (self_test != nullptr) *self_test = std::make_shared<SelfTest>(std::move(test));
    return graph;
  }

 private:
  Status unfold(size_t bytes) {
    bytes_left_ -= static_cast<int64_t>(bytes);
    if (bytes_left_ >= 0) return {};
    return unsupported("its shared parts unfold past the limit of {} times its size",
                       unfolded_bytes_per_byte);
  }

  template <class T>
  Result<std::vector<T>> copied(const flatbuffers::Vector<T>& stored) {
    VKC_TRY(unfold(stored.size() * sizeof(T)));
    return vkc::copied(stored);
  }

  Result<std::string> copied(const flatbuffers::String* stored) {
    VKC_TRY(unfold(sizeof(std::string) + (stored != nullptr ? stored->size() : 0)));
    return flatbuffers::GetString(stored);
  }

  Result<Origins> read_origins(const flatbuffers::String& stored) {
    Origins origins;
    for (std::string_view rest = stored.string_view(); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      VKC_TRY(unfold(sizeof(std::string) + line.size()));
      origins.push_back(printable(line));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
    return origins;
  }

  Result<Graph> read_graph(const schema::Graph& stored, int depth) {
    if (depth > max_nesting) return too_deeply_nested();
    Graph outer = std::exchange(graph_, {});
    for (const schema::Input* input : *stored.inputs()) VKC_TRY(add_input(*input, depth > 0));
    for (const schema::Constant* constant : *stored.constants()) VKC_TRY(add_constant(*constant));
    for (const schema::Node* node : *stored.nodes()) VKC_TRY(add_node(*node, depth));
    for (const schema::Output* output : *stored.outputs()) {
      VKC_ASSIGN(std::string name, copied(output->name()));
      VKC_TRY(graph_.add_output(std::move(name), output->value(), output->is_image()));
    }
    return std::exchange(graph_, std::move(outer));
  }

  Result<Dims> read_dims(const flatbuffers::Vector<uint32_t>& stored) {
    VKC_TRY(unfold(stored.size() * sizeof(Dim)));
    VKC_ASSIGN(const std::vector<uint32_t> positions, copied(stored));
    return dims_at(positions);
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
    DimNode node = {static_cast<DimNode::Kind>(stored.kind()), stored.number()};
    VKC_ASSIGN(node.symbol, copied(stored.symbol()));
    if (node.kind != DimNode::Kind::number && node.kind != DimNode::Kind::symbol) {
      VKC_ASSIGN(const Dims operands, dims_at({stored.left(), stored.right()}));
      node.left = operands[0];
      node.right = operands[1];
    }
    dims_.push_back(compose(node));
    return is_too_complex(dims_.back()) ? too_complex() : Status();
  }

  Status add_input(const schema::Input& stored, bool is_body) {
    VKC_ASSIGN(const DType dtype, read_dtype(*stored.dtype()));
    VKC_ASSIGN(Dims dims, read_dims(*stored.dims()));
    VKC_ASSIGN(const std::string name, copied(stored.name()));
    PortTraits traits = {.is_image = stored.is_image()};
    if (stored.default_value() != nullptr) {
      VKC_ASSIGN(traits.default_value, read_tensor(*stored.default_value()));
    }
    if (!is_body) return graph_.add_input(name, {dtype, std::move(dims)}, traits).status();
    VKC_TRY(check_size({dtype, dims}));
    graph_.add_parameter(name, {dtype, std::move(dims)});
    return {};
  }

  Result<Tensor> read_tensor(const schema::Constant& stored) {
    VKC_ASSIGN(const DType dtype, read_dtype(*stored.dtype()));
    VKC_ASSIGN(const Shape shape, copied(*stored.shape()));
    VKC_TRY(check_size({dtype, to_dims(shape)}));
    const std::uint64_t size = element_count(shape) * size_of(dtype);
    if (stored.offset() > weights_.size() || size > weights_.size() - stored.offset() ||
        stored.offset() % weight_alignment != 0) {
      return invalid("a constant of {} bytes at offset {} is misplaced in {} bytes of weights", size,
                     stored.offset(), weights_.size());
    }
    const std::span<const std::byte> bytes = weights_.subspan(stored.offset(), size);
    if (dtype == boolean) {
      VKC_TRY(unfold(size));
      if (std::any_of(bytes.begin(), bytes.end(), [](std::byte flag) { return flag > std::byte{1}; }))
        return invalid("a constant holds a boolean that is neither 0 nor 1");
    }
    return Tensor::borrow(dtype, shape, bytes, owner_);
  }

  Status add_constant(const schema::Constant& stored) {
    VKC_ASSIGN(Tensor tensor, read_tensor(stored));
    graph_.add_constant(std::move(tensor));
    return {};
  }

  Result<Attribute> read_attribute(const schema::Attribute& stored) {
    Attribute attribute;
    VKC_ASSIGN(attribute.name, copied(stored.name()));
    const std::array<const void*, 4> lists = {stored.ints(), stored.floats(), stored.dims(), stored.word()};
    if (std::count(lists.begin(), lists.end(), nullptr) != std::ssize(lists) - 1)
      return invalid("attribute {} must hold one list of values", in_quotes(attribute.name));
    if (stored.ints() != nullptr) {
      VKC_ASSIGN(attribute.values, copied(*stored.ints()));
    } else if (stored.floats() != nullptr) {
      VKC_ASSIGN(attribute.values, copied(*stored.floats()));
    } else if (stored.dims() != nullptr) {
      VKC_ASSIGN(attribute.values, read_dims(*stored.dims()));
    } else {
      VKC_ASSIGN(const std::string word, copied(stored.word()));
      attribute.values = Words{word};
    }
    return attribute;
  }

  Status add_node(const schema::Node& stored, int depth) {
    Attributes attributes;
    for (const schema::Attribute* attribute : *stored.attributes()) {
      VKC_ASSIGN(attributes.emplace_back(), read_attribute(*attribute));
    }
    VKC_ASSIGN(ValueIds inputs, copied(*stored.inputs()));
    VKC_ASSIGN(const Origins origins, read_origins(*stored.origins()));
    VKC_ASSIGN(const Primitive op,
               Primitive::from_attributes(stored.primitive()->string_view(), std::move(attributes)));
    Bodies bodies;
    for (uint32_t i = 0; stored.bodies() != nullptr && i < stored.bodies()->size(); ++i) {
      VKC_ASSIGN(Graph body, read_graph(*stored.bodies()->Get(i), depth + 1));
      bodies.push_back(std::make_shared<Graph>(std::move(body)));
    }
    return graph_.add_node(op, std::move(inputs), origins, std::move(bodies))
        .status()
        .with_context(describe(op, origins));
  }

  std::span<const std::byte> weights_;
  std::shared_ptr<const void> owner_;
  int64_t bytes_left_;
  Dims dims_;
  Graph graph_;
};

Result<Graph> read_aligned(std::span<const std::byte> bytes, std::shared_ptr<const void> owner,
                           std::shared_ptr<const SelfTest>* self_test) {
  VKC_ASSIGN(const BlobSections sections, unpack_blob(bytes));
  const auto* start = reinterpret_cast<const std::uint8_t*>(sections.graph.data());
  const size_t size = std::min<size_t>(sections.graph.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  // Each level of bodies takes two. With room to spare, the reader can name the limit.
  constexpr uint32_t most_depth = 8 * max_nesting;
  // No table is shared, and each takes several bytes.
  flatbuffers::Verifier verifier(start, size, most_depth, /*_max_tables=*/size / 4);
  Result<Graph> graph = schema::VerifyGraphBuffer(verifier)
                            ? Reader(sections, std::move(owner)).read(*schema::GetGraph(start), self_test)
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

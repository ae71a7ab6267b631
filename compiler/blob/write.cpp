#include <map>

#include "blob/blob.h"
#include "blob/container.h"
#include "blob/dim_kinds.h"
#include "blob/self_test_tables.h"
#include "core/errors.h"
#include "core/text.h"

namespace vkc {
namespace {

template <class Table>
using Tables = std::vector<flatbuffers::Offset<Table>>;

class Writer {
 public:
  std::vector<std::byte> write(const Graph& graph, const SelfTest* self_test) {
    out_.Finish(write_graph(graph, self_test != nullptr ? write_self_test(out_, *self_test) : 0));
    return pack_blob({std::as_bytes(std::span(out_.GetBufferPointer(), out_.GetSize())), weights_});
  }

 private:
  using Text = flatbuffers::Offset<flatbuffers::String>;

  /// The graph being written, and the numbers that its values have got.
  struct Scope {
    const Graph* graph = nullptr;
    ValueIds numbers;
    ValueId next_number = 0;

    void number(ValueId id) { numbers[id] = next_number++; }
  };

  flatbuffers::Offset<schema::Graph> write_graph(const Graph& graph,
                                                 flatbuffers::Offset<schema::SelfTest> self_test = 0) {
    Scope outer = std::exchange(scope_, {&graph, ValueIds(graph.value_count())});
    Tables<schema::Input> inputs;
    Tables<schema::Constant> constants;
    Tables<schema::Node> nodes;
    Tables<schema::Output> outputs;
    for (size_t i = 0; i < graph.inputs().size(); ++i)
      inputs.push_back(write_input(graph.inputs()[i], graph.input_traits(i)));
    const std::vector<int> uses = graph.use_counts();
    for (ValueId id = 0; id < std::ssize(uses); ++id) {
      if (uses[id] > 0 && graph.constant(id) != nullptr) constants.push_back(write_constant(id));
    }
    for (const Node& node : graph.nodes()) nodes.push_back(write_node(node));
    for (const NamedValue& output : graph.outputs()) {
      outputs.push_back(schema::CreateOutput(out_, text(output.name), scope_.numbers[output.id],
                                             graph.is_image_output(outputs.size())));
    }
    scope_ = std::move(outer);
    const Tables<schema::Dim> dims = scope_.graph == nullptr ? dims_ : Tables<schema::Dim>();
    return schema::CreateGraphDirect(out_, &dims, &inputs, &constants, &nodes, &outputs, self_test);
  }

  Text text(std::string_view value) { return out_.CreateSharedString(value.data(), value.size()); }

  uint32_t write_dim(const Dim& dim) {
    const DimNode node = decompose(dim);
    const bool is_symbol = node.kind == DimNode::Kind::symbol;
    const bool is_leaf = is_symbol || node.kind == DimNode::Kind::number;
    const uint32_t left = is_leaf ? 0 : write_dim(node.left);
    const uint32_t right = is_leaf ? 0 : write_dim(node.right);
    const auto [entry, is_new] =
        dim_positions_.try_emplace({node.kind, node.number, node.symbol, left, right}, dims_.size());
    if (is_new) {
      dims_.push_back(schema::CreateDim(out_, stored_kind(node.kind), node.number,
                                        is_symbol ? text(node.symbol) : Text(), left, right));
    }
    return entry->second;
  }

  auto write_dims(const Dims& dims) {
    std::vector<uint32_t> positions;
    for (const Dim& dim : dims) positions.push_back(write_dim(dim));
    return out_.CreateVector(positions);
  }

  // Parts are written in statements of their own: as arguments, their order would vary between compilers.
  flatbuffers::Offset<schema::Input> write_input(const NamedValue& input, const PortTraits& traits) {
    scope_.number(input.id);
    const Text name = text(input.name);
    const Text dtype = text(name_of(scope_.graph->type(input.id).dtype));
    const auto dims = write_dims(scope_.graph->type(input.id).dims);
    const auto default_value = traits.default_value ? write_tensor(*traits.default_value) : 0;
    return schema::CreateInput(out_, name, dtype, dims, default_value, traits.is_image);
  }

  flatbuffers::Offset<schema::Constant> write_constant(ValueId id) {
    scope_.number(id);
    return write_tensor(*scope_.graph->constant(id));
  }

  flatbuffers::Offset<schema::Constant> write_tensor(const Tensor& tensor) {
    const std::span<const std::byte> bytes = tensor.bytes();
    const auto [entry, is_new] = weight_offsets_.try_emplace(
        {bytes.data(), bytes.size()}, round_up(std::ssize(weights_), weight_alignment));
    if (is_new) {
      weights_.resize(entry->second);
      weights_.insert(weights_.end(), bytes.begin(), bytes.end());
    }
    const Text dtype = text(name_of(tensor.dtype()));
    return schema::CreateConstant(out_, dtype, out_.CreateVector(tensor.shape()), entry->second);
  }

  flatbuffers::Offset<schema::Attribute> write_attribute(const Attribute& attribute) {
    const Text name = text(attribute.name);
    const auto* ints = std::get_if<Ints>(&attribute.values);
    const auto* floats = std::get_if<Floats>(&attribute.values);
    const auto* dims = std::get_if<Dims>(&attribute.values);
    const auto* words = std::get_if<Words>(&attribute.values);
    return schema::CreateAttribute(out_, name, ints ? out_.CreateVector(*ints) : 0,
                                   floats ? out_.CreateVector(*floats) : 0, dims ? write_dims(*dims) : 0,
                                   words ? text(words->at(0)) : 0);
  }

  flatbuffers::Offset<schema::Node> write_node(const Node& node) {
    Tables<schema::Attribute> attributes;
    for (const Attribute& attribute : node.op.attributes()) attributes.push_back(write_attribute(attribute));
    ValueIds inputs;
    for (const ValueId id : node.inputs) inputs.push_back(scope_.numbers[id]);
    for (const ValueId id : node.outputs) scope_.number(id);
    Tables<schema::Graph> bodies;
    for (const Body& body : node.bodies) bodies.push_back(write_graph(*body));
    const auto body_list = bodies.empty() ? 0 : out_.CreateVector(bodies);
    const Text name = text(node.op.name());
    const auto attribute_list = out_.CreateVector(attributes);
    const auto input_list = out_.CreateVector(inputs);
    return schema::CreateNode(out_, name, attribute_list, input_list, text(join(node.origins, "\n")),
                              body_list);
  }

  Scope scope_;
  flatbuffers::FlatBufferBuilder out_;
  Tables<schema::Dim> dims_;
  std::map<std::tuple<DimNode::Kind, int64_t, std::string, uint32_t, uint32_t>, uint32_t> dim_positions_;
  std::vector<std::byte> weights_;
  std::map<std::pair<const std::byte*, size_t>, size_t> weight_offsets_;
};

}  // namespace

Result<std::vector<std::byte>> write_blob(const Graph& graph, const SelfTest* self_test) {
  return without_exceptions(
      [&]() -> Result<std::vector<std::byte>> { return Writer().write(graph, self_test); });
}

}  // namespace vkc

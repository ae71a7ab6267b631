// Unpacks a blob's graph, changes it, and packs it again under a right checksum.
#include <map>

#include "blob/blob.h"
#include "blob/container.h"
#include "core/elements.h"
#include "fuzz/exercise.h"
#include "fuzz/target.h"
#include "graph_generated.h"
#include "registry.h"

namespace vkc::fuzz {
namespace {

using schema::GraphT;
using schema::NodeT;

std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

std::string string_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string packed(std::string_view graph, std::string_view weights) {
  return string_of(pack_blob({bytes_of(graph), bytes_of(weights)}));
}

struct OpenBlob {
  std::string encoded, weights;
  GraphT graph;
  Types values;  ///< Of the outermost graph; none if it is refused.
};

std::optional<OpenBlob> opened(std::string_view bytes) {
  const Result<BlobSections> sections = unpack_blob(bytes_of(bytes));
  if (!sections) return std::nullopt;
  OpenBlob blob = {string_of(sections->graph), string_of(sections->weights)};
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(blob.encoded.data()), blob.encoded.size());
  if (!schema::VerifyGraphBuffer(verifier)) return std::nullopt;
  schema::GetGraph(blob.encoded.data())->UnPackTo(&blob.graph);
  const Result<Graph> graph = read_blob(bytes_of(bytes));
  for (ValueId id = 0; graph && id < static_cast<ValueId>(graph->value_count()); ++id)
    blob.values.push_back(graph->type(id));
  return blob;
}

/// FlatBuffers packs an empty list as none, which no attribute may have.
void drop_empty_attributes(GraphT& graph) {
  for (const auto& node : graph.nodes) {
    std::erase_if(node->attributes, [](const auto& attribute) {
      return attribute->ints.size() + attribute->floats.size() + attribute->dims.size() +
                 attribute->word.size() ==
             0;
    });
    for (const auto& body : node->bodies) drop_empty_attributes(*body);
  }
}

class BlobMutator {
 public:
  BlobMutator(OpenBlob& blob, Dice& dice) : blob_(blob), root_(blob.graph), dice_(dice) {}

  void change(GraphT& graph) {
    NodeT* node = graph.nodes.empty() ? nullptr : dice_.among(graph.nodes).get();
    if (node != nullptr && !node->bodies.empty() && dice_.one_in(2))
      return change(*dice_.among(node->bodies));
    if (graph.self_test && dice_.one_in(3)) return change(*graph.self_test);
    const int choice = dice_.below(16);
    if (choice < 5 && node != nullptr && !node->attributes.empty())
      return change(*dice_.among(node->attributes));
    if (choice < 7 && node != nullptr) return change(*node);
    if (choice < 10 && !root_.dims.empty()) return change(*dice_.among(root_.dims));
    if (choice < 12 && !graph.inputs.empty()) return change(*dice_.among(graph.inputs));
    if (choice < 14 && !graph.constants.empty()) return change(*dice_.among(graph.constants));
    if (choice < 15 && node != nullptr) return append(*node, graph.nodes);
    change_outputs(graph);
  }

  /// Adds a node of another blob, reading values that are like those which it read there.
  void graft(const OpenBlob& donor) {
    if (donor.graph.nodes.empty()) return;
    NodeT node = *dice_.among(donor.graph.nodes);
    const auto first_dim = static_cast<uint32_t>(root_.dims.size());
    for (const auto& dim : donor.graph.dims) {
      auto& copy = *root_.dims.emplace_back(std::make_unique<schema::DimT>(*dim));
      copy.left += first_dim;
      copy.right += first_dim;
    }
    for (const auto& attribute : node.attributes) {
      for (uint32_t& dim : attribute->dims) dim += first_dim;
    }
    for (int32_t& input : node.inputs) {
      if (static_cast<size_t>(input) < donor.values.size()) input = value_like(donor.values[input]);
    }
    append(node, root_.nodes);
  }

 private:
  int32_t any_value() { return dice_.below(std::ssize(blob_.values) + 1); }
  std::string any_dtype() { return std::string(dice_.among(dtype_names)); }

  int32_t value_like(const TensorType& type) {
    int32_t value = 0;
    for (int tries = 0; tries < 16 && !blob_.values.empty(); ++tries) {
      value = dice_.below(std::ssize(blob_.values));
      if (blob_.values[value].dtype == type.dtype && blob_.values[value].dims.size() == type.dims.size())
        break;
    }
    return value;
  }

  uint32_t other_dim(uint32_t old) {
    const auto count = static_cast<uint32_t>(root_.dims.size());
    if (dice_.one_in(4)) return dice_.below(count);
    auto dim = std::make_unique<schema::DimT>();
    dim->number = old < count ? root_.dims[old]->number : 1;
    dim->left = old;
    dim->right = dice_.below(count);
    change(*dim);
    root_.dims.push_back(std::move(dim));
    return count;
  }

  /// One that the same attribute has had in any input so far.
  std::string other_word(const schema::AttributeT& attribute) {
    static std::map<std::string, std::set<std::string>> known;
    std::set<std::string>& words = known[attribute.name];
    words.insert(attribute.word);
    return dice_.among(words);
  }

  void append(const NodeT& node, std::vector<std::unique_ptr<NodeT>>& nodes) {
    nodes.push_back(std::make_unique<NodeT>(node));
    if (&nodes != &root_.nodes) return;
    const auto result = static_cast<int32_t>(blob_.values.size());
    if (!node.inputs.empty() && dice_.one_in(2)) nodes.back()->inputs[0] = result - 1;
    add_output(root_, result);
  }

  static void add_output(GraphT& graph, int32_t value) {
    auto& output = *graph.outputs.emplace_back(std::make_unique<schema::OutputT>());
    output.name = "more " + std::to_string(graph.outputs.size());
    output.value = value;
  }

  void change_outputs(GraphT& graph) {
    if (graph.outputs.empty() || dice_.one_in(3)) return add_output(graph, any_value());
    schema::OutputT& output = *dice_.among(graph.outputs);
    if (dice_.one_in(4)) output.is_image = !output.is_image;
    if (dice_.one_in(2)) output.value = any_value();
    if (dice_.one_in(3)) graph.outputs.erase(graph.outputs.begin());
  }

  void change(NodeT& node) {
    const int choice = dice_.below(8);
    if (choice == 0) {
      node.primitive = dice_.among(primitive_names_);
      node.attributes.clear();
    } else if (choice == 1 && !node.attributes.empty()) {
      node.attributes.erase(node.attributes.begin() + dice_.below(std::ssize(node.attributes)));
    } else if (choice == 2 && !node.bodies.empty()) {
      *dice_.among(node.bodies) = GraphT(*dice_.among(node.bodies));
    } else {
      dice_.change_list(node.inputs, [&](int32_t) { return any_value(); });
    }
  }

  void change(schema::AttributeT& attribute) {
    if (!attribute.word.empty()) {
      attribute.word = other_word(attribute);
    } else if (!attribute.dims.empty()) {
      dice_.change_list(attribute.dims, [&](uint32_t dim) { return other_dim(dim); });
    } else if (!attribute.ints.empty()) {
      dice_.change_list(attribute.ints, [&](int64_t value) { return dice_.number(value); });
    } else {
      dice_.change_list(attribute.floats, [&](double value) { return dice_.real(value); });
    }
  }

  void change(schema::SelfTestT& test) {
    const auto number = [&](int64_t old) { return dice_.number(old); };
    if (!test.inputs.empty() && dice_.one_in(2)) {
      schema::SampleInputT& sample = *dice_.among(test.inputs);
      dice_.change_list(dice_.one_in(4) ? sample.shape : sample.stored_shape, number);
      sample.stored_dtype = "uint8";
      sample.bytes.resize(std::clamp<int64_t>(element_count(to_dims(sample.stored_shape)).value(), 0, 1000));
      sample.step = dice_.real(sample.step);
    } else if (!test.outputs.empty()) {
      schema::ExpectedOutputT& output = *dice_.among(test.outputs);
      if (dice_.one_in(3)) dice_.change_list(output.shape, number);
      if (dice_.one_in(3)) output.list_axis = dice_.below(5) - 1;
      if (dice_.one_in(3)) output.sketches.resize(dice_.below(65));
      output.as_labels = dice_.one_in(2);
      output.fp32->reach = static_cast<uint32_t>(number(0));
      output.fp32->distance = dice_.real(1);
    }
  }

  void change(schema::DimT& dim) {
    dim.number = dice_.number(dim.number);
    if (dice_.one_in(4)) dim.kind = static_cast<schema::DimKind>(dice_.below(9));
    if (dim.kind == schema::DimKind::symbol) dim.symbol = dice_.among(std::array{"n", "h", "w", "count#1"});
    if (dice_.one_in(4)) (dice_.one_in(2) ? dim.left : dim.right) = dice_.below(std::ssize(root_.dims));
  }

  void change(schema::InputT& input) {
    if (dice_.one_in(10)) input.is_image = !input.is_image;
    if (!dice_.one_in(3)) return dice_.change_list(input.dims, [&](uint32_t dim) { return other_dim(dim); });
    const std::string from = input.dtype;
    const std::string to = any_dtype();
    // Most primitives need their operands alike.
    for (const auto& other : root_.inputs) other->dtype = other->dtype == from ? to : other->dtype;
    for (const auto& other : root_.constants) other->dtype = other->dtype == from ? to : other->dtype;
    blob_.weights.resize(blob_.weights.size() + weight_alignment);
  }

  void change(schema::ConstantT& constant) {
    const DType dtype = dtype_named(constant.dtype).value_or(u8);
    const int choice = dice_.below(6);
    if (choice == 0) constant.dtype = any_dtype();
    if (choice == 1) dice_.change_list(constant.shape, [&](int64_t size) { return dice_.number(size); });
    if (choice < 2 || constant.offset > blob_.weights.size()) return;
    const auto room = static_cast<int64_t>((blob_.weights.size() - constant.offset) / size_of(dtype));
    const int64_t count = std::clamp<int64_t>(element_count(to_dims(constant.shape)).value(), 0, room);
    dice_.change_element(blob_.weights.data() + constant.offset, count, size_of(dtype), is_float(dtype));
  }

  OpenBlob& blob_;
  GraphT& root_;
  Dice& dice_;
  Words primitive_names_ = primitive_names();
};

}  // namespace

Status exercise(std::string_view bytes) { return exercise_blob(bytes); }

std::string mutated(std::string_view bytes, std::string_view donor, Dice& dice) {
  std::optional<OpenBlob> blob = opened(bytes);
  if (!blob) return {};
  if (dice.one_in(12)) return packed(dice.bytes(blob->encoded), blob->weights);
  BlobMutator mutator(*blob, dice);
  if (const std::optional<OpenBlob> other = opened(donor)) {
    mutator.graft(*other);
  } else {
    mutator.change(blob->graph);
  }
  drop_empty_attributes(blob->graph);
  flatbuffers::FlatBufferBuilder out;
  out.Finish(schema::Graph::Pack(out, &blob->graph));
  return packed({reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize()}, blob->weights);
}

}  // namespace vkc::fuzz

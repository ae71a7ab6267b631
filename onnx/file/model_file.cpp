#include "file/model_file.h"

#include <functional>

#include "blob/blob.h"
#include "core/errors.h"
#include "core/file_kinds.h"
#include "core/limits.h"
#include "core/text.h"
#include "file/expansion.h"
#include "file/tensor_reader.h"

namespace vkc::onnx {
namespace {

template <class T>
using Repeated = google::protobuf::RepeatedPtrField<T>;

/// ONNX's numbers.
enum class AttributeType : int32_t {
  undefined,
  real,
  integer,
  string,
  tensor,
  graph,
  reals,
  integers,
  strings
};

Words to_words(const Repeated<std::string>& strings) { return {strings.begin(), strings.end()}; }

std::string plain_domain(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

/// Of several, the highest holds.
int64_t standard_opset(const Repeated<proto::Opset>& opsets, int64_t fallback) {
  std::optional<int64_t> highest;
  for (const proto::Opset& opset : opsets) {
    if (plain_domain(opset.domain()).empty()) highest = std::max(highest.value_or(0), opset.version());
  }
  return highest.value_or(fallback);
}

/// The oldest files give no type.
AttributeType type_of(const proto::Attribute& attribute) {
  using enum AttributeType;
  if (attribute.type() != 0) return static_cast<AttributeType>(attribute.type());
  if (attribute.has_f()) return real;
  if (attribute.has_i()) return integer;
  if (attribute.has_s()) return string;
  if (attribute.has_t()) return tensor;
  if (attribute.has_g()) return graph;
  if (attribute.strings_size() > 0) return strings;
  return attribute.floats_size() > 0 ? reals : integers;
}

Result<DType> input_type(const proto::Type& type) {
  if (type.has_tensor_type()) return element_type(type.tensor_type().elem_type());
  const char* found = type.has_sequence_type()   ? "a sequence"
                      : type.has_optional_type() ? "an optional"
                      : type.has_map_type()      ? "a map"
                                                 : "a sparse or untyped value";
  return unsupported("expected a tensor, found {}, which vkc does not support", found);
}

/// Exporters write an unknown size in many ways. Those that are not names must not tie two axes together.
Dim input_dim(const proto::Dimension& dim, const std::string& input, size_t axis) {
  if (dim.has_dim_value() && dim.dim_value() >= 0) return dim.dim_value();
  const std::string& name = dim.dim_param();
  const bool is_named = !name.empty() && name != "?" && name != "*" && name != "-1" && name != "None";
  return Dim::symbol(is_named ? name : fmt::format("{}[{}]", input, axis));
}

FileInput convert_input(const proto::ValueInfo& info) {
  FileInput input{info.name(), input_type(info.type())};
  if (!info.type().tensor_type().has_shape()) return input;
  Dims dims;
  for (const proto::Dimension& dim : info.type().tensor_type().shape().dim()) {
    dims.push_back(input_dim(dim, info.name(), dims.size()));
  }
  input.dims = std::move(dims);
  return input;
}

class Converter {
 public:
  explicit Converter(const std::filesystem::path& path) : tensors_(path) {}

  ModelFile convert(const proto::Model& model) {
    ModelFile file{convert(model.graph()),
                   standard_opset(model.opset_import(), model.ir_version() < 3 ? 1 : 0)};
    for (const proto::Function& function : model.functions()) {
      file.functions[{plain_domain(function.domain()), function.name(), function.overload()}] = {
          .inputs = to_words(function.input()),
          .body = {.nodes = convert(function.node()), .outputs = to_words(function.output())},
          .attribute_names = to_words(function.attribute()),
          .defaults = convert(function.attribute_proto()),
          .opset = standard_opset(function.opset_import(), file.opset)};
    }
    return file;
  }

 private:
  FileGraph convert(const proto::Graph& source) {
    FileGraph graph{.nodes = convert(source.node())};
    for (const proto::ValueInfo& input : source.input()) graph.inputs.push_back(convert_input(input));
    for (const proto::ValueInfo& output : source.output()) graph.outputs.push_back(output.name());
    for (const proto::Tensor& tensor : source.initializer()) {
      graph.initializers.insert_or_assign(tensor.name(), tensors_.read(tensor));
    }
    for (const proto::SparseTensor& sparse : source.sparse_initializer()) {
      graph.initializers.emplace(sparse.values().name(),
                                 unsupported("it is sparse; save it as a dense tensor"));
    }
    return graph;
  }

  std::vector<FileNode> convert(const Repeated<proto::Node>& source) {
    std::vector<FileNode> nodes;
    for (const proto::Node& node : source) {
      nodes.push_back({node.name(),
                       {plain_domain(node.domain()), node.op_type(), node.overload()},
                       to_words(node.input()),
                       to_words(node.output()),
                       convert(node.attribute())});
    }
    return nodes;
  }

  FileAttributes convert(const Repeated<proto::Attribute>& source) {
    FileAttributes attributes;
    for (const proto::Attribute& attribute : source) {
      const auto [place, is_new] = attributes.emplace(attribute.name(), convert(attribute));
      if (!is_new) place->second = invalid("it is given twice");
    }
    return attributes;
  }

  FileAttribute convert(const proto::Attribute& attribute) {
    if (!attribute.ref_attr_name().empty()) return AttributeReference{attribute.ref_attr_name()};
    switch (type_of(attribute)) {
      case AttributeType::real: return static_cast<double>(attribute.f());
      case AttributeType::integer: return attribute.i();
      case AttributeType::string: return attribute.s();
      case AttributeType::graph: return convert_subgraph(attribute.g());
      case AttributeType::reals: return Floats(attribute.floats().begin(), attribute.floats().end());
      case AttributeType::integers: return Ints(attribute.ints().begin(), attribute.ints().end());
      case AttributeType::strings: return to_words(attribute.strings());
      case AttributeType::tensor: {
        const Result<Tensor> tensor = tensors_.read(attribute.t());
        return tensor ? FileAttribute(*tensor) : tensor.status();
      }
      default: return unsupported("attributes of ONNX type {} are not supported", attribute.type());
    }
  }

  FileAttribute convert_subgraph(const std::string& bytes) {
    if (depth_ >= max_nesting) return too_deeply_nested();
    proto::Graph source;
    if (!parse(std::as_bytes(std::span(bytes)), source))
      return invalid("its graph is damaged; export or download the model again");
    ++depth_;
    Subgraph graph = std::make_shared<const FileGraph>(convert(source));
    --depth_;
    return graph;
  }

  TensorReader tensors_;
  int depth_ = 0;
};

Status why_unreadable(std::span<const std::byte> bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (text.empty())
    return invalid("expected an ONNX model, found an empty file; export or download it again");
  if (const std::optional<FileKind> kind = recognise_file(bytes))
    return invalid("expected an ONNX model, found {}; {}", kind->name, kind->way_to_model);
  if (is_blob(bytes)) return invalid("expected an ONNX model, found a vkc blob; open it with Model::load");
  // Every exporter writes the IR version first, whose tag is this byte.
  if (text[0] == '\x08') {
    return invalid("the ONNX model is truncated or damaged ({} bytes); export or download it again",
                   text.size());
  }
  return invalid("expected an ONNX model, found a file that starts with {}; export the model to ONNX",
                 in_quotes(text.substr(0, 12)));
}

}  // namespace

const std::string& label_of(const FileNode& node) {
  const auto named =
      std::find_if_not(node.outputs.begin(), node.outputs.end(), std::mem_fn(&std::string::empty));
  return node.name.empty() && named != node.outputs.end() ? *named : node.name;
}

Result<ModelFile> read_model_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (const std::uintmax_t size = std::filesystem::file_size(path, unreadable);
      !unreadable && size > INT32_MAX) {
    return unsupported(
        "{}: it has {} bytes, which is above protobuf's limit of 2 GiB; save it with external data",
        display(path), size);
  }
  VKC_ASSIGN(const FileBytes file, read_file(path));
  proto::Model model;
  // The opsets come after the graph, so a file cut just there still parses.
  const bool is_whole = parse(file.bytes, model) && !model.graph().output().empty() &&
                        (model.ir_version() < 3 || model.opset_import_size() > 0);
  if (!is_whole) return why_unreadable(file.bytes).with_context(display(path));
  if (model.graph().node_size() > max_nodes) return too_many_nodes().with_context(display(path));
  ModelFile converted = Converter(path).convert(model);
  VKC_TRY(check_expansion(converted).with_context(display(path)));
  return converted;
}

}  // namespace vkc::onnx

#include "import.h"

#include "core/files.h"
#include "core/text.h"
#include "graph_importer.h"
#include "session/signature.h"
#include "survey.h"

namespace vkc {
namespace {

using onnx::FileInput;
using onnx::ModelFile;

/// Those that are not initialisers.
std::vector<FileInput> real_inputs(const ModelFile& file) {
  std::vector<FileInput> inputs = file.graph.inputs;
  std::erase_if(inputs, [&](const FileInput& input) { return file.graph.initializers.contains(input.name); });
  return inputs;
}

/// The shape that the options give an input, if any.
const Shape* given_shape(const OnnxOptions& options, const std::string& name) {
  if (options.constants.contains(name)) return &options.constants.at(name).shape();
  return options.shapes.contains(name) ? &options.shapes.at(name) : nullptr;
}

Result<TensorInfo> declared_input(const FileInput& input, const OnnxOptions& options) {
  if (!input.dtype) return input.dtype.status().with_context("input " + in_quotes(input.name));
  if (input.dims) return TensorInfo{input.name, {*input.dtype, *input.dims}};
  if (const Shape* shape = given_shape(options, input.name)) {
    return TensorInfo{input.name, {*input.dtype, to_dims(*shape)}};
  }
  return invalid("input {} has no shape in the file; give it with --shape {}=SIZES", in_quotes(input.name),
                 printable(input.name));
}

/// The model's inputs, with the sizes that the options fix. An initialiser that is listed as an input is one
/// only if the options freeze it to another value.
Result<std::vector<TensorInfo>> resolve_inputs(const ModelFile& file, const OnnxOptions& options) {
  std::vector<TensorInfo> inputs;
  SymbolValues symbols;
  for (const FileInput& input : file.graph.inputs) {
    if (file.graph.initializers.contains(input.name) && !options.constants.contains(input.name)) continue;
    VKC_ASSIGN(TensorInfo info, declared_input(input, options));
    if (const Shape* shape = given_shape(options, input.name)) VKC_TRY(bind_shape(info, *shape, symbols));
    inputs.push_back(std::move(info));
  }
  for (const auto& [name, shape] : options.shapes) VKC_TRY(find_named(inputs, name, "input"));
  for (const auto& [name, tensor] : options.constants) {
    VKC_ASSIGN(const size_t index, find_named(inputs, name, "input"));
    if (tensor.dtype() == inputs[index].type.dtype) continue;
    return invalid("input {}: expected a constant of type {}, found {}; convert it", in_quotes(name),
                   name_of(inputs[index].type.dtype), name_of(tensor.dtype()));
  }
  for (TensorInfo& input : inputs) input.type.dims = substitute(input.type.dims, symbols);
  return inputs;
}

Result<onnx::Scope> declare_inputs(const ModelFile& file, const OnnxOptions& options, Builder& builder) {
  VKC_ASSIGN(const std::vector<TensorInfo> inputs, resolve_inputs(file, options));
  if (options.capacity.value_or(1) < 1) return invalid("expected a capacity of at least 1");
  BuilderState::of(builder).counted->limit = options.capacity;
  onnx::Scope scope{.opset = file.opset};
  for (const auto& [name, type, default_value, is_image] : inputs) {
    scope.values[name] = options.constants.contains(name) ? builder.constant(options.constants.at(name))
                                                          : builder.input(name, type.dtype, type.dims);
  }
  VKC_TRY(builder.status());
  return scope;
}

/// The few names most like `name`, as a model has too many tensors to list.
Words nearest_names(const onnx::Scope& scope, const std::string& name) {
  std::vector<std::pair<int64_t, std::string>> ranked;
  for (const auto& [other, value] : scope.values) {
    const int64_t start =
        std::mismatch(name.begin(), name.end(), other.begin(), other.end()).first - name.begin();
    const int64_t end =
        std::mismatch(name.rbegin(), name.rend(), other.rbegin(), other.rend()).first - name.rbegin();
    const int64_t shared = other.find(name) != std::string::npos ? std::ssize(name) : start + end;
    ranked.emplace_back(-shared, in_quotes(other));
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(std::min<size_t>(ranked.size(), 8));
  Words names;
  for (const auto& [rank, other] : ranked) names.push_back(other);
  return names;
}

Status expose(const Words& names, const onnx::Scope& scope, Builder& builder) {
  VKC_TRY(builder.status());
  std::set<std::string> taken;
  for (const NamedValue& output : BuilderState::of(builder).graph.outputs()) taken.insert(output.name);
  for (const std::string& name : names) {
    if (!taken.insert(name).second) continue;
    const auto found = scope.values.find(name);
    if (found == scope.values.end()) {
      return invalid("the model has no tensor named {}; the nearest names are {}", in_quotes(name),
                     join(nearest_names(scope, name)));
    }
    builder.output(name, found->second.value_or(Value()));
  }
  return {};
}

Result<Model> build(const ModelFile& file, const OnnxOptions& options, Words& wanted_inputs) {
  Builder builder;
  VKC_ASSIGN(onnx::Scope scope, declare_inputs(file, options, builder));
  onnx::GraphImporter importer(file, builder);
  const Values outputs = importer.import_graph(file.graph, scope);
  wanted_inputs = importer.wanted_inputs();
  for (size_t index = 0; index < outputs.size(); ++index)
    builder.output(file.graph.outputs[index], outputs[index]);
  VKC_TRY(expose(options.extra_outputs, scope, builder));
  return compile(builder);
}

/// Imports again and again, each time freezing what the last attempt failed for.
Result<FrozenImport> build_freezing(const ModelFile& file, std::span<const Tensor> values) {
  const std::vector<FileInput> inputs = real_inputs(file);
  if (inputs.size() != values.size())
    return invalid("expected {} inputs, found {}", inputs.size(), values.size());
  OnnxOptions options;
  Words names;
  for (const FileInput& input : inputs) {
    if (!input.dims) options.shapes[input.name] = values[names.size()].shape();
    names.push_back(input.name);
  }
  Words operators;
  for (const onnx::FileNode& node : file.graph.nodes) operators.push_back(node.op.type);
  for (Words frozen;;) {
    Words wanted;
    Result<Model> model = build(file, options, wanted);
    if (model)
      return FrozenImport{*std::move(model), std::move(names), std::move(frozen), std::move(operators)};
    if (wanted.empty()) return model.status();
    for (const std::string& name : wanted) {
      options.constants[name] = values[std::find(names.begin(), names.end(), name) - names.begin()];
      frozen.push_back(name);
    }
  }
}

Result<Survey> survey_file(const ModelFile& file, OnnxOptions options) {
  Words wanted_inputs;
  Result<Model> whole = build(file, options, wanted_inputs);
  if (whole) return Survey{.model = *std::move(whole)};

  Survey survey;
  ModelFile declarable = {{file.graph.inputs, file.graph.initializers}, file.opset};
  for (const FileInput& input : real_inputs(file)) {
    const Status declared = declared_input(input, options).status();
    if (declared) continue;
    survey.problems.push_back(declared.message());
    std::erase_if(declarable.graph.inputs, [&](const FileInput& other) { return other.name == input.name; });
    options.shapes.erase(input.name);
    options.constants.erase(input.name);
  }
  Builder builder;
  VKC_ASSIGN(onnx::Scope scope, declare_inputs(declarable, options, builder));
  onnx::survey_graph(file, builder, scope, survey);
  if (survey.problems.empty()) {
    survey.problems.push_back(whole.status().message());
  } else if (Result<Model> part = compile(builder)) {
    survey.model = *std::move(part);
  }
  return survey;
}

}  // namespace

Result<Model> import_onnx(const std::filesystem::path& path, const OnnxOptions& options) {
  return without_exceptions([&]() -> Result<Model> {
    VKC_ASSIGN(const ModelFile file, onnx::read_model_file(path));
    Words wanted_inputs;
    return build(file, options, wanted_inputs).with_context(display(path));
  });
}

Result<FrozenImport> import_freezing_structure(const std::filesystem::path& path,
                                               std::span<const Tensor> inputs) {
  return without_exceptions([&]() -> Result<FrozenImport> {
    VKC_ASSIGN(const ModelFile file, onnx::read_model_file(path));
    return build_freezing(file, inputs).with_context(display(path));
  });
}

Result<Survey> survey_onnx(const std::filesystem::path& path, const OnnxOptions& options) {
  return without_exceptions([&]() -> Result<Survey> {
    VKC_ASSIGN(const ModelFile file, onnx::read_model_file(path));
    return survey_file(file, options).with_context(display(path));
  });
}

}  // namespace vkc

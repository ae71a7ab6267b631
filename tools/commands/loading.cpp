#include "commands/loading.h"

#include <fstream>

#include "blob/blob.h"
#include "commands/inputs.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/text_file.h"
#include "session/signature.h"
#include "vkc/builder.h"
#include "vkc/onnx.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

/// A damaged blob is still known by its name, so that the error speaks of the right format.
bool names_blob(const std::string& path) {
  if (ends_in_any_case(path, ".vkc")) return true;
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return false;
  alignas(16) std::array<char, 256> start = {};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return is_blob(std::as_bytes(std::span(start)));
}

/// Does for a blob what the importer does with its options.
Result<Model> fix_inputs(const Model& model, const OnnxOptions& options) {
  SymbolValues symbols;
  std::map<std::string, Shape> shapes = options.shapes;
  for (const auto& [name, tensor] : options.constants) shapes[name] = tensor.shape();
  for (const auto& [name, shape] : shapes) {
    VKC_ASSIGN(const size_t index, find_named(model.inputs(), name, "input"));
    VKC_TRY(bind_shape(model.inputs()[index], shape, symbols));
  }
  Builder builder;
  std::vector<Value> inputs;
  for (TensorInfo input : model.inputs()) {
    const auto frozen = options.constants.find(input.name);
    input.type.dims = substitute(input.type.dims, symbols);
    inputs.push_back(frozen != options.constants.end() ? builder.constant(frozen->second)
                                                       : builder.input(input));
  }
  const std::vector<Value> outputs = builder.call(model, inputs);
  VKC_TRY(builder.status());
  for (size_t i = 0; i < outputs.size(); ++i) builder.output(model.outputs()[i], outputs[i]);
  return compile(builder);
}

Result<OnnxOptions> onnx_options(const ModelOptions& options) {
  OnnxOptions fixed = {
      .shapes = options.shapes, .capacity = options.capacity, .extra_outputs = options.exposed};
  VKC_ASSIGN(fixed.constants, read_constants(options.constants));
  return fixed;
}

Result<Model> load_whole_model(const ModelOptions& options) {
  VKC_ASSIGN(const OnnxOptions fixed, onnx_options(options));
  if (!names_blob(options.path)) return import_onnx(options.path, fixed);
  if (options.capacity)
    return invalid("{}: a blob's capacities are fixed; give --capacity with the ONNX file",
                   display(options.path));
  if (!options.exposed.empty())
    return invalid("{}: a blob has no inner names; give --expose with the ONNX file", display(options.path));
  VKC_ASSIGN(Model model, Model::load(options.path, {.allow_shaders = options.allow_shaders}));
  if (fixed.shapes.empty() && fixed.constants.empty()) return model;
  return fix_inputs(model, fixed).with_context(display(options.path));
}

Result<Model> choose_outputs(const Model& model, const ModelOptions& options) {
  if (options.kept.empty() && options.dropped.empty()) return model;
  std::vector<std::string> names = options.kept;
  for (size_t i = 0; i < model.outputs().size() && options.kept.empty(); ++i)
    names.push_back(model.outputs()[i].name);
  for (const std::string& name : options.dropped) {
    VKC_TRY(find_named(model.outputs(), name, "output"));
    std::erase(names, name);
  }
  if (names.empty()) return invalid("--drop-output leaves no output; keep one, or add one with --expose");
  return keep_outputs(model, names);
}

}  // namespace

void add_model(Command& command, ModelOptions& options) {
  command.add("MODEL", "", "An ONNX file or a compiled blob", text_into(options.path)).required = true;
  const auto parse_shape = [&options](const std::string& text) {
    const size_t equals = text.rfind('=');
    const std::optional<Shape> sizes =
        equals == std::string::npos ? std::nullopt : parse_sizes(text.substr(equals + 1));
    if (!sizes) return rejection("a name and sizes, such as image=1x3x320x320", text);
    options.shapes[text.substr(0, equals)] = *sizes;
    return Status();
  };
  command.add("--shape", "NAME=1x3x320x320", "Fix an input's symbolic sizes", parse_shape, Arity::many);
  command.add("--constant", "NAME=FILE", "Freeze an input", texts_into(options.constants), Arity::many);
  command.add("--capacity", "N", "The most entries or loop iterations that the data may ask for",
              count_into(options.capacity, 1));
  command.add("--expose", "NAME", "Make an inner tensor of an ONNX file one more output",
              texts_into(options.exposed), Arity::many);
  command.add("--keep-output", "NAME", "Keep only the outputs named, in this order", texts_into(options.kept),
              Arity::many);
  command.add("--drop-output", "NAME", "Leave out an output, and the work that only it needs",
              texts_into(options.dropped), Arity::many);
  command.add_switch("--allow-shaders", "Trust a blob that holds compute shaders of its own",
                     options.allow_shaders);
}

bool is_named_like_model(std::string_view path) {
  return ends_in_any_case(path, ".onnx") || ends_in_any_case(path, ".vkc");
}

Result<Model> load_model(const ModelOptions& options) {
  VKC_ASSIGN(const Model model, load_whole_model(options));
  return choose_outputs(model, options).with_context(display(options.path));
}

Result<Survey> survey_model(const ModelOptions& options) {
  if (names_blob(options.path)) {
    VKC_ASSIGN(Model model, load_model(options));
    return Survey{.model = std::move(model)};
  }
  VKC_ASSIGN(const OnnxOptions fixed, onnx_options(options));
  VKC_ASSIGN(Survey survey, survey_onnx(options.path, fixed));
  if (survey.model) {
    VKC_ASSIGN(survey.model, choose_outputs(*survey.model, options).with_context(display(options.path)));
  }
  return survey;
}

Status check_fixed_shapes(const Model& model) {
  for (const auto& [name, type, default_value, is_image] : model.inputs()) {
    if (is_static(type.dims)) continue;
    return invalid("input {} has a symbolic shape; fix it with --shape {}={}", in_quotes(name),
                   printable(name), is_image ? "720x1280x4" : "SIZES");
  }
  return {};
}

}  // namespace vkc::cli

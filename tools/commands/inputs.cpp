#include "commands/inputs.h"

#include <cmath>
#include <random>

#include "core/elements.h"
#include "core/errors.h"
#include "core/file_kinds.h"
#include "core/files.h"
#include "core/text.h"
#include "file/tensor_file.h"
#include "formats/npy.h"
#include "formats/text_file.h"
#include "processing/parameters.h"
#include "session/signature.h"
#include "vision/photo.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

struct Assignment {
  std::optional<std::string> name;
  std::string path;
};

/// Names and paths may both hold '=', so this takes the reading that makes the most sense.
Assignment split_assignment(const std::string& argument, std::span<const TensorInfo> inputs) {
  const auto exists = [](const std::string& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
  };
  Assignment best = {std::nullopt, argument};
  int best_score = exists(argument) ? 4 : 0;
  for (size_t at = argument.find('='); at != std::string::npos; at = argument.find('=', at + 1)) {
    const std::string name = argument.substr(0, at), path = argument.substr(at + 1);
    const int score = (find_named(inputs, name, "input") ? 2 : 0) + (exists(path) ? 3 : 0);
    if (score <= best_score) continue;
    best = {name, path};
    best_score = score;
  }
  return best;
}

Result<Tensor> decode_tensor(const std::string& path, std::string_view bytes) {
  if (is_npy(bytes) || ends_in_any_case(path, ".npy")) return decode_npy(bytes).with_context(display(path));
  const std::optional<FileKind> kind = recognise_file(std::as_bytes(std::span(bytes)));
  // An ONNX tensor has no magic number, so only its name says that a failure to read it as one matters.
  Result<Tensor> tensor = read_onnx_tensor(path);
  if (tensor || (ends_in_any_case(path, ".pb") && !kind)) return tensor;
  return invalid(
      "{}: expected a .npy array, an ONNX .pb tensor or, for an input, a PNG, JPEG, BMP or GIF image, "
      "found {}; {}",
      display(path),
      kind            ? kind->name
      : bytes.empty() ? "an empty file"
                      : "something else",
      bytes.empty() ? "write it again" : "convert it, or fetch it again");
}

/// Converts elements, unless that would change an integer or overflow a float.
Result<Tensor> convert_safely(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  VKC_ASSIGN(Tensor converted, cast_tensor(tensor, dtype));
  const std::vector<double> before = to_doubles(tensor), after = to_doubles(converted);
  const bool may_round = is_float(tensor.dtype()) && is_float(dtype);
  for (size_t i = 0; i < before.size(); ++i) {
    if (may_round ? std::isinf(before[i]) == std::isinf(after[i]) : before[i] == after[i]) continue;
    return invalid("expected {0} elements, found {1}, whose value {2} does not fit {0}; convert the data",
                   name_of(dtype), name_of(tensor.dtype()), before[i]);
  }
  return converted;
}

Result<Input> read_input(const std::string& path, const Model& model, size_t index) {
  VKC_ASSIGN(const FileBytes file, read_file(path));
  const std::string_view bytes = as_text(file.bytes);
  const TensorInfo& info = model.inputs()[index];
  if (is_image(bytes)) {
    VKC_ASSIGN(Image photo, decode_image(bytes).with_context(display(path)));
    VKC_ASSIGN(Tensor tensor, photo_as_input(photo, model, index).with_context(display(path)));
    return Input{std::move(tensor), std::move(photo)};
  }
  VKC_ASSIGN(const Tensor stored, decode_tensor(path, bytes));
  SymbolValues symbols;
  VKC_TRY(bind_shape(info, stored.shape(), symbols).with_context(display(path)));
  const std::string context = fmt::format("{}: input {}", display(path), in_quotes(info.name));
  VKC_ASSIGN(Tensor tensor, convert_safely(stored, info.type.dtype).with_context(context));
  return Input{std::move(tensor)};
}

/// Floats lie in [0, 1). Other types are 0 or 1, which is safe where they are indices. An image is a 720p
/// frame.
Result<Tensor> stand_in(const TensorInfo& info, std::mt19937& random) {
  if (info.default_value) return *info.default_value;
  if (!is_static(info.type.dims) && !info.is_image) {
    return invalid("input {}: expected a fixed shape, found {}; add --shape {}=SIZES or --input {}=FILE",
                   in_quotes(info.name), to_string(info.type.dims), printable(info.name),
                   printable(info.name));
  }
  const Shape shape = is_static(info.type.dims) ? to_shape(info.type.dims) : Shape{720, 1280, 4};
  std::vector<double> values(element_count(shape));
  for (double& value : values) {
    value = is_float(info.type.dtype) ? std::ldexp(random(), -32)
                                      : static_cast<double>(random() % (info.is_image ? 256 : 2));
  }
  return make_tensor(info.type.dtype, shape, values);
}

/// Reads NAME=NUMBERS.
Status read_setting(const Model& model, const std::string& setting, Inputs& inputs) {
  const size_t equals = setting.rfind('=');
  const std::string name = setting.substr(0, equals);
  VKC_ASSIGN(const size_t index, find_named(model.inputs(), name, "input"));
  if (inputs[index]) return invalid("{} is given twice; keep one", in_quotes(name));
  const auto& [dtype, dims] = model.inputs()[index].type;
  const std::vector<double> numbers =
      parse_numbers(setting.substr(equals + 1)).value_or(std::vector<double>());
  if (element_count(dims) != std::ssize(numbers)) {
    return invalid("input {}: expected {} number(s), found {}; give them all, or a file with --input",
                   in_quotes(name), element_count(dims).to_string(), numbers.size());
  }
  if (const NumbersRule* rule = rule_for_input(model, index); rule != nullptr && !rule->holds(numbers))
    return rejection(rule->expected, setting.substr(equals + 1)).with_context("input " + in_quotes(name));
  VKC_ASSIGN(const Tensor given, make_tensor(f64, is_static(dims) ? to_shape(dims) : Shape{0}, numbers));
  VKC_ASSIGN(Tensor tensor, convert_safely(given, dtype).with_context("input " + in_quotes(name)));
  inputs[index] = Input{std::move(tensor)};
  return {};
}

}  // namespace

void add_inputs(Command& command, std::vector<std::string>& inputs) {
  command.add("--input", "[NAME=]FILE", "A .npy array, an ONNX .pb tensor or an image", texts_into(inputs),
              Arity::list);
}

void add_settings(Command& command, std::vector<std::string>& settings) {
  const auto parse = [&settings](const std::string& text) {
    settings.push_back(text);
    const size_t equals = text.rfind('=');
    return equals != text.npos && parse_numbers(text.substr(equals + 1))
               ? Status()
               : rejection("a name and numbers, such as crop=0,0,0.5,1", text);
  };
  command.add("--set", "NAME=A[,B...]", "Set a parameter, or any small input", parse, Arity::many);
}

Result<std::map<std::string, Tensor>> read_constants(const std::vector<std::string>& arguments) {
  std::map<std::string, Tensor> constants;
  for (const std::string& argument : arguments) {
    const auto [name, path] = split_assignment(argument, {});
    if (!name) {
      return invalid("--constant: expected NAME=FILE with a file that exists, found {}", in_quotes(argument));
    }
    VKC_ASSIGN(const FileBytes file, read_file(path));
    VKC_ASSIGN(Tensor tensor, decode_tensor(path, as_text(file.bytes)));
    if (!constants.emplace(*name, std::move(tensor)).second) {
      return invalid("--constant names {} twice; keep one", in_quotes(*name));
    }
  }
  return constants;
}

Result<Inputs> read_inputs(const Model& model, const std::vector<std::string>& arguments,
                           const std::vector<std::string>& settings) {
  Inputs inputs(model.inputs().size());
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    const auto [name, path] = split_assignment(argument, model.inputs());
    if (!name) {
      unnamed.push_back(path);
      continue;
    }
    VKC_ASSIGN(const size_t index, find_named(model.inputs(), *name, "input"));
    if (inputs[index]) return invalid("the files name input {} twice; keep one", in_quotes(*name));
    VKC_ASSIGN(inputs[index], read_input(path, model, index));
  }
  for (const std::string& setting : settings)
    VKC_TRY(read_setting(model, setting, inputs).with_context("--set"));
  const auto needs_file = [](const TensorInfo& input) { return !input.default_value; };
  size_t vacant = 0;
  for (const std::string& path : unnamed) {
    while (vacant < inputs.size() && (inputs[vacant] || !needs_file(model.inputs()[vacant]))) ++vacant;
    if (vacant == inputs.size()) {
      return invalid("expected a file for each of the model's {} inputs, found {} files; leave out {}",
                     std::count_if(model.inputs().begin(), model.inputs().end(), needs_file),
                     arguments.size(), display(path));
    }
    VKC_ASSIGN(inputs[vacant], read_input(path, model, vacant));
  }
  return inputs;
}

Result<std::vector<Tensor>> given_or_random_inputs(const Model& model,
                                                   const std::vector<std::string>& arguments) {
  VKC_ASSIGN(const Inputs given, read_inputs(model, arguments));
  std::mt19937 random;
  std::vector<Tensor> tensors(given.size());
  for (size_t i = 0; i < given.size(); ++i) {
    const std::optional<Input>& input = given[i];
    VKC_ASSIGN(tensors[i], input ? input->tensor : stand_in(model.inputs()[i], random));
  }
  return tensors;
}

Status set_inputs(Session& session, const Model& model, std::span<const Tensor> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) VKC_TRY(session.set_input(model.inputs()[i].name, inputs[i]));
  return {};
}

Result<std::vector<Tensor>> read_outputs(const Session& session, const Model& model) {
  std::vector<Tensor> outputs;
  for (const TensorInfo& output : model.outputs()) {
    VKC_ASSIGN(outputs.emplace_back(), session.output(output.name));
  }
  return outputs;
}

Result<std::vector<Tensor>> run_on(Session& session, const Model& model, std::span<const Tensor> inputs) {
  VKC_TRY(set_inputs(session, model, inputs));
  VKC_TRY(session.run());
  return read_outputs(session, model);
}

}  // namespace vkc::cli

// vkc compile: a model, with any pre- and post-processing built in, saved as a blob.
#include <cfloat>
#include <cmath>

#include "commands/commands.h"
#include "core/elements.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/text_file.h"
#include "vision/axes.h"
#include "vkc/functions.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

struct CompileOptions {
  ModelOptions model;
  std::string output;
  bool add_argmax = false;
  std::optional<std::int64_t> argmax_axis;
  /// Each is empty, one value, or one value for each channel.
  std::vector<double> scale, mean, stddev;
  bool bgr = false;
  Shape resize;  ///< Empty, or height and width.
};

bool normalises(const CompileOptions& options) {
  return !options.scale.empty() || !options.mean.empty() || !options.stddev.empty();
}

/// How many channels the options speak of; 1 if they treat all channels alike.
Result<int64_t> stated_channels(const CompileOptions& options) {
  size_t channels = options.bgr ? 3 : 1;
  for (const size_t count : {options.scale.size(), options.mean.size(), options.stddev.size()}) {
    if (count <= 1 || count == channels) continue;
    if (channels > 1) {
      return invalid(
          "--scale, --mean and --std: expected 1 or {} values in each, found {}; give one per channel",
          channels, count);
    }
    channels = count;
  }
  return static_cast<int64_t>(channels);
}

Result<Value> normalise(const Value& input, int64_t channel_axis, const CompileOptions& options) {
  if (!is_float(input.dtype())) {
    return invalid("--scale, --mean and --std need floats, found {}; leave them out", name_of(input.dtype()));
  }
  const auto is_zero = [](double value) { return std::abs(value) < FLT_MIN; };
  if (std::any_of(options.stddev.begin(), options.stddev.end(), is_zero)) {
    return invalid("--std: expected numbers to divide by, found 0; use 1 to leave a channel unscaled");
  }
  Value x = input.dtype() == f16 ? cast(input, f32) : input;
  using Arithmetic = Value (*)(const Operand&, const Operand&);
  const std::array<std::pair<Arithmetic, const std::vector<double>*>, 3> steps = {
      {{operator*, &options.scale}, {operator-, &options.mean}, {operator/, &options.stddev}}};
  for (const auto& [apply, values] : steps) {
    if (values->empty()) continue;
    for (const double value : *values) {
      if (std::abs(value) <= FLT_MAX) continue;
      return invalid(
          "--scale, --mean and --std: expected numbers that fit float32, found {}; use smaller ones", value);
    }
    Shape shape(x.rank(), 1);
    if (values->size() > 1) shape[channel_axis] = std::ssize(*values);
    VKC_ASSIGN(Tensor operand, make_tensor(x.dtype(), shape, *values));
    x = apply(x, Builder::of(x).constant(std::move(operand)));
  }
  return cast(x, input.dtype());
}

Result<Value> preprocess(const Value& input, const Model& model, const CompileOptions& options) {
  VKC_ASSIGN(const int64_t channels, stated_channels(options));
  const std::optional<int64_t> axis = channels > 1 ? input_channel_axis(model, 0, {channels}) : 0;
  if (!axis) {
    return invalid("expected one plain channel axis of size {}, found shape {}; {}", channels,
                   to_string(input.dims()),
                   options.bgr ? "--bgr is for colour pictures" : "give one value, or one for each channel");
  }
  const Value ordered = options.bgr ? flip(input, *axis) : input;
  return normalises(options) ? normalise(ordered, *axis, options) : ordered;
}

Result<int64_t> class_axis(const Model& model, const CompileOptions& options) {
  const Dims& dims = model.outputs()[0].type.dims;
  const int64_t rank = std::ssize(dims);
  if (const std::optional<int64_t> axis = options.argmax_axis) {
    if (*axis >= -rank && *axis < rank) return *axis < 0 ? *axis + rank : *axis;
    return invalid("--add-argmax: expected an axis of shape {}, found {}; count from 0", to_string(dims),
                   *axis);
  }
  const std::optional<int64_t> found = output_channel_axis(model, 0);
  if (!found) {
    return invalid("the class axis of shape {} is ambiguous; name it with --add-argmax=AXIS",
                   to_string(dims));
  }
  if (dims[*found] == 1) {
    return invalid(
        "--add-argmax: expected several classes, found one channel on axis {} of shape {}; leave the flag "
        "out "
        "and threshold the output, or name another axis with --add-argmax=AXIS",
        *found, to_string(dims));
  }
  return *found;
}

Result<Axes> picture_axes(int64_t rank, std::optional<int64_t> channel_axis) {
  if (rank == 3 && !channel_axis) return Axes{1, 2};
  if ((rank == 3 || rank == 4) && channel_axis == rank - 3) return Axes{rank - 2, rank - 1};
  if ((rank == 3 || rank == 4) && channel_axis == rank - 1) return Axes{rank - 3, rank - 2};
  return invalid("--add-resize: expected a picture that is plainly NCHW or NHWC; leave the flag out");
}

Result<Value> postprocess(Value output, const Model& model, const CompileOptions& options) {
  std::optional<int64_t> axis = output_channel_axis(model, 0);
  if (options.add_argmax) {
    VKC_ASSIGN(axis, class_axis(model, options));
  }
  if (!options.resize.empty()) {
    VKC_ASSIGN(const Axes axes, picture_axes(output.rank(), axis));
    output = resize(output, axes, to_dims(options.resize));
  }
  VKC_TRY(Builder::of(output).status());
  if (!options.add_argmax || !axis) return output;
  fmt::print("argmax  over axis {} of {}: {} classes\n", *axis, to_string(output.dims()),
             printable(output.dim(*axis).to_string()));
  return argmax(output, *axis);
}

Result<Model> with_processing(const Model& model, const CompileOptions& options) {
  const bool before = normalises(options) || options.bgr;
  const bool after = options.add_argmax || !options.resize.empty();
  if (!before && !after) return model;
  if (before && model.inputs().empty()) return invalid("the model has no input to preprocess");
  if (after && model.outputs().empty()) return invalid("the model has no output to postprocess");

  Builder builder;
  std::vector<Value> inputs;
  for (const auto& [name, type, default_value, is_image] : model.inputs())
    inputs.push_back(builder.input(name, type.dtype, type.dims));
  if (before) {
    VKC_ASSIGN(
        inputs[0],
        preprocess(inputs[0], model, options).with_context("input " + in_quotes(model.inputs()[0].name)));
  }
  std::vector<Value> outputs = builder.call(model, inputs);
  VKC_TRY(builder.status());
  if (after) {
    VKC_ASSIGN(
        outputs[0],
        postprocess(outputs[0], model, options).with_context("output " + in_quotes(model.outputs()[0].name)));
  }
  for (size_t i = 0; i < outputs.size(); ++i) builder.output(model.outputs()[i].name, outputs[i]);
  return compile(builder);
}

Status compile_model(const CompileOptions& options) {
  const fs::path source = options.model.path;
  const fs::path target =
      options.output.empty() ? source.filename().replace_extension(".vkc") : fs::path(options.output);
  if (std::error_code ignored; fs::equivalent(source, target, ignored)) {
    return invalid("{}: the output would replace the model itself; choose another with -o", display(target));
  }
  VKC_ASSIGN(const Model loaded, load_model(options.model));
  VKC_ASSIGN(const Model model, with_processing(loaded, options).with_context(display(source)));
  VKC_TRY(model.save(target));
  print_signature(model);
  fmt::print("wrote   {}\n", display(target));
  return {};
}

}  // namespace

Command compile_command() {
  const auto options = std::make_shared<CompileOptions>();
  Command command = {"compile", "Optimise a model and save it as a blob",
                     [options](Backend&) { return compile_model(*options); }};
  add_model(command, options->model);
  command.add("-o,--output", "FILE", "Default: MODEL.vkc in the current folder", text_into(options->output));
  const auto parse_axis = [options](const std::string& text) {
    options->add_argmax = true;
    options->argmax_axis = parse_integer(text);
    return options->argmax_axis || text == "auto" ? Status() : rejection("the number of an axis", text);
  };
  command.add("--add-argmax", "AXIS", "Make the first output int32 class indices; =AXIS names the class axis",
              parse_axis, Arity::optional);
  command.add("--scale", "A[,B,C]", "The first input becomes (x * scale - mean) / std",
              numbers_into(options->scale));
  command.add("--mean", "A[,B,C]", "One value, or one per channel in the model's order",
              numbers_into(options->mean));
  command.add("--std", "A[,B,C]", "One value, or one per channel in the model's order",
              numbers_into(options->stddev));
  command.add_switch("--bgr", "The model wants BGR; the input stays RGB", options->bgr);
  command.add("--add-resize", "WxH", "Resize the first output bilinearly, before any argmax",
              [options](const std::string& text) {
                const Shape sizes = parse_sizes(text).value_or(Shape());
                if (sizes.size() != 2 || sizes[0] * sizes[1] == 0)
                  return rejection("a width and a height, such as 640x480", text);
                options->resize = {sizes[1], sizes[0]};
                return Status();
              });
  return command;
}

}  // namespace vkc::cli

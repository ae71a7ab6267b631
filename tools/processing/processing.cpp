#include "core/errors.h"
#include "core/text.h"
#include "processing/stages.h"
#include "vision/axes.h"
#include "vkc/functions/activations.h"

namespace vkc::cli {
namespace {

bool changes_input(const InputOptions& input) {
  return input.is_image || input.bgr || !input.scale.empty() || !input.mean.empty() || !input.stddev.empty();
}

bool needs_source(const HeadOptions& head) {
  return head.resize_to_source || head.pictures.mask || head.pictures.overlay || head.pictures.cut_out;
}

bool changes_output(const HeadOptions& head) {
  return head.activation || !head.resize.empty() || head.resize_to_source || head.argmax || head.threshold ||
         head.top_k || !head.image_range.empty() || head.pictures.any() || head.detector.family;
}

}  // namespace

Value Call::activated(size_t output, int64_t class_axis, Activation usual) const {
  const Activation activation =
      options.head.activation.value_or(gives_probabilities(model, output) ? Activation::none : usual);
  const Value& x = outputs[output];
  if (activation == Activation::none) return x;
  if (!options.head.activation) {
    fmt::print("added   a {} to {}; if it holds probabilities already, give --activation none\n",
               activation == Activation::sigmoid ? "sigmoid" : "softmax",
               in_quotes(model.outputs()[output].name));
  }
  return activation == Activation::sigmoid ? sigmoid(x) : softmax(x, class_axis);
}

Result<Model> with_processing(const Model& model, const ProcessingOptions& options) {
  InputOptions input = options.input;
  input.is_image |= needs_source(options.head);
  const bool before = changes_input(input), after = changes_output(options.head);
  if (!before && !after) return model;
  if (before && model.inputs().empty()) return invalid("the model has no input to preprocess");
  if (after && model.outputs().empty()) return invalid("the model has no output to postprocess");

  Builder builder;
  Call call = {.model = model, .options = options};
  std::vector<Value> arguments;
  for (const TensorInfo& info : model.inputs()) {
    if (arguments.empty()) {
      VKC_ASSIGN(call.feed,
                 before ? add_first_input(builder, model, input).with_context("input " + in_quotes(info.name))
                        : Feed{builder.input(info)});
    }
    arguments.push_back(arguments.empty() ? call.feed.tensor : builder.input(info));
  }
  call.outputs = builder.call(model, arguments);
  VKC_TRY(builder.status());
  size_t replaced = 0;
  if (after) {
    const std::string context = "output " + in_quotes(model.outputs()[0].name);
    VKC_ASSIGN(replaced,
               (options.head.detector.family ? add_detector(call) : add_head(call)).with_context(context));
    VKC_TRY(builder.status().with_context(context));
  }
  for (size_t i = replaced; i < call.outputs.size(); ++i) builder.output(model.outputs()[i], call.outputs[i]);
  return compile(builder);
}

}  // namespace vkc::cli

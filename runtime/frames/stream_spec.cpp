#include "frames/stream_spec.h"

#include <algorithm>

#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "session/signature.h"

namespace vkc {
namespace {

/// For each output, the first axis whose size does not follow from the sizes of the inputs.
std::vector<std::optional<size_t>> find_counted_axes(const Signature& signature) {
  constexpr int64_t any_size = 1024;
  SymbolValues symbols;
  for (const TensorInfo& input : signature.inputs) {
    for (const Dim& dim : input.type.dims) {
      if (const std::optional<std::string> name = symbol_name(dim)) symbols.emplace(*name, any_size);
    }
  }
  std::vector<std::optional<size_t>> axes;
  for (const TensorInfo& output : signature.outputs) {
    const Dims& dims = output.type.dims;
    const auto counted =
        std::ranges::find_if(dims, [&](const Dim& dim) { return !substitute(dim, symbols).is_static(); });
    axes.push_back(counted == dims.end() ? std::nullopt : std::optional<size_t>(counted - dims.begin()));
  }
  return axes;
}

Status add_feedback(StreamSpec& spec, const StreamOptions::Feedback& names) {
  VKC_ASSIGN(const size_t output, find_named(spec.signature.outputs, names.output, "output"));
  VKC_ASSIGN(const size_t input, find_named(spec.signature.inputs, names.input, "input"));
  if (spec.feedback_into(input))
    return invalid("input {} is fed twice; keep one pair", in_quotes(names.input));
  if (spec.counted_axes[output]) {
    return unsupported(
        "output {} is {}, a size that the data decides, and input {} could not tell it; feed back a "
        "tensor of a fixed size, and its count",
        in_quotes(names.output), to_string(spec.signature.outputs[output].type), in_quotes(names.input));
  }
  spec.feedback.push_back({output, input});
  return {};
}

Status add_draw(StreamSpec& spec, const StreamOptions::Draw& draw) {
  VKC_ASSIGN(const size_t output, find_named(spec.signature.outputs, draw.output, "output"));
  const TensorType& type = spec.signature.outputs[output].type;
  const bool is_count =
      !is_float(type.dtype) && is_static(type.dims) && element_count(to_shape(type.dims)) == 1;
  if (!is_count && type.dims.empty()) {
    return invalid("output {}: expected an integer or rows to count, found {}", in_quotes(draw.output),
                   to_string(type));
  }
  spec.draws.push_back({output, draw.vertices,
                        is_count ? std::nullopt : std::optional(spec.counted_axes[output].value_or(0))});
  return {};
}

Status choose_frame_input(StreamSpec& spec, const std::string& name) {
  const std::vector<TensorInfo>& inputs = spec.signature.inputs;
  if (!name.empty()) {
    VKC_ASSIGN(const size_t input, find_named(inputs, name, "input"));
    if (spec.feedback_into(input))
      return invalid("input {} cannot take both frames and feedback", in_quotes(name));
    spec.frame_input = input;
    return {};
  }
  for (const bool wants_image : {true, false}) {
    for (size_t i = 0; i < inputs.size() && !spec.frame_input; ++i) {
      if (!spec.feedback_into(i) && (wants_image ? inputs[i].is_image : !inputs[i].default_value))
        spec.frame_input = i;
    }
  }
  return {};
}

Result<Shape> derive_shape(const TensorInfo& input, const SymbolValues& symbols,
                           const std::optional<Shape>& hint) {
  Shape shape;
  for (const Dim& dim : input.type.dims) {
    const auto bound = symbols.find(symbol_name(dim).value_or(""));
    if (dim.is_static()) {
      shape.push_back(dim.value());
    } else if (bound != symbols.end()) {
      shape.push_back(bound->second.value());
    } else if (hint) {
      shape.push_back(hint->at(shape.size()));
    } else {
      return invalid("input {}: the size {} of {} is not known; give its shape to prepare()",
                     in_quotes(input.name), dim.to_string(), to_string(input.type.dims));
    }
  }
  return shape;
}

}  // namespace

Result<StreamSpec> StreamSpec::create(const Device& device, Signature signature,
                                      std::shared_ptr<const Planner> planner, const StreamOptions& options) {
  constexpr int most_slots = 64;
  if (options.slots < 2 || options.slots > most_slots)
    return invalid("expected from 2 to {} slots, found {}", most_slots, options.slots);
  if (options.priority < 1) return invalid("expected a priority from 1, found {}", options.priority);
  StreamSpec spec = {device, std::move(signature), std::move(planner), static_cast<size_t>(options.slots)};
  spec.counted_axes = find_counted_axes(spec.signature);
  for (const StreamOptions::Feedback& pair : options.feedback)
    VKC_TRY(add_feedback(spec, pair).with_context("feedback"));
  for (const StreamOptions::Draw& draw : options.draws) VKC_TRY(add_draw(spec, draw).with_context("draws"));
  VKC_TRY(choose_frame_input(spec, options.frame_input).with_context("frame_input"));
  return spec;
}

std::optional<size_t> StreamSpec::feedback_into(size_t input) const {
  const auto found = std::ranges::find(feedback, input, &Feedback::input);
  return found == feedback.end() ? std::nullopt : std::optional<size_t>(found - feedback.begin());
}

Result<std::vector<Shape>> StreamSpec::complete_shapes(std::span<const std::optional<Shape>> given,
                                                       std::span<const std::optional<Shape>> hints) const {
  std::vector<Shape> shapes(given.size());
  SymbolValues symbols;
  const auto rank = [&](size_t i) { return given[i] ? 0 : hints[i] ? 1 : 2; };
  for (const int turn : {0, 1, 2}) {
    for (size_t i = 0; i < given.size(); ++i) {
      if (rank(i) != turn) continue;
      const TensorInfo& input = signature.inputs[i];
      const std::optional<Shape>& shape = given[i];
      VKC_ASSIGN(shapes[i], shape ? *shape : derive_shape(input, symbols, hints[i]));
      VKC_TRY(check_dims(to_dims(shapes[i])).with_context("input " + in_quotes(input.name)));
      VKC_TRY(bind_shape(input, shapes[i], symbols));
    }
  }
  return shapes;
}

}  // namespace vkc

#include "common/sliding.h"

#include "common/reference.h"
#include "common/shape_rules.h"
#include "core/dim_algebra.h"
#include "core/limits.h"

namespace vkc {
namespace {

Status check_pair(std::string_view name, const Dims& values, int64_t least) {
  if (values.size() != 2)
    return invalid("{}: expected a height and a width, found {}", name, list_text(values));
  VKC_TRY(check_range(name, values, least));
  for (const Dim& value : values) {
    if (value.is_static() && std::abs(value.value()) > max_window_reach)
      return unsupported("{}: {} is past the limit of {}", name, value.value(), max_window_reach);
  }
  return {};
}

Result<Dim> output_channels(ConvDirection direction, int64_t groups, TypeSpan inputs) {
  const Dims& data = inputs[0].dims;
  const Dims& weights = inputs[1].dims;
  const bool forward = direction == ConvDirection::forward;
  const Dim taken = forward ? weights[1] * groups : weights[0];
  const Dim made = forward ? weights[0] : weights[1] * groups;
  if (differ(data[1], taken)) {
    return invalid("weights {} in {} group(s) take {} channels, but data {} has {}", to_string(weights),
                   groups, taken.to_string(), to_string(data), data[1].to_string());
  }
  if (weights[0].is_static() && weights[0].value() % groups != 0) {
    return invalid("weights {} do not divide into {} groups", to_string(weights), groups);
  }
  if (differ(inputs[2].dims[0], made)) {
    return invalid("weights {} make {} channels, but the bias has shape {}", to_string(weights),
                   made.to_string(), to_string(inputs[2].dims));
  }
  return made;
}

Result<Dim> transposed_size(const Window& window, size_t axis, const Dims& data, const Dims& kernel) {
  const Dim full = (data[axis + 2] - 1) * window.strides[axis] + window_extent(window, axis, kernel[axis]);
  const Dim size = full - window.pads_begin[axis] - window.pads_end[axis];
  if (!size.is_static() || size.value() >= 0) return size;
  return invalid("pads {} and {} crop more than the {} that data {} and kernel {} give",
                 list_text(window.pads_begin), list_text(window.pads_end), full.to_string(), to_string(data),
                 to_string(kernel));
}

/// Adds one channel's contribution to another. Each position of the `coarse` plane has a window on the
/// `fine` one; going forward the fine plane is the input.
struct PlanePair {
  const Window& window;
  bool forward;
  std::span<const int64_t> coarse, fine, kernel;

  void accumulate(const double* input, const double* weights, double* output) const {
    const int64_t step_y = window.strides[0];
    const int64_t step_x = window.strides[1];
    for (int64_t tap = 0; tap < kernel[0] * kernel[1]; ++tap) {
      const int64_t top = tap / kernel[1] * window.dilations[0] - window.pads_begin[0].value();
      const int64_t left = tap % kernel[1] * window.dilations[1] - window.pads_begin[1].value();
      const StepRange rows = steps_within(top, step_y, coarse[0], fine[0]);
      const StepRange columns = steps_within(left, step_x, coarse[1], fine[1]);
      const double weight = weights[tap];
      for (int64_t y = rows.first; y < rows.end; ++y) {
        for (int64_t x = columns.first; x < columns.end; ++x) {
          const int64_t on_coarse = y * coarse[1] + x;
          const int64_t on_fine = (top + y * step_y) * fine[1] + left + x * step_x;
          output[forward ? on_coarse : on_fine] += weight * input[forward ? on_fine : on_coarse];
        }
      }
    }
  }
};

}  // namespace

Status check_window(const Window& window, const Dims& kernel, int64_t least_pad) {
  VKC_TRY(check_pair("kernel", kernel, 1));
  VKC_TRY(check_pair("strides", to_dims(window.strides), 1));
  VKC_TRY(check_pair("dilations", to_dims(window.dilations), 1));
  VKC_TRY(check_pair("pads", window.pads_begin, least_pad));
  VKC_TRY(check_pair("pads", window.pads_end, least_pad));
  return check_pair("dilated kernel",
                    {window_extent(window, 0, kernel[0]), window_extent(window, 1, kernel[1])}, 1);
}

Dim window_extent(const Window& window, size_t axis, const Dim& kernel) {
  return (kernel - 1) * window.dilations[axis] + 1;
}

Result<Dim> window_positions(const Window& window, size_t axis, const Dims& data, const Dims& kernel,
                             bool ceil_mode) {
  const int64_t stride = window.strides[axis];
  const Dim extent = window_extent(window, axis, kernel[axis]);
  const Dim data_end = data[axis + 2] + window.pads_begin[axis];
  const Dim slack = data_end + window.pads_end[axis] - extent;
  Dim count = floor_div(slack, stride) + 1;
  if (ceil_mode) {
    const Dim rounded_up = ceil_div(slack, stride) + 1;
    // The usual case, set apart to keep symbolic sizes short.
    const bool starts_in_data = provably_less_equal(window.pads_end[axis] + stride, extent);
    count = starts_in_data ? rounded_up : max(count, min(rounded_up, ceil_div(data_end, stride)));
  }
  if (!count.is_static() || count.value() > 0) return count;
  return invalid(
      "kernel {} with dilations {} does not fit in data {} with pads {} and {}; use a larger input",
      to_string(kernel), list_text(to_dims(window.dilations)), to_string(data), list_text(window.pads_begin),
      list_text(window.pads_end));
}

StepRange steps_within(int64_t start, int64_t step, int64_t count, int64_t limit) {
  const auto steps_to = [&](int64_t goal) {
    return std::min(count, div_up(std::max<int64_t>(goal - start, 0), step));
  };
  return {steps_to(0), steps_to(limit)};
}

Result<Types> infer_convolution(ConvDirection direction, const Window& window, int64_t groups,
                                TypeSpan inputs) {
  const bool forward = direction == ConvDirection::forward;
  VKC_TRY(check_input_count(inputs, 3));
  VKC_TRY(check_float(inputs[0]));
  VKC_TRY(check_same_dtype(inputs));
  VKC_TRY(check_rank("data", inputs[0], 4));
  VKC_TRY(check_rank("weights", inputs[1], 4));
  VKC_TRY(check_rank("a bias", inputs[2], 1));
  VKC_TRY(check_range("groups", {groups}, 1));
  const Dims& data = inputs[0].dims;
  const Dims kernel = {inputs[1].dims[2], inputs[1].dims[3]};
  VKC_TRY(check_window(window, kernel, forward ? 0 : -max_elements));
  Dims dims = data;
  VKC_ASSIGN(dims[1], output_channels(direction, groups, inputs));
  for (size_t axis = 0; axis < 2; ++axis) {
    VKC_ASSIGN(dims[axis + 2], forward ? window_positions(window, axis, data, kernel)
                                       : transposed_size(window, axis, data, kernel));
  }
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> convolve(ConvDirection direction, const Window& window, int64_t groups, TensorSpan inputs,
                         const TensorType& output) {
  const bool forward = direction == ConvDirection::forward;
  const Shape& in = inputs[0].shape();
  const Shape out = to_shape(output.dims);
  const auto plane = [](const Shape& shape) { return std::span(shape).last(2); };
  const PlanePair planes = {window, forward, plane(forward ? out : in), plane(forward ? in : out),
                            plane(inputs[1].shape())};
  const int64_t group_inputs = in[1] / groups;
  const int64_t group_outputs = out[1] / groups;
  const Floats data = to_doubles(inputs[0]);
  const Floats weights = to_doubles(inputs[1]);
  const Floats bias = to_doubles(inputs[2]);
  Floats result(element_count(out));
  for (int64_t n = 0; n < out[0]; ++n) {
    for (int64_t m = 0; m < out[1]; ++m) {
      double* sums = result.data() + (n * out[1] + m) * out[2] * out[3];
      std::fill_n(sums, out[2] * out[3], bias[m]);
      for (int64_t i = 0; i < group_inputs; ++i) {
        const int64_t c = m / group_outputs * group_inputs + i;
        const int64_t filter = forward ? m * group_inputs + i : c * group_outputs + m % group_outputs;
        planes.accumulate(data.data() + (n * in[1] + c) * in[2] * in[3],
                          weights.data() + filter * element_count(planes.kernel), sums);
      }
    }
  }
  return one_output(output, result);
}

}  // namespace vkc

#include "operators/window_attributes.h"

#include <functional>

#include "common/shape_rules.h"

namespace vkc::onnx {
namespace {

enum class AutoPad { not_set, same_upper, same_lower, valid };

AutoPad read_auto_pad(Call& call) {
  constexpr std::array<std::string_view, 4> names = {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"};
  if (call.attribute<std::string>("auto_pad") == "") return AutoPad::not_set;
  return static_cast<AutoPad>(call.choice("auto_pad", names, 0));
}

bool keeps_size(AutoPad mode) { return mode == AutoPad::same_upper || mode == AutoPad::same_lower; }

/// The part of `total` that goes before the data.
Dim leading_pad(const Dim& total, AutoPad mode) {
  return mode == AutoPad::same_upper ? floor_div(total, 2) : ceil_div(total, 2);
}

Result<WindowOptions> read_explicit_window(Call& call, const Value& x, const Dims& kernel) {
  if (std::ssize(kernel) != x.rank() - 2) {
    return invalid("expected a kernel size for each spatial axis of shape {}, found {}", to_string(x.dims()),
                   list_text(kernel));
  }
  const Dims pads = to_dims(call.integers("pads"));
  if (!pads.empty() && pads.size() != 2 * kernel.size()) {
    return invalid("expected {} pads, found {}", 2 * kernel.size(), list_text(pads));
  }
  VKC_TRY(check_range("kernel", kernel, 1));
  VKC_TRY(check_range("pads", pads, 0));
  WindowOptions window{call.integers("strides"), call.integers("dilations")};
  if (read_auto_pad(call) == AutoPad::not_set) {
    window.pads_begin.assign(pads.begin(), pads.begin() + std::ssize(pads) / 2);
    window.pads_end.assign(pads.begin() + std::ssize(pads) / 2, pads.end());
  }
  return complete_window(std::move(window), std::ssize(kernel));
}

Result<Dims> read_kernel(Call& call, const Value& weights) {
  Dims kernel = dims_between(weights, 2, weights.rank());
  const Dims stated = to_dims(call.integers("kernel_shape"));
  if (stated.empty() ||
      std::equal(stated.begin(), stated.end(), kernel.begin(), kernel.end(), std::not_fn(differ))) {
    return kernel;
  }
  return invalid("kernel_shape is {}, but the weights have shape {}", list_text(stated),
                 to_string(weights.dims()));
}

}  // namespace

Result<WindowOptions> read_window(Call& call, const Value& x, const Dims& kernel) {
  VKC_ASSIGN(WindowOptions window, read_explicit_window(call, x, kernel));
  const AutoPad mode = read_auto_pad(call);
  for (size_t axis = 0; keeps_size(mode) && axis < kernel.size(); ++axis) {
    const Dim& size = x.dims()[axis + 2];
    const int64_t stride = window.strides[axis];
    const Dim extent = window_extent(window, axis, kernel[axis]);
    Dim total = (ceil_div(size, stride) - 1) * stride + extent - size;
    // Only then can it be negative, and symbolic sizes stay short without the bound.
    if (!provably_less_equal(stride, extent)) total = max(total, 0);
    window.pads_begin[axis] = leading_pad(total, mode);
    window.pads_end[axis] = total - window.pads_begin[axis];
  }
  return window;
}

Result<ConvOptions> read_conv(Call& call, const Value& x, const Value& weights) {
  VKC_ASSIGN(const Dims kernel, read_kernel(call, weights));
  VKC_ASSIGN(WindowOptions window, read_window(call, x, kernel));
  return ConvOptions{std::move(window), call.integer("group", 1)};
}

Result<ConvOptions> read_conv_transpose(Call& call, const Value& x, const Value& weights) {
  VKC_ASSIGN(const Dims kernel, read_kernel(call, weights));
  VKC_ASSIGN(WindowOptions window, read_explicit_window(call, x, kernel));
  const AutoPad mode = read_auto_pad(call);
  Ints extra = call.integers("output_padding");
  if (extra.empty()) extra.resize(kernel.size());
  Ints sizes = call.integers("output_shape");
  // Some exporters include the batch and channels.
  if (std::ssize(sizes) == x.rank()) sizes.erase(sizes.begin(), sizes.begin() + 2);
  if (extra.size() != kernel.size() || (!sizes.empty() && sizes.size() != kernel.size())) {
    return invalid("expected output_padding and output_shape for {} spatial axes, found {} and {}",
                   kernel.size(), to_list(extra), to_list(sizes));
  }
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    if (!sizes.empty() || keeps_size(mode)) {
      const Dim stretched = x.dims()[axis + 2] * window.strides[axis];
      const Dim full =
          stretched - window.strides[axis] + window_extent(window, axis, kernel[axis]) + extra[axis];
      const Dim total = full - (sizes.empty() ? stretched : sizes[axis]);
      window.pads_begin[axis] = leading_pad(max(total, 0), mode);
      window.pads_end[axis] = total - window.pads_begin[axis];
    }
    window.pads_end[axis] = window.pads_end[axis] - extra[axis];
  }
  return ConvOptions{std::move(window), call.integer("group", 1)};
}

}  // namespace vkc::onnx

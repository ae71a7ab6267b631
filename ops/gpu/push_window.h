// A Window as the push constants of the kernels that slide one.
#pragma once

#include "common/window.h"
#include "gpu/views.h"

namespace vkc {

/// A {height, width} list as a kernel's ivec2.
inline std::array<int32_t, 2> xy(std::span<const int64_t> list) { return {narrow(list[1]), narrow(list[0])}; }

template <class Push>
void store_window(Push& push, const Window& window) {
  push.stride = xy(window.strides);
  push.dilation = xy(window.dilations);
  push.pad = xy(to_shape(window.pads_begin));
}

}  // namespace vkc

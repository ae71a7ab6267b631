// The host side of shaders/conv/dense_tile.glsl, which Conv and ConvTranspose share.
#pragma once

#include "common/sliding.h"
#include "gpu/call.h"

namespace vkc {

void lower_dense(GpuCall& call, ConvDirection direction, const Window& window, int64_t groups);

/// A {height, width} list as a kernel's ivec2.
inline std::array<int32_t, 2> xy(std::span<const int64_t> list) { return {narrow(list[1]), narrow(list[0])}; }

template <class Push>
void store_window(Push& push, const Window& window) {
  push.stride = xy(window.strides);
  push.dilation = xy(window.dilations);
  push.pad = xy(to_shape(window.pads_begin));
}

}  // namespace vkc

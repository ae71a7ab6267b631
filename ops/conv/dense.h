// The host side of shaders/conv/dense_tile.glsl, which Conv and ConvTranspose share.
#pragma once

#include "common/sliding.h"
#include "gpu/call.h"

namespace vkc {

/// A depthwise convolution that its reader does as it loads; see shaders/conv/separable.comp.
struct DeferredDepthwise {
  static constexpr size_t max_steps = 6;

  Packed source;
  Window window;
  Shape kernel;
  GpuWords weights;
  Program activation;
};

void lower_dense(GpuCall& call, ConvDirection direction, const Window& window, int64_t groups);
/// [rows, depth] times constant weights [depth, columns], plus a bias: a convolution of one-pixel images.
void lower_linear(GpuCall& call);

bool suits_matrices(const GpuCall& call, int64_t groups);
void lower_on_matrices(GpuCall& call, const Window& window);

bool suits_winograd(const GpuCall& call, const Window& window, int64_t groups);
void lower_winograd(GpuCall& call, const Window& window);

/// A {height, width} list as a kernel's ivec2.
inline std::array<int32_t, 2> xy(std::span<const int64_t> list) { return {narrow(list[1]), narrow(list[0])}; }

template <class Push>
void store_window(Push& push, const Window& window) {
  push.stride = xy(window.strides);
  push.dilation = xy(window.dilations);
  push.pad = xy(to_shape(window.pads_begin));
}

}  // namespace vkc

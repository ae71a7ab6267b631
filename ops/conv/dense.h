// The ways to lower a dense convolution: on register tiles, on cooperative matrices, or by Winograd's
// transform.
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

}  // namespace vkc

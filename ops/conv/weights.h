// Lays out a convolution's weights and bias for its kernel, after the epilogue's constants. The layout is a
// list of picks, which the host applies once to constant weights, and the GPU on each run to computed ones.
#pragma once

#include "gpu/call.h"

namespace vkc {

class WeightLayout {
 public:
  WeightLayout(const GpuCall& call, const PackedResult& result);

  void add_weight(int64_t index) { add(first_weight_ + index); }
  void add_bias(int64_t index) { add(first_bias_ + index); }
  void add_zero() { add(first_weight_ - 1); }

  ResourceId finish();

 private:
  void add(int64_t pick) { picks_.push_back(static_cast<uint32_t>(pick)); }

  const GpuCall& call_;
  /// Picks index these words, then the weights, then the bias.
  GpuWords pool_;
  int64_t first_weight_, first_bias_;
  GpuWords picks_;
};

}  // namespace vkc

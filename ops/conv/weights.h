// Lays out a convolution's weights and bias for its kernel, after the epilogue's constants. Constant weights
// are laid out once by the host. For computed ones the layout is a list of picks, applied on each run.
#pragma once

#include "gpu/call.h"

namespace vkc {

/// Constant weights as fp32, which is no copy if they are that already.
Tensor floats_of(PlanBuilder& plan, const Tensor& weights);

/// Whether fp32 weights keep their range as halves.
bool survive_rounding(const Tensor& weights);

class WeightLayout {
 public:
  /// With `may_round`, constant weights become halves if the layer allows it and their range survives.
  WeightLayout(const GpuCall& call, const GpuWords& head, bool may_round = false);

  bool halves() const { return halves_; }
  /// In loads of sixteen bytes, when one has just been completed.
  int32_t position() const { return narrow(std::ssize(words_) / 4); }

  /// An index of -1 adds a zero. Biases are always floats.
  void add_bias(int64_t index);
  /// Adds four weights, `stride` apart from `first` on. Those after the first `count` are zeros.
  void add_vector(int64_t first, int64_t stride, int64_t count);

  ResourceId finish();
  /// In place of finish(), for constant weights that go into another kernel's binding.
  GpuWords constant_words() { return std::move(words_); }

 private:
  const GpuCall& call_;
  bool constant_;
  bool halves_ = false;
  /// If they are constant.
  Tensor weights_;
  std::span<const float> values_;
  GpuWords biases_;
  /// If they are computed, the picks are from a pool: the head, a zero, the weights and the bias.
  GpuWords head_;
  uint32_t zero_, first_bias_;
  GpuWords words_;  ///< Picks, unless the weights are constant.
};

}  // namespace vkc

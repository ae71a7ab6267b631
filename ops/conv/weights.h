// Lays out a convolution's weights and bias for its kernel, after the epilogue's constants. Constant weights
// are laid out once by the host. For computed ones the layout is a list of picks, applied on each run.
#pragma once

#include "gpu/call.h"

namespace vkc {

/// Whether constant weights keep their range as halves.
bool survive_rounding(const GpuWords& weights);

class WeightLayout {
 public:
  /// With `may_round`, constant weights become halves if the layer allows it and their range survives.
  WeightLayout(const GpuCall& call, const GpuWords& head, bool may_round = false);

  bool halves() const { return halves_; }
  /// In loads of sixteen bytes, when one has just been completed.
  int32_t position() const { return narrow(std::ssize(words_) / 4); }

  /// An index of -1 adds a zero. Biases are always floats.
  void add_bias(int64_t index) { words_.push_back(word(index < 0 ? zero_ : first_bias_ + index)); }
  void add_weight(int64_t index);

  ResourceId finish();
  /// In place of finish(), for constant weights that go into another kernel's binding.
  GpuWords constant_words() { return std::move(words_); }

 private:
  uint32_t word(int64_t pick) const { return constant_ ? pool_[pick] : static_cast<uint32_t>(pick); }

  const GpuCall& call_;
  bool constant_;
  bool halves_ = false;
  bool half_word_is_open_ = false;
  /// The head, a zero, the weights and the bias; without the last two if they are computed.
  GpuWords pool_;
  int64_t zero_, first_bias_;
  GpuWords words_;  ///< Picks, unless the weights are constant.
};

}  // namespace vkc

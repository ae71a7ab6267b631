#include "conv/weights.h"

#include <bit>
#include <cmath>

#include "core/elements.h"

namespace vkc {

/// Halves end at 65,504, and a GPU may flush those under 6e-5 to zero, which must stay small beside the rest.
bool survive_rounding(const GpuWords& weights) {
  float largest = 0;
  for (const uint32_t word : weights) largest = std::max(largest, std::abs(std::bit_cast<float>(word)));
  return largest > 0.02F && largest < 65504;
}

WeightLayout::WeightLayout(const GpuCall& call, const GpuWords& head, bool may_round)
    : call_(call),
      constant_(call.input(1).constant && call.input(2).constant),
      pool_(head),
      zero_(std::ssize(head)),
      first_bias_(zero_ + 1 + element_count(call.input(1).shape)) {
  pool_.push_back(0);
  for (size_t input = 1; input <= 2; ++input) {
    const std::optional<Tensor>& tensor = call.input(input).constant;
    if (!constant_ || !tensor) break;
    const GpuWords words = call.plan.words_of(*tensor);
    if (input == 1) halves_ = may_round && call.plan.halves() && survive_rounding(words);
    pool_.reserve(first_bias_ + element_count(call.input(2).shape));
    pool_.insert(pool_.end(), words.begin(), words.end());
  }
  // With room for biases and padding, since growing copies every weight again.
  words_.reserve(first_bias_ / (halves_ ? 2 : 1) * 9 / 8);
  for (int64_t i = 0; i < zero_; ++i) words_.push_back(word(i));
}

void WeightLayout::add_weight(int64_t index) {
  const uint32_t bits = word(zero_ + 1 + index);
  if (!halves_) return words_.push_back(bits);
  const uint32_t half = to_half(std::bit_cast<float>(bits));
  if (half_word_is_open_) {
    words_.back() |= half << 16;
  } else {
    words_.push_back(half);
  }
  half_word_is_open_ = !half_word_is_open_;
}

ResourceId WeightLayout::finish() {
  PlanBuilder& plan = call_.plan;
  const Shape shape = {std::ssize(words_)};
  if (halves_) return plan.upload_halves(std::move(words_));
  if (constant_) return plan.upload(shape, std::move(words_)).resource;

  GpuTensor& weights = call_.input(1);
  GpuTensor& bias = call_.input(2);
  const View pool = plan.allocate(Shape{first_bias_ + bias.shape[0]});
  const auto place = [&](GpuTensor& tensor, int64_t first) {
    copy(plan, tensor,
         View{pool.resource, pool.start + first, tensor.shape, row_major_strides(tensor.shape)});
  };
  GpuTensor head = tensor_of(f32, plan.upload({zero_ + 1}, std::move(pool_)));
  place(head, 0);
  place(weights, zero_ + 1);
  place(bias, first_bias_);
  const View laid_out = plan.allocate_unguarded(shape);
  gather(plan, pool, {1, pool.shape[0], 1}, plan.upload(shape, std::move(words_)), i32, laid_out);
  return laid_out.resource;
}

}  // namespace vkc

#include "conv/weights.h"

#include <bit>
#include <cmath>

#include "core/elements.h"

namespace vkc {

Tensor floats_of(PlanBuilder& plan, const Tensor& weights) {
  if (weights.dtype() == f32) return weights;
  const GpuWords words = plan.words_of(weights);
  const Result<Tensor> floats = Tensor::from_bytes(f32, weights.shape(), std::as_bytes(std::span(words)));
  plan.fail(floats.status());
  return floats ? *floats : Tensor();
}

/// Halves end at 65,504, and a GPU may flush those under 6e-5 to zero, which must stay small beside the rest.
bool survive_rounding(const Tensor& weights) {
  float largest = 0;
  for (const float weight : weights.values<float>()) largest = std::max(largest, std::abs(weight));
  return largest > 0.02F && largest < 65504;
}

WeightLayout::WeightLayout(const GpuCall& call, const GpuWords& head, bool may_round)
    : call_(call),
      constant_(call.input(1).constant && call.input(2).constant),
      head_(head),
      zero_(narrow(std::ssize(head))),
      first_bias_(zero_ + 1 + narrow(element_count(call.input(1).shape))) {
  const std::optional<Tensor>& weights = call.input(1).constant;
  const std::optional<Tensor>& biases = call.input(2).constant;
  if (weights && biases) {
    weights_ = floats_of(call.plan, *weights);
    values_ = weights_.values<float>();
    biases_ = call.plan.words_of(*biases);
    halves_ = may_round && call.plan.halves() && survive_rounding(weights_);
  }
  // With room for biases and padding, since growing copies every weight again.
  words_.reserve(size_t{first_bias_} / (halves_ ? 2 : 1) * 9 / 8);
  for (uint32_t i = 0; i < zero_; ++i) words_.push_back(constant_ ? head[i] : i);
}

void WeightLayout::add_bias(int64_t index) {
  if (constant_) return words_.push_back(index < 0 ? 0 : biases_[index]);
  words_.push_back(index < 0 ? zero_ : first_bias_ + static_cast<uint32_t>(index));
}

void WeightLayout::add_vector(int64_t first, int64_t stride, int64_t count) {
  std::array<uint32_t, 4> lanes = {};
  for (int64_t lane = 0, index = first; lane < 4; ++lane, index += stride) {
    if (!constant_) {
      lanes[lane] = lane < count ? zero_ + 1 + static_cast<uint32_t>(index) : zero_;
    } else if (lane < count && index < std::ssize(values_)) {  // There are none if converting them failed.
      lanes[lane] = halves_ ? to_half(values_[index]) : std::bit_cast<uint32_t>(values_[index]);
    }
  }
  if (halves_) lanes = {lanes[0] | lanes[1] << 16, lanes[2] | lanes[3] << 16};
  words_.insert(words_.end(), lanes.begin(), lanes.begin() + (halves_ ? 2 : 4));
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
  head_.push_back(0);
  GpuTensor head = tensor_of(f32, plan.upload({zero_ + 1}, std::move(head_)));
  place(head, 0);
  place(weights, zero_ + 1);
  place(bias, first_bias_);
  const View laid_out = plan.allocate_unguarded(shape);
  gather(plan, pool, {1, pool.shape[0], 1}, plan.upload(shape, std::move(words_)), i32, laid_out);
  return laid_out.resource;
}

}  // namespace vkc

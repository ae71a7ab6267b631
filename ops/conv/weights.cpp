#include "conv/weights.h"

namespace vkc {

WeightLayout::WeightLayout(const GpuCall& call, const PackedResult& result)
    : call_(call),
      pool_(result.channel_words),
      first_weight_(std::ssize(pool_) + 1),
      first_bias_(first_weight_ + element_count(call.input(1).shape)) {
  for (int64_t i = 0; i < std::ssize(pool_); ++i) add(i);
  pool_.push_back(0);
}

ResourceId WeightLayout::finish() {
  PlanBuilder& plan = call_.plan;
  GpuTensor& weights = call_.input(1);
  GpuTensor& bias = call_.input(2);
  const Shape shape = {std::ssize(picks_)};
  if (weights.constant && bias.constant) {
    for (const GpuWords& words : {plan.words_of(*weights.constant), plan.words_of(*bias.constant)}) {
      pool_.insert(pool_.end(), words.begin(), words.end());
    }
    for (uint32_t& pick : picks_) pick = pool_[pick];
    return plan.upload(shape, std::move(picks_)).resource;
  }

  const View pool = plan.allocate(Shape{first_bias_ + bias.shape[0]});
  const auto place = [&](GpuTensor& tensor, int64_t first) {
    copy(plan, tensor,
         View{pool.resource, pool.start + first, tensor.shape, row_major_strides(tensor.shape)});
  };
  GpuTensor head = tensor_of(f32, plan.upload({first_weight_}, std::move(pool_)));
  place(head, 0);
  place(weights, first_weight_);
  place(bias, first_bias_);
  const View laid_out = plan.allocate_unguarded(shape);
  gather(plan, pool, {1, pool.shape[0], 1}, plan.upload(shape, std::move(picks_)), i32, laid_out);
  return laid_out.resource;
}

}  // namespace vkc

#include "gather_elements/gather_elements.h"

#include "common/reference.h"
#include "common/shape_rules.h"
#include "gather/picks.h"

namespace vkc::op {

Result<Types> GatherElements::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 2));
  VKC_TRY(check_same_rank(inputs));
  VKC_TRY(check_axis(axis, inputs[0]));
  const Dims& dims = inputs[1].dims;
  Dims expected = inputs[0].dims;
  expected[axis] = dims[axis];
  VKC_TRY(check_shape("indices", inputs[1], expected));
  VKC_TRY(check_picks(inputs, axis, dims));
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> GatherElements::reference(TensorSpan inputs, TypeSpan /*outputs*/) const {
  const auto [outer, length, inner] = split_at(inputs[0].shape(), axis);
  Ints offsets = picked_positions(inputs[1], length);
  const int64_t block_size = std::ssize(offsets) / outer;
  for (int64_t i = 0; i < std::ssize(offsets); ++i) {
    offsets[i] = (i / block_size * length + offsets[i]) * inner + i % inner;
  }
  VKC_ASSIGN(const Tensor flat, inputs[0].reshaped({inputs[0].size()}));
  VKC_ASSIGN(const Tensor picked, pick_along(flat, 0, offsets));
  return one_output(picked.reshaped(inputs[1].shape()));
}

}  // namespace vkc::op

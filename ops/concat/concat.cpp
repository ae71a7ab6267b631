#include "concat/concat.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Concat::infer(TypeSpan inputs) const {
  if (inputs.empty()) return invalid("expected at least one input, found none");
  VKC_TRY(check_same_dtype(inputs));
  VKC_TRY(check_same_rank(inputs));
  VKC_TRY(check_axis(axis, inputs[0]));
  Dims dims = inputs[0].dims;
  for (const TensorType& input : inputs.subspan(1)) {
    for (int64_t i = 0; i < std::ssize(dims); ++i) {
      if (i == axis) {
        dims[i] = dims[i] + input.dims[i];
      } else if (differ(dims[i], input.dims[i])) {
        return invalid("shapes {} and {} cannot be joined along axis {}: they differ on axis {}",
                       to_string(inputs[0].dims), to_string(input.dims), axis, i);
      } else if (input.dims[i].is_static()) {
        dims[i] = input.dims[i];
      }
    }
  }
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> Concat::reference(TensorSpan inputs, TypeSpan outputs) const {
  VKC_ASSIGN(Tensor result, Tensor::zeros(outputs[0].dtype, to_shape(outputs[0].dims)));
  const int64_t blocks = split_at(result.shape(), axis).outer;
  std::byte* next = result.mutable_bytes().data();
  for (int64_t block = 0; block < blocks; ++block) {
    for (const Tensor& input : inputs) {
      const size_t run = input.bytes().size() / blocks;
      next = std::copy_n(input.bytes().data() + block * run, run, next);
    }
  }
  return Tensors{result};
}

}  // namespace vkc::op

#include "conv_transpose/conv_transpose.h"

#include "common/sliding.h"

namespace vkc::op {

Result<Types> ConvTranspose::infer(TypeSpan inputs) const {
  return infer_convolution(ConvDirection::transposed, window, groups, inputs);
}

Result<Tensors> ConvTranspose::reference(TensorSpan inputs, TypeSpan outputs) const {
  return convolve(ConvDirection::transposed, window, groups, inputs, outputs[0]);
}

}  // namespace vkc::op

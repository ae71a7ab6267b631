#include "conv/conv.h"

#include "common/sliding.h"

namespace vkc::op {

Result<Types> Conv::infer(TypeSpan inputs) const {
  return infer_convolution(ConvDirection::forward, window, groups, inputs);
}

Result<Tensors> Conv::reference(TensorSpan inputs, TypeSpan outputs) const {
  return convolve(ConvDirection::forward, window, groups, inputs, outputs[0]);
}

}  // namespace vkc::op

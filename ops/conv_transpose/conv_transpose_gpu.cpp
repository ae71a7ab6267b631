#include "conv/dense.h"
#include "conv_transpose/conv_transpose.h"

namespace vkc::op {

Status ConvTranspose::lower(GpuCall& call) const {
  lower_dense(call, ConvDirection::transposed, window, groups);
  return {};
}

}  // namespace vkc::op

// NumPy's .npy format.
#pragma once

#include <string>
#include <string_view>

#include "vkc/tensor.h"

namespace vkc::cli {

bool is_npy(std::string_view bytes);
/// Takes versions 1 to 3, either byte order, and C or Fortran order.
Result<Tensor> decode_npy(std::string_view bytes);
std::string encode_npy(const Tensor& tensor);

}  // namespace vkc::cli

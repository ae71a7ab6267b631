#pragma once

#include <string>

#include "vkc/tensor.h"

namespace vkc::cli {

/// How far an output has moved, such as "has a relative error of 1.0e-03".
std::string change_between(const Tensor& before, const Tensor& after);

}  // namespace vkc::cli

#pragma once

#include <string>

#include "vkc/dim.h"

namespace vkc {

/// What to do with data of shape `found` so that it fits an input, in which a symbol takes any size.
std::string way_to_shape(const Dims& expected, Dims found);

}  // namespace vkc

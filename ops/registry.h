#pragma once

#include "common/attributes.h"

namespace vkc {

/// Every primitive that a blob may name.
Words primitive_names();

}  // namespace vkc

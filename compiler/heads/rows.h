#pragma once

#include "builder/arguments.h"

namespace vkc {

/// float32 [N, K], from floats [1, N, K] or [N, K]. `layout` says in an error what `call` expected.
Value rows_of_one_image(const Value& x, std::string_view call, std::string_view layout);

}  // namespace vkc

#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string_view>

namespace vkc::cli {

inline void warn(std::string_view message) { fmt::print(stderr, "vkc: warning: {}\n", message); }

}  // namespace vkc::cli

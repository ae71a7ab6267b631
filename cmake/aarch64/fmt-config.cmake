# The host's libfmt is for another processor, so this builds one from its headers. Using it header-only would
# compile all of it again in every source file.
if(NOT TARGET fmt::fmt)
  find_path(FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/generated/fmt.cpp CONTENT [[
#include <fmt/format-inl.h>
namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
}
]])
  add_library(vkc_fmt STATIC ${CMAKE_BINARY_DIR}/generated/fmt.cpp)
  target_include_directories(vkc_fmt SYSTEM PUBLIC ${FMT_INCLUDE_DIR})
  # The templates that other files link to must exist as functions.
  target_compile_options(vkc_fmt PRIVATE -fno-inline)
  add_library(fmt::fmt ALIAS vkc_fmt)
endif()

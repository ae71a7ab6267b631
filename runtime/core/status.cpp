#include "core/errors.h"

namespace vkc {

Status Status::with_context(std::string_view context) const {
  if (ok()) return {};
  return without_exceptions([&]() -> Status {
    if (context.empty()) return *this;
    return {code_, fmt::format("{}: {}", context, message_)};
  });
}

// The message is short enough to lie within a std::string of any standard library.
Status no_host_memory() noexcept { return {StatusCode::out_of_memory, "out of memory"}; }

Status internal_failure(const std::exception& error) noexcept {
  try {
    return {StatusCode::internal, error.what()};
  } catch (const std::bad_alloc&) {
    return no_host_memory();
  }
}

Status make_failure(StatusCode code, fmt::string_view format, fmt::format_args args) {
  return {code, fmt::vformat(format, args)};
}

}  // namespace vkc

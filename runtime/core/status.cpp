#include "core/errors.h"

namespace vkc {

Status Status::with_context(std::string_view context) const {
  if (ok() || context.empty()) return *this;
  return {code_, fmt::format("{}: {}", context, message_)};
}

Status make_failure(StatusCode code, fmt::string_view format, fmt::format_args args) {
  return {code, fmt::vformat(format, args)};
}

}  // namespace vkc

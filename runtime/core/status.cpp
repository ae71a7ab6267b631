#include <atomic>

#include "core/errors.h"

namespace vkc {

struct Status::Failure {
  StatusCode code;
  std::string message;
  std::atomic<int> holders = 1;
};

Status::Status(StatusCode code, std::string message) {
  if (code == StatusCode::ok) return;
  // Short enough to need no memory itself. It holds itself, so it is never deleted.
  static Failure no_memory = {StatusCode::out_of_memory, "out of memory"};
  failure_ = new (std::nothrow) Failure{code, std::move(message)};
  if (failure_ != nullptr) return;
  failure_ = &no_memory;
  ++failure_->holders;
}

Status::Status(const Status& other) noexcept : failure_(other.failure_) {
  if (failure_ != nullptr) ++failure_->holders;
}

Status::~Status() {
  if (failure_ != nullptr && --failure_->holders == 0) delete failure_;
}

StatusCode Status::code() const { return ok() ? StatusCode::ok : failure_->code; }

const std::string& Status::message() const {
  static const std::string none;
  return ok() ? none : failure_->message;
}

Status Status::with_context(std::string_view context) const {
  if (ok()) return {};
  return without_exceptions([&]() -> Status {
    if (context.empty()) return *this;
    return {code(), fmt::format("{}: {}", context, message())};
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

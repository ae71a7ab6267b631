// Making and passing on failures.
#pragma once

#include <fmt/core.h>

#include <exception>
#include <new>

#include "vkc/status.h"

namespace vkc {

Status make_failure(StatusCode code, fmt::string_view format, fmt::format_args args);

template <class... Args>
Status failure(StatusCode code, fmt::format_string<Args...> format, Args&&... args) {
  return make_failure(code, format, fmt::make_format_args(args...));
}

template <class... Args>
Status invalid(fmt::format_string<Args...> format, Args&&... args) {
  return make_failure(StatusCode::invalid_argument, format, fmt::make_format_args(args...));
}

template <class... Args>
Status unsupported(fmt::format_string<Args...> format, Args&&... args) {
  return make_failure(StatusCode::unsupported, format, fmt::make_format_args(args...));
}

inline const Status& status_of(const Status& status) { return status; }
template <class T>
const Status& status_of(const Result<T>& result) {
  return result.status();
}

/// These two work even when nothing can be allocated.
Status no_host_memory() noexcept;
Status internal_failure(const std::exception& error) noexcept;

/// Runs the body of a public function, turning what the standard library throws into a Status.
template <class Body>
auto without_exceptions(Body&& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return no_host_memory();
  } catch (const std::exception& error) {
    return internal_failure(error);
  }
}

}  // namespace vkc

/// Returns from the calling function if a Status or Result is a failure.
#define VKC_TRY(...)                                                                                \
  do {                                                                                              \
    if (const auto& vkc_tried = (__VA_ARGS__); !vkc_tried.ok()) return ::vkc::status_of(vkc_tried); \
  } while (false)

#define VKC_JOIN_TOKENS(a, b) a##b
#define VKC_JOIN(a, b) VKC_JOIN_TOKENS(a, b)

/// `VKC_ASSIGN(auto x, f());` unwraps a Result, or returns its failure from the calling function.
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration
#define VKC_ASSIGN(target, ...)                                                               \
  auto VKC_JOIN(vkc_result_, __LINE__) = (__VA_ARGS__);                                       \
  if (!VKC_JOIN(vkc_result_, __LINE__).ok()) return VKC_JOIN(vkc_result_, __LINE__).status(); \
  target = *std::move(VKC_JOIN(vkc_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

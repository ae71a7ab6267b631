// Inside the C API a failure is thrown. Every entry point catches it, and whatever else is thrown.
#pragma once

#include <exception>
#include <new>
#include <string>

#include "vkc/c/core.h"
#include "vkc/status.h"

namespace vkc::c {

/// One that the C++ API could not have been given. It is reported with the name of the C function.
struct BadArgument {
  std::string message;
};

[[noreturn]] inline void refuse(const std::string& argument, const std::string& expected,
                                const std::string& found) {
  throw BadArgument{argument + ": expected " + expected + ", found " + found};
}

inline void must(const Status& status) {
  if (!status) throw status;
}
template <class T>
T must(Result<T> result) {
  must(result.status());
  return *std::move(result);
}

inline Status describe_exception(const char* call) {
  try {
    throw;
  } catch (const Status& failure) {
    return failure;
  } catch (const BadArgument& bad) {
    return Status(StatusCode::invalid_argument, bad.message).with_context(call);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return Status(StatusCode::internal, error.what()).with_context(call);
  } catch (...) {
    return Status(StatusCode::internal, "a callback threw an exception").with_context(call);
  }
}

/// Only in a handler.
inline Status current_failure(const char* call) {
  try {
    return describe_exception(call);
  } catch (const std::bad_alloc&) {
    return {StatusCode::out_of_memory, "out of memory"};  // Short enough to allocate nothing.
  }
}

template <class Body>
Status attempt(const char* call, Body body) {
  try {
    body();
    return {};
  } catch (...) {
    return current_failure(call);
  }
}

inline vkc_status code_of(StatusCode code) {
  switch (code) {
    case StatusCode::ok: return VKC_OK;
    case StatusCode::invalid_argument: return VKC_INVALID_ARGUMENT;
    case StatusCode::unsupported: return VKC_UNSUPPORTED;
    case StatusCode::io_error: return VKC_IO_ERROR;
    case StatusCode::out_of_memory: return VKC_OUT_OF_MEMORY;
    case StatusCode::device_error: return VKC_DEVICE_ERROR;
    case StatusCode::device_lost: return VKC_DEVICE_LOST;
    case StatusCode::timed_out: return VKC_TIMED_OUT;
    case StatusCode::pipeline_failed: return VKC_PIPELINE_FAILED;
    case StatusCode::internal: break;
  }
  return VKC_INTERNAL;
}

/// The body of a C function that returns a status.
template <class Body>
vkc_status guard(const char* call, Body body) {
  const Status status = attempt(call, body);
  return status ? VKC_OK : vkc_fail(code_of(status.code()), status.message().c_str());
}

}  // namespace vkc::c

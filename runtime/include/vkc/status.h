#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#pragma GCC visibility push(default)
namespace vkc {

/// docs/failures.md says what an app can do about each.
enum class StatusCode {
  ok,
  invalid_argument,  ///< The model, file or call is wrong.
  unsupported,       ///< It is valid, but vkc or this device cannot do it.
  io_error,
  out_of_memory,    ///< Of the host or the device. Free some, and make the call again.
  device_error,     ///< There is no usable driver, or it failed in a way that has no code of its own.
  internal,         ///< A fault in vkc.
  device_lost,      ///< The Device will run nothing more. Make a new one; models stay good.
  timed_out,        ///< The GPU was not done within DeviceOptions::timeout. Its work goes on.
  pipeline_failed,  ///< The driver could not build a kernel, nor a simpler one in its place.
};

/// Success, or what went wrong and where. A call that returns one, or a Result, throws nothing.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message);
  Status(const Status& other) noexcept;
  Status& operator=(Status other) noexcept {
    std::swap(failure_, other.failure_);
    return *this;
  }
  ~Status();

  bool ok() const { return failure_ == nullptr; }
  explicit operator bool() const { return ok(); }
  StatusCode code() const;
  const std::string& message() const;

  /// The same failure as "context: message". Success stays success.
  Status with_context(std::string_view context) const;

 private:
  struct Failure;
  Failure* failure_ = nullptr;  ///< Shared by copies, so passing one on takes little code and no memory.
};

/// A value, or the Status that says why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(const Status& failure) : status_(failure) {}

  bool ok() const { return value_.has_value(); }
  explicit operator bool() const { return ok(); }
  const Status& status() const { return status_; }

  /// These need ok().
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

  Result with_context(std::string_view context) && {
    status_ = status_.with_context(context);
    return std::move(*this);
  }

 private:
  Status status_;
  std::optional<T> value_;
};

}  // namespace vkc
#pragma GCC visibility pop

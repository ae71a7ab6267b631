// A builder's handle, with the values and mappings that belong to it.
#pragma once

#include <deque>

#include "handles.h"
#include "vkc/c/heads.h"
#include "vkc/functions/image.h"

struct vkc_value {
  const vkc_builder* owner;
  vkc::Operand operand;
  vkc::Shape shape;
};

struct vkc_mapping {
  const vkc_builder* owner;
  vkc::ImageMapping mapping;
};

struct vkc_builder : vkc::c::Holding<vkc::Builder> {
  using Holding::Holding;

  vkc::Operand operand(const vkc_value* given, const char* name) const;
  /// `usual` for NULL.
  vkc::Operand operand_or(const vkc_value* given, const char* name, const vkc::Operand& usual) const;
  /// A number becomes a scalar of `number_type`.
  vkc::Value value(const vkc_value* given, const char* name, vkc::DType number_type = vkc::f32);
  std::vector<vkc::Value> values(vkc_value* const* given, int32_t count, const char* name);
  const vkc::ImageMapping& mapping(const vkc_mapping* given) const;

  /// These throw the error of the C++ builder, if it has one.
  vkc_value* keep(const vkc::Operand& made);
  vkc_mapping* keep(const vkc::ImageMapping& made);
  void keep_first(const vkc::ValueList& made, vkc_value** results, int32_t count);

  /// The first, whether of the C API or of the C++ builder.
  vkc::Status failure;

 private:
  std::deque<vkc_value> values_;
  std::deque<vkc_mapping> mappings_;
};

namespace vkc::c {

/// Where a call puts results besides the one that it returns.
template <class T>
std::span<T*> further(T** results, int32_t count = 1) {
  return results != nullptr && count > 0 ? std::span(results, count) : std::span<T*>();
}

/// The body of a C function on a builder. It runs only while nothing has failed, and after a failure
/// `results` are NULL.
template <class Body, class T = vkc_value>
void build(const char* call, vkc_builder* builder, Body body, std::span<T*> results = {}) {
  if (builder != nullptr && builder->failure.ok()) {
    builder->failure = attempt(call, [&] {
      body(*builder);
      must(builder->held.status());
    });
    if (builder->failure.ok()) return;
  }
  std::ranges::fill(results, nullptr);
}

/// The same for one that returns a value.
template <class Body, class T = vkc_value>
vkc_value* build_value(const char* call, vkc_builder* builder, Body body, std::span<T*> results = {}) {
  vkc_value* result = nullptr;
  build(
      call, builder, [&](vkc_builder& b) { result = b.keep(body(b)); }, results);
  return result;
}

}  // namespace vkc::c

// Checking and preparing the arguments of builder functions.
#pragma once

#include "builder/builder_state.h"
#include "core/errors.h"
#include "vkc/functions.h"

namespace vkc {

/// Records that a call failed. An imported node is named instead of the calls that it is made of.
Value refuse(const Value& near, std::string_view call, const Status& failure);

/// VKC_ASSIGN for a function that returns a Value.
// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration
#define VKC_ASSIGN_OR_REFUSE(near, call, target, ...)                             \
  auto VKC_JOIN(vkc_result_, __LINE__) = (__VA_ARGS__);                           \
  if (!VKC_JOIN(vkc_result_, __LINE__).ok()) {                                    \
    return {::vkc::refuse(near, call, VKC_JOIN(vkc_result_, __LINE__).status())}; \
  }                                                                               \
  target = *std::move(VKC_JOIN(vkc_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

/// Stands at the top of a function that is made of others, so that a failure within it names it first.
class NamedCall {
 public:
  NamedCall(const Value& near, std::string_view name) : NamedCall(Builder::of(near), name) {}
  NamedCall(const Builder& builder, std::string_view name);
  NamedCall(const NamedCall&) = delete;
  NamedCall& operator=(const NamedCall&) = delete;
  ~NamedCall();

 private:
  Builder builder_;
  std::string_view name_;
  bool was_sound_;
};

/// VKC_ASSIGN and VKC_TRY beneath a NamedCall.
#define VKC_ASSIGN_OR_FAIL(near, target, ...) VKC_ASSIGN_OR_REFUSE(near, "", target, __VA_ARGS__)
#define VKC_TRY_OR_FAIL(near, ...)                                                                        \
  do {                                                                                                    \
    if (const ::vkc::Status vkc_tried = (__VA_ARGS__); !vkc_tried) return {::vkc::fail(near, vkc_tried)}; \
  } while (false)

/// For a public enum that is cast to a primitive's: given the last of each, whether they are as long.
template <class Public, class Inner>
constexpr bool same_numbers(Public a, Inner b) {
  return static_cast<int>(a) == static_cast<int>(b);
}

/// Counted from the start.
Result<int64_t> resolve_axis(int64_t axis, int64_t rank);
/// The same for several, in their order. None may repeat.
Result<Axes> resolve_axes(const Axes& axes, int64_t rank);
/// first, first + 1, ..., end - 1.
Axes axis_range(int64_t first, int64_t end);

/// The dimensions of axes first to end - 1, as far as `x` has them.
Dims dims_between(const Value& x, int64_t first, int64_t end);
/// The dimensions of `x`, with `sizes` along `axes`.
Result<Dims> with_sizes(const Value& x, const Axes& axes, const Dims& sizes);
Dims joined(std::initializer_list<Dims> parts);
/// The shape that both broadcast to.
Result<Dims> broadcast_shapes(const Dims& a, const Dims& b);
/// "[1, 2, 3]".
std::string to_list(const Ints& values);

/// The p of a p-norm.
Status check_norm_order(double p);

/// 1 where `dim` is negative and 0 elsewhere.
Dim is_negative(const Dim& dim);

/// `x` with axes of size 1 in front, up to `rank`.
Value with_rank(const Value& x, int64_t rank);
/// `x` with axes of size 1 behind, so that its first axis broadcasts against `axis` of a tensor of `rank`.
Value aligned_at(const Value& x, int64_t axis, int64_t rank);
/// A dimension as a scalar, in the builder of `near`.
Value dim_scalar(const Value& near, const Dim& dim, DType dtype = i32);
/// The operand as a value; a number becomes a scalar of `dtype`, in the builder of `near`.
Value value_of(const Operand& operand, const Value& near, DType dtype, std::string_view call);
/// Every element `value`, in the builder of `near`.
Value filled(const Value& near, const Dims& dims, double value, DType dtype);
/// float16 as float32, for intermediates that need its range; other types as they are.
Value widened(const Value& x);
/// The same, and integers as float64.
Value as_floats(const Value& x);
/// Floats as integers of `dtype`, held within its range.
Value saturated(const Value& x, DType dtype);

/// `window` with its defaults filled in, and checked.
Result<WindowOptions> complete_window(WindowOptions window, int64_t spatial_rank);
/// The same for a convolution.
Result<WindowOptions> conv_window(const Value& x, const Value& weights, const ConvOptions& options);
/// How far a kernel of this size reaches along one spatial axis of a complete window.
Dim window_extent(const WindowOptions& window, size_t axis, const Dim& kernel);
/// [positions, kernel]: the input position that each tap reads along that axis; pads lie outside the input.
Value window_sources(const Value& near, const WindowOptions& window, size_t axis, const Dim& positions,
                     const Dim& kernel);

}  // namespace vkc

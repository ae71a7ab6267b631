#include "builder/arguments.h"

#include <cmath>

#include "common/shape_rules.h"
#include "core/elements.h"

namespace vkc {
namespace {

bool holds_exactly(DType dtype, double number) {
  if (is_float(dtype)) return true;
  const Result<Tensor> held = make_tensor(dtype, {}, Floats{number});
  return held && to_doubles(*held)[0] == number;
}

}  // namespace

Value refuse(const Value& near, std::string_view call, const Status& failure) {
  const BuilderState* builder = BuilderState::of(near);
  return fail(near, builder != nullptr && builder->origins.empty() ? failure.with_context(call) : failure);
}

NamedCall::NamedCall(const Builder& builder, std::string_view name)
    : builder_(builder), name_(name), was_sound_(builder.status().ok()) {}

NamedCall::~NamedCall() {
  BuilderState& state = BuilderState::of(builder_);
  if (!was_sound_ || state.status || !state.origins.empty()) return;
  state.status = without_exceptions([&] { return state.status.with_context(name_); });
}

Result<int64_t> resolve_axis(int64_t axis, int64_t rank) {
  if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  if (rank == 0) return invalid("axis {} is out of range, as a scalar has no axes", axis);
  return invalid("axis {} is out of range for rank {}; expected {} to {}", axis, rank, -rank, rank - 1);
}

Result<Axes> resolve_axes(const Axes& axes, int64_t rank) {
  if (axes.size() > max_rank)
    return unsupported("{} axes are above the limit of rank {}", axes.size(), max_rank);
  Axes resolved;
  for (const int64_t axis : axes) {
    VKC_ASSIGN(const int64_t next, resolve_axis(axis, rank));
    if (std::count(resolved.begin(), resolved.end(), next) > 0) {
      return invalid("axes {} name axis {} twice", to_list(axes), next);
    }
    resolved.push_back(next);
  }
  return resolved;
}

Axes axis_range(int64_t first, int64_t end) {
  Axes axes;
  for (int64_t axis = first; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

Dims dims_between(const Value& x, int64_t first, int64_t end) {
  return permuted(x.dims(), axis_range(std::max<int64_t>(first, 0), std::min(end, x.rank())));
}

Result<Dims> with_sizes(const Value& x, const Axes& axes, const Dims& sizes) {
  VKC_ASSIGN(const Axes resolved, resolve_axes(axes, x.rank()));
  if (sizes.size() != axes.size())
    return invalid("expected a size for each of axes {}, found {}", to_list(axes), sizes.size());
  Dims dims = x.dims();
  for (size_t i = 0; i < sizes.size(); ++i) dims[resolved[i]] = sizes[i];
  return dims;
}

Dims joined(std::initializer_list<Dims> parts) {
  Dims dims;
  for (const Dims& part : parts) dims.insert(dims.end(), part.begin(), part.end());
  return dims;
}

Result<Dims> broadcast_shapes(const Dims& a, const Dims& b) {
  const size_t rank = std::max(a.size(), b.size());
  Result<Dims> dims = broadcast_dims(
      Types{{f32, joined({Dims(rank - a.size(), 1), a})}, {f32, joined({Dims(rank - b.size(), 1), b})}});
  if (dims) return dims;
  return invalid("shapes {} and {} do not broadcast; counted from the end, sizes must be equal or 1",
                 to_string(a), to_string(b));
}

std::string to_list(const Ints& values) { return list_text(to_dims(values)); }

Status check_norm_order(double p) {
  return p >= 1 && std::isfinite(p) ? Status() : invalid("expected a finite p of at least 1, found {}", p);
}

Dim is_negative(const Dim& dim) {
  if (provably_less_equal(0, dim)) return 0;
  return provably_less_equal(dim, -1) ? 1 : min(max(0 - dim, 0), 1);
}

Value with_rank(const Value& x, int64_t rank) { return unsqueeze(x, axis_range(0, rank - x.rank())); }

Value aligned_at(const Value& x, int64_t axis, int64_t rank) {
  return unsqueeze(x, axis_range(x.rank(), rank - axis));
}

Value dim_scalar(const Value& near, const Dim& dim, DType dtype) {
  return from_dim(Builder::of(near), dim, dtype);
}

Value value_of(const Operand& operand, const Value& near, DType dtype, std::string_view call) {
  if (const std::optional<Value>& value = operand.value()) return *value;
  if (holds_exactly(dtype, operand.number())) return Builder::of(near).scalar(operand.number(), dtype);
  return refuse(near, call,
                invalid("{} cannot hold the number {}; cast the other operand to a type that can",
                        name_of(dtype), operand.number()));
}

Value filled(const Value& near, const Dims& dims, double value, DType dtype) {
  return full(Builder::of(near), dims, value, dtype);
}

Value widened(const Value& x) { return x.dtype() == f16 ? cast(x, f32) : x; }

Value as_floats(const Value& x) { return is_float(x.dtype()) ? widened(x) : cast(x, f64); }

Value saturated(const Value& x, DType dtype) {
  if (!is_integer(dtype)) return fail(x, invalid("expected an integer type, found {}", name_of(dtype)));
  const double count = std::ldexp(1, static_cast<int>(8 * size_of(dtype)));
  const double lowest = is_signed_integer(dtype) ? -count / 2 : 0;
  return cast(clip(x, lowest, lowest + count - 1), dtype);
}

Result<WindowOptions> complete_window(WindowOptions window, int64_t spatial_rank) {
  if (spatial_rank < 1) return invalid("expected data with a batch, a channel and at least one spatial axis");
  const auto complete = [&](std::string_view name, auto& list, int64_t fallback) {
    if (list.empty()) list.assign(spatial_rank, fallback);
    if (std::ssize(list) == spatial_rank) return Status();
    return invalid("expected {} for {} spatial axes, found {}", name, spatial_rank, list.size());
  };
  VKC_TRY(complete("strides", window.strides, 1));
  VKC_TRY(complete("dilations", window.dilations, 1));
  VKC_TRY(complete("pads", window.pads_begin, 0));
  VKC_TRY(complete("pads", window.pads_end, 0));
  VKC_TRY(check_range("strides", to_dims(window.strides), 1));
  VKC_TRY(check_range("dilations", to_dims(window.dilations), 1));
  return window;
}

Result<WindowOptions> conv_window(const Value& x, const Value& weights, const ConvOptions& options) {
  if (weights.rank() == x.rank()) return complete_window(options.window, x.rank() - 2);
  return invalid("expected data and weights of one rank, found shapes {} and {}", to_string(x.dims()),
                 to_string(weights.dims()));
}

Dim window_extent(const WindowOptions& window, size_t axis, const Dim& kernel) {
  return (kernel - 1) * window.dilations[axis] + 1;
}

Value window_sources(const Value& near, const WindowOptions& window, size_t axis, const Dim& positions,
                     const Dim& kernel) {
  const Builder builder = Builder::of(near);
  const Value starts = arange(builder, positions) * window.strides[axis];
  const Value taps = arange(builder, kernel) * window.dilations[axis];
  return unsqueeze(starts, {1}) + taps - dim_scalar(near, window.pads_begin[axis]);
}

}  // namespace vkc

#include "common/shape_rules.h"

#include "core/dim_algebra.h"
#include "core/text.h"

namespace vkc {
namespace {

bool is_never_one(const Dim& size) {
  return provably_less_equal(2, size) || floor_div(size, 2) * 2 == size || floor_div(size, 3) * 3 == size;
}

/// For two sizes that are equal unless one of them is 1. A size that cannot be 1 decides alone, which keeps
/// the sizes in a feature pyramid from growing with each level that is added to an upsampled one.
Dim broadcast_size(const Dim& a, const Dim& b) {
  if (a == 1 || (b.is_static() && b != 1)) return b;
  if (a.is_static() || b == 1 || a == b || is_never_one(a)) return a;
  return is_never_one(b) ? b : max(a, b);
}

}  // namespace

Status check_input_count(TypeSpan inputs, size_t count) {
  if (inputs.size() == count) return {};
  return invalid("expected {} input{}, found {}", count, count == 1 ? "" : "s", inputs.size());
}

Status check_same_dtype(TypeSpan inputs) {
  for (const TensorType& input : inputs) {
    if (input.dtype == inputs[0].dtype) continue;
    return invalid("expected one element type, found {} and {}; cast one of them", to_string(inputs[0]),
                   to_string(input));
  }
  return {};
}

Status check_same_rank(TypeSpan inputs) {
  for (const TensorType& input : inputs) {
    if (input.dims.size() == inputs[0].dims.size()) continue;
    return invalid("expected shapes of one rank, found {} and {}", to_string(inputs[0].dims),
                   to_string(input.dims));
  }
  return {};
}

Status check_float(const TensorType& type) {
  if (is_float(type.dtype)) return {};
  return invalid("expected floats, found {}; cast it first", to_string(type));
}

Status check_rank(std::string_view role, const TensorType& type, size_t rank) {
  if (type.dims.size() == rank) return {};
  return invalid("expected {} of rank {}, found shape {}", role, rank, to_string(type.dims));
}

Status check_integer(std::string_view role, const TensorType& type) {
  if (is_integer(type.dtype)) return {};
  return invalid("expected integer {}, found {}", role, to_string(type));
}

Status check_index_type(DType dtype) {
  if (dtype == i32 || dtype == i64) return {};
  return invalid("expected int32 or int64 for the indices, found {}", name_of(dtype));
}

Status check_shape(std::string_view role, const TensorType& type, const Dims& dims) {
  const auto may_agree = [](const Dim& a, const Dim& b) { return !differ(a, b); };
  if (std::equal(dims.begin(), dims.end(), type.dims.begin(), type.dims.end(), may_agree)) return {};
  return invalid("expected {} of shape {}, found {}", role, to_string(dims), to_string(type.dims));
}

Status check_axis(int64_t axis, const TensorType& type) {
  if (axis >= 0 && axis < std::ssize(type.dims)) return {};
  return invalid("axis {} is out of range for shape {}", axis, to_string(type.dims));
}

Status check_per_axis(std::string_view name, size_t length, const TensorType& type) {
  if (length == type.dims.size()) return {};
  return invalid("{}: expected {} entries for shape {}, found {}", name, type.dims.size(),
                 to_string(type.dims), length);
}

Status check_range(std::string_view name, const Dims& values, int64_t least) {
  for (const Dim& value : values) {
    if (!value.is_static() || (value.value() >= least && value.value() <= max_elements)) continue;
    return invalid("{}: expected values from {} to {}, found {}", name, least, max_elements,
                   list_text(values));
  }
  return {};
}

bool differ(const Dim& a, const Dim& b) { return a.is_static() && b.is_static() && a != b; }

bool is_positive(const Dim& dim) { return dim.is_static() && dim.value() > 0; }

Result<Dims> broadcast_dims(TypeSpan inputs, size_t skipped) {
  VKC_TRY(check_same_rank(inputs));
  Dims dims(inputs[0].dims.size() - skipped, 1);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const TensorType* decider = inputs.data();
    for (const TensorType& input : inputs) {
      const Dim& size = input.dims[axis];
      if (size != 1 && dims[axis] != 1 && differ(size, dims[axis])) {
        return invalid("shapes {} and {} do not broadcast: on axis {} the sizes must be equal or one be 1",
                       to_string(decider->dims), to_string(input.dims), axis);
      }
      dims[axis] = broadcast_size(dims[axis], size);
      if (dims[axis] == size) decider = &input;
    }
  }
  return dims;
}

std::string list_text(const Dims& values) {
  Words items;
  for (const Dim& value : values) items.push_back(value.to_string());
  return '[' + join(items) + ']';
}

}  // namespace vkc

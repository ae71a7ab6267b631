#include "arg_reduce/arg_reduce.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

/// `below(a, b)` orders numbers; it is never given NaN.
template <class T, class Below>
Ints best_positions(const ArgReduce& op, std::span<const T> values, const AxisSplit& split, Below below) {
  const auto beats = [&](T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
    return op.kind == ArgReduce::Kind::max ? below(b, a) : below(a, b);
  };
  Ints best(split.outer * split.inner);
  for (int64_t block = 0; block < split.outer; ++block) {
    const T* rows = &values[block * split.length * split.inner];
    std::vector<T> leaders(rows, rows + split.inner);
    for (int64_t position = 1; position < split.length; ++position) {
      for (int64_t i = 0; i < split.inner; ++i) {
        const T value = rows[position * split.inner + i];
        if (op.last_of_ties ? beats(leaders[i], value) : !beats(value, leaders[i])) continue;
        leaders[i] = value;
        best[block * split.inner + i] = position;
      }
    }
  }
  return best;
}

Ints best_positions(const ArgReduce& op, const Tensor& data) {
  const AxisSplit split = split_at(data.shape(), op.axis);
  // Large logits are common, and are read in place.
  if (data.dtype() == f32) return best_positions(op, data.values<float>(), split, std::less());
  if (is_float(data.dtype())) return best_positions<double>(op, to_doubles(data), split, std::less());
  return best_positions<int64_t>(op, to_ints(data), split,
                                 [&](int64_t a, int64_t b) { return integer_less(data.dtype(), a, b); });
}

}  // namespace

Result<Types> ArgReduce::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_axis(axis, inputs[0]));
  VKC_TRY(check_index_type(index_type));
  Dims dims = inputs[0].dims;
  if (std::exchange(dims[axis], 1) == 0 && is_positive(element_count(dims))) {
    return invalid("axis {} of shape {} is empty, so it has no extreme", axis, to_string(inputs[0].dims));
  }
  return Types{{index_type, dims}};
}

Result<Tensors> ArgReduce::reference(TensorSpan inputs, TypeSpan outputs) const {
  return one_output(outputs[0], best_positions(*this, inputs[0]));
}

}  // namespace vkc::op

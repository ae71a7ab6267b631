#include "scatter/scatter.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

double combined(Scatter::Kind kind, DType /*dtype*/, double held, double update) {
  switch (kind) {
    case Scatter::Kind::replace: break;
    case Scatter::Kind::sum: return held + update;
    case Scatter::Kind::product: return held * update;
    case Scatter::Kind::max: return max_keeping_nan(held, update);
    case Scatter::Kind::min: return min_keeping_nan(held, update);
  }
  return update;
}

int64_t combined(Scatter::Kind kind, DType dtype, int64_t held, int64_t update) {
  switch (kind) {
    case Scatter::Kind::replace: break;
    case Scatter::Kind::sum: return wrapping_add(held, update);
    case Scatter::Kind::product: return wrapping_multiply(held, update);
    case Scatter::Kind::max: return integer_less(dtype, held, update) ? update : held;
    case Scatter::Kind::min: return integer_less(dtype, held, update) ? held : update;
  }
  return update;
}

template <class T>
std::vector<T> scattered(const Scatter& op, TensorSpan inputs, std::vector<T> (*read)(const Tensor&)) {
  const auto [outer, length, inner] = split_at(inputs[0].shape(), op.axis);
  std::vector<T> values = read(inputs[0]);
  const Ints targets = to_ints(inputs[1]);
  const std::vector<T> updates = read(inputs[2]);
  for (int64_t row = 0; row < outer * std::ssize(targets); ++row) {
    const int64_t target = targets[row % targets.size()];
    if (target < 0 || target >= length) continue;
    T* held = &values[(row / std::ssize(targets) * length + target) * inner];
    for (int64_t i = 0; i < inner; ++i)
      held[i] = combined(op.kind, inputs[0].dtype(), held[i], updates[row * inner + i]);
  }
  return values;
}

}  // namespace

Result<Types> Scatter::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 3));
  VKC_TRY(check_axis(axis, inputs[0]));
  VKC_TRY(check_same_dtype(Types{inputs[0], inputs[2]}));
  VKC_TRY(check_rank("indices", inputs[1], 1));
  VKC_TRY(check_integer("indices", inputs[1]));
  Dims expected = inputs[0].dims;
  expected[axis] = inputs[1].dims[0];
  VKC_TRY(check_shape("updates", inputs[2], expected));
  if (inputs[0].dtype == boolean && (kind == Scatter::Kind::sum || kind == Scatter::Kind::product)) {
    return invalid("expected numbers to add or multiply, found {}; cast it first", to_string(inputs[0]));
  }
  return Types{inputs[0]};
}

Result<Tensors> Scatter::reference(TensorSpan inputs, TypeSpan outputs) const {
  if (is_float(inputs[0].dtype())) return one_output(outputs[0], scattered(*this, inputs, to_doubles));
  return one_output(outputs[0], scattered(*this, inputs, to_ints));
}

}  // namespace vkc::op

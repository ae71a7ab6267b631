#include "top_k/top_k.h"

#include <cmath>
#include <functional>
#include <numeric>

#include "common/reference.h"
#include "common/shape_rules.h"
#include "gather_elements/gather_elements.h"

namespace vkc::op {
namespace {

/// `below` compares the elements at two offsets.
Ints best_positions(const TopK& op, const AxisSplit& split,
                    const std::function<bool(int64_t, int64_t)>& below) {
  const int64_t k = op.k.value();
  Ints best(split.outer * k * split.inner);
  Ints order(split.length);
  for (int64_t line = 0; line < split.outer * split.inner; ++line) {
    const int64_t block = line / split.inner;
    const int64_t inner = line % split.inner;
    const auto offset = [&](int64_t position) {
      return (block * split.length + position) * split.inner + inner;
    };
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return op.largest ? below(offset(b), offset(a)) : below(offset(a), offset(b));
    });
    for (int64_t place = 0; place < k; ++place)
      best[(block * k + place) * split.inner + inner] = order[place];
  }
  return best;
}

Ints best_positions(const TopK& op, const Tensor& data) {
  const AxisSplit split = split_at(data.shape(), op.axis);
  if (is_float(data.dtype())) {
    const Floats values = to_doubles(data);
    return best_positions(op, split, [&](int64_t a, int64_t b) {
      return std::isnan(values[b]) ? !std::isnan(values[a]) : values[a] < values[b];
    });
  }
  const Ints values = to_ints(data);
  return best_positions(
      op, split, [&](int64_t a, int64_t b) { return integer_less(data.dtype(), values[a], values[b]); });
}

}  // namespace

Result<Types> TopK::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_axis(axis, inputs[0]));
  VKC_TRY(check_range("k", {k}, 0));
  VKC_TRY(check_index_type(index_type));
  Dims dims = inputs[0].dims;
  if (is_positive(k - std::exchange(dims[axis], k))) {
    return invalid("k is {}, but axis {} of shape {} has fewer elements", k.to_string(), axis,
                   to_string(inputs[0].dims));
  }
  return Types{{inputs[0].dtype, dims}, {index_type, dims}};
}

Result<Tensors> TopK::reference(TensorSpan inputs, TypeSpan outputs) const {
  VKC_ASSIGN(const Tensor positions,
             make_tensor(index_type, to_shape(outputs[1].dims), best_positions(*this, inputs[0])));
  VKC_ASSIGN(Tensors results,
             GatherElements{axis}.reference(Tensors{inputs[0], positions}, outputs.first(1)));
  results.push_back(positions);
  return results;
}

}  // namespace vkc::op

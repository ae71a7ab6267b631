#include "pool/pool.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"
#include "common/sliding.h"

namespace vkc::op {
namespace {

/// One window along one axis: tap i lies at start + i * dilation.
struct Span {
  int64_t start;
  StepRange on_data;
  int64_t divisor;
};

Span span_at(const Pool& pool, size_t axis, int64_t position, int64_t length) {
  const Window& window = pool.window;
  const int64_t pad = window.pads_begin[axis].value();
  const int64_t start = position * window.strides[axis] - pad;
  const auto taps = [&](int64_t from, int64_t limit) {
    return steps_within(from, window.dilations[axis], pool.kernel[axis], limit);
  };
  const StepRange on_data = taps(start, length);
  const StepRange counted =
      pool.count_pads ? taps(start + pad, pad + length + window.pads_end[axis].value()) : on_data;
  return {start, on_data, counted.end - counted.first};
}

double pool_window(const Pool& pool, const double* plane, int64_t width, const Span& rows,
                   const Span& columns) {
  double largest = -HUGE_VAL;
  double sum = 0;
  for (int64_t i = rows.on_data.first; i < rows.on_data.end; ++i) {
    for (int64_t j = columns.on_data.first; j < columns.on_data.end; ++j) {
      const int64_t y = rows.start + i * pool.window.dilations[0];
      const int64_t x = columns.start + j * pool.window.dilations[1];
      largest = max_keeping_nan(largest, plane[y * width + x]);
      sum += plane[y * width + x];
    }
  }
  if (pool.kind == Pool::Kind::max) return largest;
  return sum / static_cast<double>(std::max<int64_t>(rows.divisor * columns.divisor, 1));
}

}  // namespace

Result<Types> Pool::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_float(inputs[0]));
  VKC_TRY(check_rank("data", inputs[0], 4));
  VKC_TRY(check_window(window, to_dims(kernel), 0));
  Dims dims = inputs[0].dims;
  for (size_t axis = 0; axis < 2; ++axis) {
    VKC_ASSIGN(dims[axis + 2], window_positions(window, axis, inputs[0].dims, to_dims(kernel), ceil_mode));
  }
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> Pool::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Shape& in = inputs[0].shape();
  const Shape out = to_shape(outputs[0].dims);
  const Floats data = to_doubles(inputs[0]);
  Floats result;
  for (int64_t plane = 0; plane < out[0] * out[1]; ++plane) {
    for (int64_t y = 0; y < out[2]; ++y) {
      const Span rows = span_at(*this, 0, y, in[2]);
      for (int64_t x = 0; x < out[3]; ++x) {
        result.push_back(pool_window(*this, data.data() + plane * in[2] * in[3], in[3], rows,
                                     span_at(*this, 1, x, in[3])));
      }
    }
  }
  return one_output(outputs[0], result);
}

}  // namespace vkc::op

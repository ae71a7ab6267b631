#include "checking/sample_input.h"

#include <cmath>

#include "core/elements.h"
#include "core/errors.h"
#include "self_test/sample.h"

namespace vkc::cli {
namespace {

constexpr size_t most_bytes_kept_whole = 16 << 10;
constexpr int64_t most_stored_elements = 96 << 10;

/// Short axes, such as channels, keep their size.
Shape shrunk_to_fit(const Shape& shape, int64_t most_elements) {
  constexpr int64_t short_axis = 16;
  Shape result = shape;
  const auto can_shrink = [](int64_t size) { return size > short_axis; };
  for (double factor = 0.98; element_count(result) > most_elements && std::ranges::any_of(result, can_shrink);
       factor *= 0.98) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (can_shrink(shape[axis]))
        result[axis] = std::max<int64_t>(std::llround(static_cast<double>(shape[axis]) * factor), short_axis);
    }
  }
  return result;
}

/// An image input of any size need not get all of a photo's pixels.
Shape shape_to_run(const TensorInfo& input, const Shape& given) {
  const Dims& dims = input.type.dims;
  if (!input.is_image || dims[0].is_static() || dims[1].is_static()) return given;
  return shrunk_to_fit(given, int64_t{640} * 480 * 4);
}

}  // namespace

Result<SampleInput> compact_sample(const TensorInfo& input, const Tensor& tensor) {
  SampleInput sample = {input.name, tensor, tensor.shape()};
  if (tensor.bytes().size() <= most_bytes_kept_whole) return sample;
  std::vector<double> values = to_doubles(tensor);
  if (!std::ranges::all_of(values, [](double x) { return x >= 0 && x <= 255 && x == std::floor(x); })) {
    if (!is_float(tensor.dtype()) || !std::ranges::all_of(values, [](double x) { return std::isfinite(x); }))
      return sample;
    const auto [low, high] = std::ranges::minmax(values);
    sample.low = low;
    sample.step = high > low ? (high - low) / 255 : 1;
    for (double& value : values) value = std::round((value - low) / sample.step);
  }
  sample.shape = shape_to_run(input, tensor.shape());
  VKC_ASSIGN(const Tensor bytes, make_tensor(u8, tensor.shape(), values));
  VKC_ASSIGN(sample.stored, resample_bytes(bytes, shrunk_to_fit(sample.shape, most_stored_elements)));
  return sample;
}

}  // namespace vkc::cli

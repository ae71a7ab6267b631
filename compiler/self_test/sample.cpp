#include "self_test/sample.h"

#include <cstring>
#include <numeric>

#include "core/elements.h"
#include "core/errors.h"

namespace vkc {
namespace {

/// Positions count in units that make the centres of both sides whole.
Result<Tensor> resample_axis(const Tensor& source, size_t axis, int64_t size) {
  const AxisSplit from = split_at(source.shape(), static_cast<int64_t>(axis));
  Shape shape = source.shape();
  shape[axis] = size;
  VKC_ASSIGN(Tensor result, Tensor::zeros(u8, shape));
  const std::span<const std::uint8_t> bytes = source.values<std::uint8_t>();
  const int64_t radius = std::max(from.length, size);
  int64_t position = 0;
  for (std::uint8_t& byte : result.mutable_values<std::uint8_t>()) {
    const int64_t row = position / from.inner;
    const int64_t start = row / size * from.length * from.inner + position++ % from.inner;
    const int64_t centre = row % size * from.length + (from.length - size) / 2;
    int64_t sum = 0;
    int64_t total = 0;
    for (int64_t i = std::max<int64_t>((centre - radius) / size, 0);
         i < from.length && i * size < centre + radius; ++i) {
      // Scaled, so that the sum fits however long the axis is.
      const int64_t weight = std::max<int64_t>(radius - std::abs(i * size - centre), 0) * 4096 / radius;
      sum += weight * bytes[start + i * from.inner];
      total += weight;
    }
    byte = static_cast<std::uint8_t>((sum + total / 2) / std::max<int64_t>(total, 1));
  }
  return result;
}

bool is_kept_whole(const SampleInput& sample, DType dtype) {
  return sample.stored.dtype() == dtype && sample.stored.shape() == sample.shape;
}

}  // namespace

Result<Tensor> resample_bytes(const Tensor& bytes, const Shape& shape) {
  Tensor result = bytes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == bytes.shape()[axis]) continue;
    VKC_ASSIGN(result, resample_axis(result, axis, shape[axis]));
  }
  return result;
}

Status check_sample_bytes(std::span<const SampleInput> samples) {
  constexpr std::uint64_t most = 64 << 20;
  std::uint64_t total = 0;
  for (const SampleInput& sample : samples) total += sample.stored.bytes().size();
  if (total <= most) return {};
  return unsupported("the inputs take {} bytes, above the limit of {}; choose smaller ones", total, most);
}

Status check_sample(const SampleInput& sample, DType dtype) {
  VKC_TRY(check_dims(to_dims(sample.shape)));
  const Shape& stored = sample.stored.shape();
  const bool can_stretch = sample.stored.dtype() == u8 && sample.stored.size() > 0 &&
                           std::ranges::equal(stored, sample.shape, std::less_equal());
  if (can_stretch || is_kept_whole(sample, dtype)) return {};
  return invalid("{} cannot stand for {} {}", to_string(type_of(sample.stored)), name_of(dtype),
                 to_string(sample.shape));
}

Result<Tensor> restore_sample(const SampleInput& sample, DType dtype) {
  if (is_kept_whole(sample, dtype)) return sample.stored;
  VKC_ASSIGN(Tensor result, Tensor::zeros(dtype, sample.shape));
  VKC_ASSIGN(const Tensor bytes, resample_bytes(sample.stored, sample.shape));
  std::vector<double> levels(256);
  std::iota(levels.begin(), levels.end(), 0);
  for (double& level : levels) level = sample.low + sample.step * level;
  VKC_ASSIGN(const Tensor table, make_tensor(dtype, {std::ssize(levels)}, levels));
  const size_t width = size_of(dtype);
  std::byte* next = result.mutable_bytes().data();
  for (const std::uint8_t byte : bytes.values<std::uint8_t>()) {
    std::memcpy(next, &table.bytes()[byte * width], width);
    next += width;
  }
  return result;
}

}  // namespace vkc

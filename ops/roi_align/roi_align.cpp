#include "roi_align/roi_align.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

/// The samples of one bin along one axis.
struct BinSamples {
  double count = 0;
  /// A pixel and its weight, twice for each sample that reaches the data.
  std::vector<std::pair<int64_t, double>> taps;
};

/// Boxes are scaled in float32, as the number of samples must not depend on the precision of the back end.
BinSamples samples_of(const RoiAlign& op, double low, double high, int64_t bin, int64_t bins, int64_t size) {
  const auto in_pixels = [&](double edge) {
    return static_cast<float>(edge * static_cast<float>(op.scale)) - (op.half_pixel ? 0.5F : 0);
  };
  const float length = in_pixels(high) - in_pixels(low);
  const double bin_size = (op.half_pixel ? length : std::max(length, 1.0F)) / static_cast<double>(bins);
  if (!std::isfinite(bin_size)) return {};
  BinSamples result = {.count = op.samples > 0 ? static_cast<double>(op.samples) : std::ceil(bin_size)};
  const double spacing = bin_size / result.count;
  const double start = in_pixels(low) + static_cast<double>(bin) * bin_size + spacing / 2;
  const double skipped = op.samples > 0 ? 0 : std::max(std::floor((-1 - start) / spacing), 0.0);
  for (int64_t i = 0; i < op.most_samples(size); ++i) {
    const double sample = skipped + static_cast<double>(i);
    if (!(sample < result.count)) break;
    const double position = start + sample * spacing;
    if (position < -1 || position > static_cast<double>(size)) continue;
    const double held = std::clamp(position, 0.0, static_cast<double>(size - 1));
    const auto pixel = static_cast<int64_t>(held);
    const double fraction = held - std::floor(held);
    result.taps.emplace_back(pixel, 1 - fraction);
    result.taps.emplace_back(std::min(pixel + 1, size - 1), fraction);
  }
  return result;
}

double pool_bin(RoiAlign::Kind kind, const double* plane, int64_t width, const BinSamples& rows,
                const BinSamples& columns) {
  if (rows.taps.empty() || columns.taps.empty()) return 0;
  const double count = rows.count * columns.count;
  const bool some_outside = static_cast<double>(rows.taps.size() * columns.taps.size()) < 4 * count;
  double sum = 0;
  double largest = some_outside ? 0 : -HUGE_VAL;
  for (const auto& [y, y_weight] : rows.taps) {
    for (const auto& [x, x_weight] : columns.taps) {
      const double term = y_weight * x_weight * plane[y * width + x];
      sum += term;
      largest = max_keeping_nan(largest, term);
    }
  }
  return kind == RoiAlign::Kind::max ? largest : sum / count;
}

}  // namespace

Result<Types> RoiAlign::infer(TypeSpan inputs) const {
  constexpr int64_t most_fixed_samples = 1024;
  VKC_TRY(check_input_count(inputs, 3));
  VKC_TRY(check_float(inputs[0]));
  VKC_TRY(check_float(inputs[1]));
  VKC_TRY(check_rank("data", inputs[0], 4));
  VKC_TRY(check_rank("boxes", inputs[1], 2));
  const Dims& data = inputs[0].dims;
  const Dim& boxes = inputs[1].dims[0];
  VKC_TRY(check_shape("boxes", inputs[1], {boxes, 4}));
  VKC_TRY(check_shape("image numbers", inputs[2], {boxes}));
  VKC_TRY(check_integer("image numbers", inputs[2]));
  VKC_TRY(check_range("output size", {height, width}, 1));
  if (samples < 0 || samples > most_fixed_samples) {
    return invalid("expected 0 to {} samples along a bin, found {}", most_fixed_samples, samples);
  }
  if (data[0] * data[2] * data[3] == 0 && is_positive(boxes)) {
    return invalid("data of shape {} has no pixels to sample", to_string(data));
  }
  return Types{{inputs[0].dtype, {boxes, data[1], height, width}}};
}

Result<Tensors> RoiAlign::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Shape& shape = inputs[0].shape();
  const Floats data = to_doubles(inputs[0]);
  const Floats boxes = to_doubles(inputs[1]);
  const Ints images = to_ints(inputs[2]);
  const int64_t bins = height * width;
  Floats result(images.size() * shape[1] * bins);
  for (int64_t box = 0; box < std::ssize(images); ++box) {
    const double* edges = &boxes[4 * box];
    const int64_t image = std::clamp<int64_t>(images[box], 0, shape[0] - 1);
    for (int64_t bin = 0; bin < bins; ++bin) {
      const BinSamples rows = samples_of(*this, edges[1], edges[3], bin / width, height, shape[2]);
      const BinSamples columns = samples_of(*this, edges[0], edges[2], bin % width, width, shape[3]);
      for (int64_t channel = 0; channel < shape[1]; ++channel) {
        const double* plane = &data[(image * shape[1] + channel) * shape[2] * shape[3]];
        result[(box * shape[1] + channel) * bins + bin] = pool_bin(kind, plane, shape[3], rows, columns);
      }
    }
  }
  return one_output(outputs[0], result);
}

}  // namespace vkc::op

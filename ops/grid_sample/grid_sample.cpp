#include "grid_sample/grid_sample.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

struct GridTap {
  int64_t offset;
  double weight;
};

template <class Real>
double pixel_position(GridSample::Units units, Real coordinate, int64_t length) {
  constexpr double farthest = 1 << 30;
  const auto size = static_cast<Real>(length);
  Real position = coordinate;
  if (units == GridSample::Units::edges) position = ((coordinate + 1) * size - 1) / 2;
  if (units == GridSample::Units::centres) position = (coordinate + 1) * (size - 1) / 2;
  return std::isnan(position) ? -farthest : std::clamp<double>(position, -farthest, farthest);
}

/// -1 for a zero.
int64_t padded_index(const GridSample& op, int64_t index, int64_t length) {
  if (op.padding == GridSample::Padding::zeros) return index >= 0 && index < length ? index : -1;
  if (op.padding == GridSample::Padding::border) return std::clamp<int64_t>(index, 0, length - 1);
  const int64_t repeated = op.units == GridSample::Units::centres ? 0 : 1;
  const int64_t period = std::max<int64_t>(2 * (length - 1 + repeated), 1);
  const int64_t phase = (index % period + period) % period;
  return phase < length ? phase : period - repeated - phase;
}

double tap_weight(GridSample::Mode mode, double distance) {
  if (mode == GridSample::Mode::nearest) return 1;
  if (mode == GridSample::Mode::linear) return 1 - distance;
  return keys_cubic(-0.75, distance);
}

/// Adds an axis behind those that `taps` are for.
std::vector<GridTap> with_axis(const GridSample& op, const std::vector<GridTap>& taps, double coordinate,
                               int64_t length) {
  // Which pixel is nearest must not depend on the precision of the back end.
  const double position =
      op.mode == GridSample::Mode::nearest
          ? std::nearbyint(pixel_position(op.units, static_cast<float>(coordinate), length))
          : pixel_position(op.units, coordinate, length);
  const int64_t first = static_cast<int64_t>(std::floor(position)) - (op.taps() - 1) / 2;
  std::vector<GridTap> result;
  for (int64_t index = first; index < first + op.taps(); ++index) {
    const int64_t source = padded_index(op, index, length);
    if (source < 0) continue;
    const double weight = tap_weight(op.mode, std::abs(position - static_cast<double>(index)));
    for (const GridTap& tap : taps) result.push_back({tap.offset * length + source, tap.weight * weight});
  }
  return result;
}

}  // namespace

Result<Types> GridSample::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 2));
  for (const TensorType& input : inputs) VKC_TRY(check_float(input));
  const Dims& data = inputs[0].dims;
  if (data.size() < 3 || data.size() > 5) {
    return invalid("expected data with a batch, channels and 1 to 3 spatial axes, found shape {}",
                   to_string(data));
  }
  VKC_TRY(check_rank("a grid", inputs[1], data.size()));
  Dims grid = inputs[1].dims;
  grid.front() = data[0];
  grid.back() = std::ssize(data) - 2;
  VKC_TRY(check_shape("a grid", inputs[1], grid));
  if (element_count(std::span(data).subspan(2)) == 0) {
    return invalid("data of shape {} has no pixels to sample", to_string(data));
  }
  grid.pop_back();
  grid.insert(grid.begin() + 1, data[1]);
  return Types{{inputs[0].dtype, grid}};
}

Result<Tensors> GridSample::reference(TensorSpan inputs, TypeSpan outputs) const {
  const auto [images, channels, pixels] = split_at(inputs[0].shape(), 1);
  const std::span sizes = std::span(inputs[0].shape()).subspan(2);
  const Floats data = to_doubles(inputs[0]);
  const Floats grid = to_doubles(inputs[1]);
  const int64_t points = std::ssize(grid) / std::ssize(sizes) / images;
  Floats result(images * channels * points);
  for (int64_t point = 0; point < images * points; ++point) {
    std::vector<GridTap> sources = {{0, 1}};
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      sources = with_axis(*this, sources, grid[(point + 1) * sizes.size() - 1 - axis], sizes[axis]);
    }
    for (int64_t channel = 0; channel < channels; ++channel) {
      const int64_t plane = point / points * channels + channel;
      for (const GridTap& tap : sources) {
        result[plane * points + point % points] += tap.weight * data[plane * pixels + tap.offset];
      }
    }
  }
  return one_output(outputs[0], result);
}

}  // namespace vkc::op

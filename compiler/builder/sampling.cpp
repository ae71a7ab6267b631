#include "builder/arguments.h"
#include "grid_sample/grid_sample.h"
#include "resize/resize.h"
#include "roi_align/roi_align.h"

namespace vkc {
namespace {

static_assert(same_numbers(Interpolation::cubic, op::Resize::Mode::cubic) &&
              same_numbers(ResizeCoordinates::tf_crop_and_resize,
                           op::Resize::Coordinates::tf_crop_and_resize) &&
              same_numbers(NearestRounding::ceil, op::Resize::Rounding::ceil));

/// `given` is runs of an entry for each of `axes`, and the result runs of one for every axis. Each run has
/// its fallback for the other axes.
Result<Floats> for_every_axis(std::string_view role, const Floats& given, const Floats& fallbacks,
                              const Axes& axes, int64_t rank) {
  if (!given.empty() && given.size() != fallbacks.size() * axes.size())
    return invalid("expected {} {}, found {}", fallbacks.size() * axes.size(), role, given.size());
  Floats entries;
  for (const double fallback : fallbacks) entries.insert(entries.end(), rank, fallback);
  for (size_t i = 0; i < given.size(); ++i)
    entries[i / axes.size() * rank + axes[i % axes.size()]] = given[i];
  return entries;
}

Result<op::Resize> resize_of(const Value& x, const Axes& axes, const Dims& sizes,
                             const ResizeOptions& options) {
  op::Resize op = {.mode = static_cast<op::Resize::Mode>(options.interpolation),
                   .coordinates = static_cast<op::Resize::Coordinates>(options.coordinates),
                   .rounding = static_cast<op::Resize::Rounding>(options.rounding),
                   .cubic_a = options.cubic_a,
                   .exclude_outside = options.exclude_outside,
                   .antialias = options.antialias,
                   .extrapolation = options.extrapolation};
  VKC_ASSIGN(op.sizes, with_sizes(x, axes, sizes));
  VKC_ASSIGN(const Axes resolved, resolve_axes(axes, x.rank()));
  if (!options.scales.empty()) {
    VKC_ASSIGN(op.scales, for_every_axis("scales", options.scales, {1}, resolved, x.rank()));
  }
  if (options.coordinates == ResizeCoordinates::tf_crop_and_resize) {
    VKC_ASSIGN(op.roi, for_every_axis("roi bounds", options.region, {0, 1}, resolved, x.rank()));
  } else if (!options.region.empty()) {
    return invalid("a region needs the coordinates tf_crop_and_resize");
  }
  return op;
}

}  // namespace

Value resize(const Value& x, const Axes& axes, const Dims& sizes, const ResizeOptions& options) {
  VKC_ASSIGN_OR_REFUSE(x, "resize", const op::Resize op, resize_of(x, axes, sizes, options));
  if (options.interpolation == Interpolation::nearest || is_float(x.dtype())) return apply(op, {x});
  return saturated(round(apply(op, {cast(x, size_of(x.dtype()) <= 2 ? f32 : f64)})), x.dtype());
}

Value affine_grid(const Value& theta, const Dims& sizes, bool align_corners) {
  const NamedCall call(theta, "affine_grid");
  const Value matrices = widened(theta);
  const DType dtype = matrices.dtype();
  const int64_t rank = std::ssize(sizes);
  std::vector<Value> coordinates;
  for (int64_t axis = rank; axis-- > 0;) {
    const Value doubled = arange(Builder::of(theta), sizes[axis], dtype) * 2 + (align_corners ? 0 : 1);
    const Value span = dim_scalar(theta, align_corners ? max(sizes[axis] - 1, 1) : sizes[axis], dtype);
    coordinates.push_back(broadcast_to(aligned_at(doubled / span - 1, axis, rank), sizes));
  }
  coordinates.push_back(filled(theta, sizes, 1, dtype));
  const Value points = reshape(stack(coordinates, -1), {element_count(sizes), rank + 1});
  const Value moved = matmul(points, transpose(matrices, {0, 2, 1}));
  return cast(reshape(moved, joined({{theta.dim(0)}, sizes, {rank}})), theta.dtype());
}

Value grid_sample(const Value& x, const Value& grid, const GridSampleOptions& options) {
  using Op = op::GridSample;
  Op op = {.units = options.align_corners ? Op::Units::centres : Op::Units::edges};
  if (options.interpolation == Interpolation::nearest) op.mode = Op::Mode::nearest;
  if (options.interpolation == Interpolation::cubic) op.mode = Op::Mode::cubic;
  if (options.padding == SamplePadding::border) op.padding = Op::Padding::border;
  if (options.padding == SamplePadding::reflection) op.padding = Op::Padding::reflection;
  return apply(op, {x, grid});
}

Value roi_align(const Value& x, const Value& boxes, const Value& images, int64_t height, int64_t width,
                const RoiAlignOptions& options) {
  return apply(op::RoiAlign{.kind = options.takes_max ? op::RoiAlign::Kind::max : op::RoiAlign::Kind::average,
                            .height = height,
                            .width = width,
                            .samples = options.samples,
                            .scale = options.scale,
                            .half_pixel = options.half_pixel},
               {x, boxes, images});
}

}  // namespace vkc

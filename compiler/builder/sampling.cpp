#include "builder/arguments.h"
#include "grid_sample/grid_sample.h"
#include "roi_align/roi_align.h"

namespace vkc {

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
  return apply(
      op::RoiAlign{.height = height, .width = width, .samples = options.samples, .scale = options.scale},
      {x, boxes, images});
}

}  // namespace vkc

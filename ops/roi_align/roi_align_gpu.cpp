#include "gpu/call.h"
#include "roi_align/roi_align.h"
#include "shaders/roi_align.h"

namespace vkc::op {

Status RoiAlign::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  const View source = contiguous_view_of(plan, call.input(0));
  const View boxes = contiguous_view_of(plan, call.input(1));
  const View images = contiguous_view_of(plan, call.input(2));
  const View result = allocate_view(plan, call.output());
  const Extent extent = Extent::of(source.shape);
  const int64_t rows = most_samples(extent.height);
  const int64_t columns = most_samples(extent.width);

  // A bin may cover the whole image. Where one invocation may not loop that often, later dispatches add
  // further rows of samples.
  const int64_t row_iterations = 2 * (columns + 2);
  plan.need_loop_iterations(row_iterations);
  const int64_t rows_at_once =
      std::clamp<int64_t>(plan.device().max_loop_iterations / row_iterations, 1, rows);
  shaders::RoiAlign launch = {.bindings = {.result = result.resource,
                                           .source = source.resource,
                                           .boxes = boxes.resource,
                                           .images = images.resource},
                              .constants = {.takes_maximum = kind == Kind::max, .half_pixel = half_pixel},
                              .push = {.size = {narrow(extent.width), narrow(extent.height)},
                                       .bins = {narrow(width), narrow(height)},
                                       .most_samples = {narrow(columns), narrow(rows)},
                                       .result_start = narrow(result.start),
                                       .source_start = narrow(source.start),
                                       .boxes_start = narrow(boxes.start),
                                       .images_start = narrow(images.start),
                                       .box_count = narrow(result.shape[0]),
                                       .image_count = narrow(extent.images),
                                       .channels = narrow(extent.channels),
                                       .samples = narrow(samples),
                                       .scale = static_cast<float>(scale),
                                       .rows_at_once = narrow(rows_at_once)}};
  for (int64_t first_row = 0; first_row < rows && plan.status(); first_row += rows_at_once) {
    launch.push.first_row = narrow(first_row);
    plan.dispatch(launch, result.shape[0] * extent.slices() * height * width);
  }
  return {};
}

}  // namespace vkc::op

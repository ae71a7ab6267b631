#include "gpu/call.h"
#include "grid_sample/grid_sample.h"
#include "shaders/grid_sample.h"

namespace vkc::op {

Status GridSample::lower(GpuCall& call) const {
  const View source = contiguous_view_of(call.plan, call.input(0));
  const View grid = contiguous_view_of(call.plan, call.input(1));
  const View result = allocate_view(call.plan, call.output());
  const auto [images, channels, points] = split_at(result.shape, 1);
  shaders::GridSample launch = {
      .bindings = {.result = result.resource, .source = source.resource, .grid = grid.resource},
      .constants = {.rank = narrow(grid.shape.back()),
                    .taps = taps(),
                    .pads_with_zeros = padding == Padding::zeros,
                    .reflects = padding == Padding::reflection,
                    .normalised = units != Units::pixels,
                    .between_centres = units == Units::centres},
      .push = {.result_start = narrow(result.start),
               .source_start = narrow(source.start),
               .grid_start = narrow(grid.start),
               .images = narrow(images),
               .channels = narrow(channels),
               .points = narrow(points)}};
  launch.push.sizes.fill(1);
  std::transform(source.shape.rbegin(), source.shape.rend() - 2, launch.push.sizes.begin(), narrow);
  call.plan.dispatch(launch, images * div_up(channels, 4) * points);
  return {};
}

}  // namespace vkc::op

#include "gpu/call.h"
#include "shaders/to_source.h"
#include "to_source/to_source.h"

namespace vkc::op {

Status ToSource::lower(GpuCall& call) {
  PlanBuilder& plan = call.plan;
  const int64_t width = call.input().shape.back();
  const int64_t rows = element_count(call.input().shape) / width;
  const View source = reshaped_view_of(plan, call.input(), {rows, width});
  const View matrices = contiguous_view_of(plan, call.input(1));
  const View regions = contiguous_view_of(plan, call.input(2));
  const View result = allocate_view(plan, call.output());
  const shaders::ToSource launch = {.bindings = {.result = result.resource,
                                                 .source = source.resource,
                                                 .matrices = matrices.resource,
                                                 .regions = regions.resource},
                                    .push = {.result_start = narrow(result.start),
                                             .source_start = narrow(source.start),
                                             .row_stride = narrow(source.strides[0]),
                                             .number_stride = narrow(source.strides[1]),
                                             .matrices_start = narrow(matrices.start),
                                             .regions_start = narrow(regions.start),
                                             .rows = narrow(rows),
                                             .rows_per_crop = narrow(rows / matrices.shape[0]),
                                             .width = narrow(width)}};
  plan.dispatch(launch, rows);
  return {};
}

}  // namespace vkc::op

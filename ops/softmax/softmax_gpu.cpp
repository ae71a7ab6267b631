#include "gpu/call.h"
#include "gpu/tuning.h"
#include "map/map_gpu.h"
#include "reduce/rows.h"
#include "shaders/softmax.h"
#include "softmax/softmax.h"

namespace vkc::op {
namespace {

/// For rows too long for one team.
GpuTensor softmax_in_passes(PlanBuilder& plan, GpuTensor& input, const AxisSplit& split, bool logarithm) {
  const auto reduced = [&](GpuTensor tensor, Reduce::Kind kind) {
    return tensor_of(f32, reduce_rows(plan, contiguous_view_of(plan, tensor), split, kind, f32));
  };
  const GpuTensor x = tensor_of(f32, reshaped_view_of(plan, input, {split.outer, split.length, split.inner}));
  const GpuTensor shifted = apply_map(plan, {ScalarOp::sub}, {x, reduced(x, Reduce::Kind::max)});
  const GpuTensor powers = apply_map(plan, {ScalarOp::exp}, {shifted});
  const GpuTensor sum = reduced(powers, Reduce::Kind::sum);
  if (!logarithm) return apply_map(plan, {ScalarOp::div}, {powers, sum});
  return apply_map(plan, {ScalarOp::sub}, {shifted, apply_map(plan, {ScalarOp::log}, {sum})});
}

}  // namespace

Status Softmax::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  const View source = contiguous_view_of(plan, call.input());
  const RowPass pass(plan.tuning(), split_at(source.shape, axis));
  if (pass.parts == 1) {
    pass.dispatch(plan, shaders::Softmax{.constants = {.logarithm = logarithm}}, source,
                  allocate_view(plan, call.output()));
  } else {
    GpuTensor result = softmax_in_passes(plan, call.input(), pass.split, logarithm);
    call.output().view = reshaped_view_of(plan, result, source.shape);
  }
  return {};
}

}  // namespace vkc::op

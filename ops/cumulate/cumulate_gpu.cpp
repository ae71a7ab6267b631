#include "cumulate/scan.h"
#include "gpu/call.h"
#include "gpu/tuning.h"
#include "reduce/rows.h"
#include "shaders/cumulate.h"

namespace vkc {
namespace {

/// Rows are cut only as finely as it takes to keep the device busy, since that reads them twice.
int64_t part_length(const Tuning& tuning, const AxisSplit& split) {
  constexpr int64_t shortest = 64;
  constexpr int64_t longest = 1024;
  const int64_t parts = div_up(tuning.busy_invocations, split.outer * split.inner);
  return std::clamp(div_up(split.length, parts), shortest, longest);
}

}  // namespace

View cumulate(PlanBuilder& plan, const View& source, DType dtype, const op::Cumulate& op) {
  const AxisSplit split = split_at(source.shape, op.axis);
  const int64_t part = part_length(plan.tuning(), split);
  const Shape parts = {split.outer, div_up(split.length, part), split.inner};
  const auto kind = op.kind == op::Cumulate::Kind::sum ? op::Reduce::Kind::sum : op::Reduce::Kind::product;
  const auto run_pass = [&](const Shape& shape, const View& carries, bool only_totals) {
    View result = plan.allocate(shape);
    const shaders::Cumulate launch = {
        .bindings = {.result = result.resource, .source = source.resource, .carries = carries.resource},
        .constants = {.only_totals = only_totals, .kind = kind_code(kind), .element = element_kind(dtype)},
        .push = {.result_start = narrow(result.start),
                 .source_start = narrow(source.start),
                 .carries_start = narrow(carries.start),
                 .outer = narrow(split.outer),
                 .elements = narrow(split.length),
                 .inner = narrow(split.inner),
                 .parts = narrow(parts[1]),
                 .part_length = narrow(part),
                 .exclusive = op.exclusive,
                 .reverse = op.reverse}};
    plan.dispatch(launch, element_count(parts));
    return result;
  };
  if (parts[1] == 1) return run_pass(source.shape, source, false);
  const View totals = run_pass(parts, source, true);
  return run_pass(source.shape, cumulate(plan, totals, dtype, {op.kind, 1, true}), false);
}

Status op::Cumulate::lower(GpuCall& call) const {
  const DType dtype = call.input().dtype;
  const View totals = cumulate(call.plan, contiguous_view_of(call.plan, call.input()), dtype, *this);
  call.output().view = wrapped_to(call.plan, totals, dtype);
  return {};
}

}  // namespace vkc

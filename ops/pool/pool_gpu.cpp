#include "gpu/call.h"
#include "gpu/push_window.h"
#include "gpu/tuning.h"
#include "pool/pool.h"
#include "shaders/pool.h"

namespace vkc::op {
namespace {

/// From this many taps it is cheaper to pool the rows and then the columns.
constexpr int64_t separated_taps = 64;

void dispatch_pool(PlanBuilder& plan, const Pool& pool, const Packed& source, const PackedResult& result) {
  const Window& window = pool.window;
  const Extent& out = result.packed.extent;
  const bool rows_overlap = window.dilations[0] == 1 && window.strides[0] < pool.kernel[0];
  const int64_t tile_rows = rows_overlap ? std::min<int64_t>(plan.tuning().pool_rows, out.height) : 1;
  const Ints begin = pool.count_pads ? to_shape(window.pads_begin) : Ints{0, 0};
  const Ints end = pool.count_pads ? to_shape(window.pads_end) : Ints{0, 0};

  shaders::Pool launch = {
      .constants = {.tile_y = narrow(tile_rows), .average = pool.kind == Pool::Kind::average},
      .push = {.source = source.planes(),
               .kernel = xy(pool.kernel),
               .counted_begin = xy(Ints{-begin[0], -begin[1]}),
               .counted_end = xy(Ints{source.extent.height + end[0], source.extent.width + end[1]}),
               .images = narrow(out.images),
               .slices = narrow(out.slices()),
               .row_step = narrow(window.strides[0])}};
  store_window(launch.push, window);
  launch.bindings.source = source.resource;
  result.bind(plan, launch, result.upload_weights(plan));
  plan.need_loop_iterations((pool.kernel[0] + (tile_rows - 1) * window.strides[0]) * (pool.kernel[1] + 2));
  plan.dispatch(launch, out.images * out.slices() * div_up(out.height, tile_rows) * out.width);
}

Pool without_axis(Pool pool, size_t axis) {
  pool.kernel[axis] = pool.window.strides[axis] = pool.window.dilations[axis] = 1;
  pool.window.pads_begin[axis] = pool.window.pads_end[axis] = 0;
  return pool;
}

}  // namespace

Status Pool::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  const Packed source = packed_of(plan, call.input());
  if (element_count(kernel) < separated_taps || kernel[0] == 1 || kernel[1] == 1) {
    dispatch_pool(plan, *this, source, call.packed_result());
    return {};
  }
  Extent extent = source.extent;
  extent.width = call.output().shape[3];
  const Packed rows = plan.allocate(extent);
  dispatch_pool(plan, without_axis(*this, 0), source, {rows});
  dispatch_pool(plan, without_axis(*this, 1), rows, call.packed_result());
  return {};
}

}  // namespace vkc::op

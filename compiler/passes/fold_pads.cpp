#include <cmath>

#include "conv/conv.h"
#include "map/map.h"
#include "pad/pad.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "pool/pool.h"

namespace vkc {
namespace {

bool pads_only_the_plane(const op::Pad& pad) {
  const Dims none = {0, 0};
  return pad.mode == op::Pad::Mode::constant && std::equal(none.begin(), none.end(), pad.before.begin()) &&
         std::equal(none.begin(), none.end(), pad.after.begin());
}

Window widened(Window window, const op::Pad& pad) {
  for (size_t axis = 0; axis < 2; ++axis) {
    window.pads_begin[axis] = window.pads_begin[axis] + pad.before[axis + 2];
    window.pads_end[axis] = window.pads_end[axis] + pad.after[axis + 2];
  }
  return window;
}

/// Whether `value` comes from a ReLU or the like.
bool is_never_negative(const Value& value) {
  const auto map = producer<op::Map>(value);
  return map && map->op.operation == ScalarOp::max &&
         (uniform_value(map->inputs[0]) >= 0 || uniform_value(map->inputs[1]) >= 0);
}

bool every_window_meets_data(const op::Pool& pool, const Dims& data) {
  for (size_t axis = 0; axis < 2; ++axis) {
    const Dim widest_pad = max(pool.window.pads_begin[axis], pool.window.pads_end[axis]);
    if (pool.ceil_mode || pool.window.dilations[axis] != 1 || !provably_less_equal(1, data[axis + 2]) ||
        !provably_less_equal(widest_pad, pool.kernel[axis] - 1)) {
      return false;
    }
  }
  return true;
}

std::optional<Primitive> padded_pool(op::Pool pool, const Producer<op::Pad>& pad, double fill) {
  const bool had_pads = pool.window.pads_begin != Dims{0, 0} || pool.window.pads_end != Dims{0, 0};
  pool.window = widened(pool.window, pad.op);
  if (pool.kind == op::Pool::Kind::average) {
    // The zeros counted in the divisor, so any pads of the pool's own must have counted too.
    if (fill != 0 || (had_pads && !pool.count_pads)) return std::nullopt;
    pool.count_pads = true;
    return pool;
  }
  const Value& data = pad.inputs[0];
  const bool fill_never_wins = fill == -HUGE_VAL || (fill <= 0 && is_never_negative(data) &&
                                                     every_window_meets_data(pool, data.dims()));
  return fill_never_wins ? std::optional<Primitive>(pool) : std::nullopt;
}

Value fold_pad(const Site& site) {
  const auto* conv = site.node.op.as<op::Conv>();
  const auto* pool = site.node.op.as<op::Pool>();
  if (conv == nullptr && pool == nullptr) return {};
  const auto pad = producer<op::Pad>(site.inputs[0]);
  if (!pad || !pads_only_the_plane(pad->op)) return {};
  const std::optional<double> fill = uniform_value(pad->inputs[1]);
  if (!fill) return {};

  std::optional<Primitive> padded;
  if (pool != nullptr) padded = padded_pool(*pool, *pad, *fill);
  if (conv != nullptr && *fill == 0) padded = op::Conv{widened(conv->window, pad->op), conv->groups};
  Values inputs = site.inputs;
  inputs[0] = pad->inputs[0];
  // In ceil mode a last window that starts in the pads is dropped, which may leave none.
  if (!padded || !padded->infer(types_of(inputs))) return {};
  Origins origins = site.node.origins;
  merge_origins(origins, pad->origins);
  return apply_as(std::move(origins), *padded, inputs);
}

}  // namespace

Result<Graph> fold_pads(const Graph& graph) { return rewrite(graph, fold_pad); }

}  // namespace vkc

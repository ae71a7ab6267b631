#include "arg_reduce/arg_reduce.h"
#include "paint_image/paint_image.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "vkc/functions/elementwise.h"

namespace vkc {
namespace {

Value rank_in_painting(const Site& site) {
  using Op = op::PaintImage;
  const auto* rank = site.node.op.as<op::ArgReduce>();
  if (rank == nullptr || rank->kind != op::ArgReduce::Kind::max || rank->axis != 1 || rank->last_of_ties)
    return {};
  auto resize = producer<Op>(site.inputs[0]);
  if (!resize || resize->op.format != Op::Format::words || resize->op.reading != Op::Reading::bilinear ||
      resize->op.thresholds) {
    return {};
  }
  resize->op.reading = Op::Reading::highest;
  return cast(apply_merged(resize->origins, resize->op, resize->inputs), rank->index_type);
}

}  // namespace

Result<Graph> rank_while_resizing(const Graph& graph) { return rewrite(graph, rank_in_painting); }

}  // namespace vkc

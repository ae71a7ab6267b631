#include "passes/passes.h"

#include "core/errors.h"

namespace vkc {
namespace {

struct Pass {
  Result<Graph> (*run)(const Graph&);
  /// A graph that has none of these primitives is spared the copy that the pass would make.
  std::array<std::string_view, 2> needs = {};

  bool may_change(const Graph& graph) const {
    return needs[0].empty() || std::ranges::any_of(graph.nodes(), [&](const Node& node) {
             return std::ranges::count(needs, node.op.name()) > 0;
           });
  }
};

constexpr Pass later_passes[] = {
    {merge_pieces, {"Concat"}},
    {sink_transposes, {"Transpose"}},
    {rank_while_resizing, {"Resize", "PaintImage"}},
    {simplify},
    {merge_duplicates},
    {fold_batch_norms, {"Conv", "ConvTranspose"}},
    {fold_pads, {"Pad"}},
    {hoist_input_transposes, {"Transpose"}},
};

}  // namespace

Result<Graph> optimize(const Graph& graph) {
  VKC_ASSIGN(Graph result, simplify(graph));
  for (const Pass& pass : later_passes) {
    if (!pass.may_change(result)) continue;
    VKC_ASSIGN(result, pass.run(result));
  }
  return result;
}

}  // namespace vkc

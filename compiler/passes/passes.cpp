#include "passes/passes.h"

#include "core/errors.h"

namespace vkc {

Result<Graph> optimize(const Graph& graph) {
  VKC_ASSIGN(Graph result, simplify(graph));
  for (const auto pass : {merge_pieces, sink_transposes, rank_while_resizing, simplify, merge_duplicates,
                          fold_batch_norms, fold_pads, hoist_input_transposes}) {
    VKC_ASSIGN(result, pass(result));
  }
  return result;
}

}  // namespace vkc

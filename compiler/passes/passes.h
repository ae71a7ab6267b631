// The passes that `compile` runs. Each takes time linear in the size of the graph, keeps its inputs and
// outputs as they are, folds constants and drops dead nodes.
#pragma once

#include "ir/graph.h"

namespace vkc {

/// All of the passes below, in an order that lets each uncover work for the next.
Result<Graph> optimize(const Graph& graph);

/// Removes nodes that change nothing, merges chains of Reshapes and of Slices, and lets a Map do its own
/// broadcasting.
Result<Graph> simplify(const Graph& graph);

/// Turns a Concat of arithmetic on the slices of one tensor, which is what indexed assignment makes, into
/// arithmetic on the whole with vectors for constants.
Result<Graph> merge_pieces(const Graph& graph);

/// Computes once what several nodes compute from the same values.
Result<Graph> merge_duplicates(const Graph& graph);

/// Moves per-channel arithmetic that follows a convolution into its weights and bias.
Result<Graph> fold_batch_norms(const Graph& graph);

/// Moves a Pad into the window of the Conv or Pool that reads it, where the result is exactly the same.
Result<Graph> fold_pads(const Graph& graph);

/// Moves Transposes toward the outputs, where they cancel or merge; those left that move only sizes of 1
/// become Reshapes. A model exported from TensorFlow ends up NCHW inside.
Result<Graph> sink_transposes(const Graph& graph);

/// Brings an argmax next to the resize before it, past layout changes and a softmax, so that one kernel can
/// do both and store only classes. A resize to the source image's size takes it on at once.
Result<Graph> rank_while_resizing(const Graph& graph);

/// Moves a Transpose above the Maps between it and a graph input. The GPU reads a transposed input at no
/// cost, and fuses the Maps into that read.
Result<Graph> hoist_input_transposes(const Graph& graph);

}  // namespace vkc

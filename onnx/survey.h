// Imports a graph past its failures, to find all of them at once.
#pragma once

#include "graph_importer.h"
#include "import.h"

namespace vkc::onnx {

/// Adds the failures of the file's main graph to `survey`. `scope` has the inputs that could be declared.
/// The builder's outputs become whatever is left of the graph without the nodes that fail.
void survey_graph(const ModelFile& file, Builder& builder, Scope& scope, Survey& survey);

}  // namespace vkc::onnx

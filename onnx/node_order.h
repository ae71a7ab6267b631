#pragma once

#include "file/model_file.h"

namespace vkc::onnx {

/// How errors and profiles name a node: `"head/resize" (Resize)`, after `prefix` within the quotes.
std::string origin_of(const FileNode& node, const std::string& prefix);
/// Its inputs, and the tensors that its subgraphs take from around it.
Words names_read_by(const FileNode& node);

/// The nodes in an order that can be run, which is the file's if that can. Refuses a cycle.
Result<std::vector<const FileNode*>> sorted_nodes(const FileGraph& graph);

}  // namespace vkc::onnx

// The symbols in dimensions and nodes.
#pragma once

#include "ir/graph.h"

namespace vkc {

/// The dimensions among the attributes of `op`.
Dims dims_in(const Primitive& op);
/// Adds the symbols that a node's attributes name, or those of any node in its bodies.
void add_symbols(const Node& node, Symbols& symbols);
/// The symbol that a Size defines; nothing for other nodes.
std::optional<std::string> defined_symbol(const Node& node);

/// That every size among the attributes will get a number: each of its symbols is an input's, or is defined
/// once by an earlier node.
Status check_sizes(const Graph& graph);

/// `op` with `symbols` replaced in its attributes.
Result<Primitive> substitute(const Primitive& op, const SymbolValues& symbols);

struct Bounds {
  Dim low, high;
};
/// What `dim` stays within while each symbol in `capacities` goes from 0 to its capacity. Other symbols stay.
Bounds bounds_of(const Dim& dim, const SymbolValues& capacities);

}  // namespace vkc

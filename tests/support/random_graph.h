// Seeded random graphs, of the shapes on which passes, layouts and fusion go wrong.
#pragma once

#include "support/example.h"

namespace vkc {

/// Fills `e` with a graph of about `steps` layers, some of whose intermediates are outputs too. Every
/// operation is continuous and keeps values near 1, so that rounding cannot make two right answers differ.
void build_random_graph(Example& e, unsigned seed, int steps);

}  // namespace vkc

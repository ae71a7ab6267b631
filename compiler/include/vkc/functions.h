// Functions on the values of a Builder. They follow NumPy: shapes broadcast, and a negative axis counts
// from the end. Types are never promoted; use cast().
#pragma once

#include "vkc/functions/elementwise.h"
#include "vkc/functions/indexing.h"
#include "vkc/functions/layers.h"
#include "vkc/functions/layout.h"
#include "vkc/functions/reductions.h"
#include "vkc/functions/sampling.h"
#include "vkc/functions/selection.h"

// Functions on the values of a Builder. They follow NumPy: shapes broadcast, and a negative axis counts
// from the end. Types are never promoted; use cast().
#pragma once

#include "vkc/functions/activations.h"
#include "vkc/functions/control_flow.h"
#include "vkc/functions/creation.h"
#include "vkc/functions/elementwise.h"
#include "vkc/functions/indexing.h"
#include "vkc/functions/layers.h"
#include "vkc/functions/layout.h"
#include "vkc/functions/normalization.h"
#include "vkc/functions/quantization.h"
#include "vkc/functions/reductions.h"
#include "vkc/functions/sampling.h"
#include "vkc/functions/selection.h"
#include "vkc/functions/sequences.h"
#include "vkc/functions/signal.h"

#pragma once

#include "gpu/program.h"
#include "map/map.h"

namespace vkc {

/// Computes `result`, in the layout that needs the fewest conversions.
void lower_expression(PlanBuilder& plan, const Expression& expression, GpuTensor& result);

/// One Map, for primitives that are lowered as several steps. The result has the first input's shape.
GpuTensor apply_map(PlanBuilder& plan, const op::Map& map, std::vector<GpuTensor> inputs);

void copy(PlanBuilder& plan, GpuTensor& source, const Packed& result);

}  // namespace vkc

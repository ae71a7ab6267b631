// Sharing the rows of a reduction among teams; see shaders/reduce/team.glsl and rows.glsl.
#pragma once

#include "gpu/plan_builder.h"
#include "reduce/reduce.h"

namespace vkc {

/// As shaders/reduce/combine.glsl numbers them.
int32_t kind_code(op::Reduce::Kind kind);
/// Cuts integers that were combined as 32-bit words to the size of `dtype`; floats stay as they are.
View wrapped_to(PlanBuilder& plan, const View& words, DType dtype);

/// How many invocations share each of `rows` rows of `length`.
int32_t team_size(const Tuning& tuning, int64_t rows, int64_t length, bool contiguous);

/// One pass over [outer, length, inner], which leaves [outer, parts, inner].
struct RowPass {
  AxisSplit split;
  int32_t team;
  int64_t part_length, parts;

  RowPass(const Tuning& tuning, const AxisSplit& rows);
  AxisSplit result() const { return {split.outer, parts, split.inner}; }
  int64_t result_size() const { return split.outer * parts * split.inner; }

  template <class Launch>
  void dispatch(PlanBuilder& plan, Launch launch, const View& source, const View& target) const {
    launch.bindings = {.result = target.resource, .source = source.resource};
    launch.constants.team_size = team;
    launch.constants.team_is_adjacent = split.inner == 1;
    launch.push.rows = {narrow(source.start), narrow(target.start), narrow(split.outer), narrow(split.length),
                        narrow(split.inner),  narrow(parts),        narrow(part_length)};
    plan.dispatch(launch, result_size() * team);
  }
};

/// Reduces the middle axis of a contiguous view to [outer, 1, inner]. A mean is only summed, and a float
/// result is multiplied by `scale`.
View reduce_rows(PlanBuilder& plan, View source, AxisSplit split, op::Reduce::Kind kind, DType dtype,
                 float scale = 1);

}  // namespace vkc

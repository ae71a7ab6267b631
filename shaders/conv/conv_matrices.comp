// Dense convolution on cooperative matrices, as a matrix product whose left side is gathered on the fly. A
// workgroup owns one pixel for each invocation of a subgroup, in TILE_COLUMNS matrices of output channels. Its
// subgroups take turns along the input channels, so that a small layer still fills a large GPU.
//
// The weights hold the biases. `matrices` is [tile][tap][stage][CHUNK][TILE_COLUMNS] of SIDE x SIDE halves.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
// Becomes the KHR extension when it is built; see cooperative.py.
#extension GL_NV_cooperative_matrix : require
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "conv/dense_parameters.glsl"
#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);
layout(binding = 4) readonly buffer matrices_block { uvec4 matrices[]; };

// All three are SIDE. They stand apart so that the two operands of a product have different types.
layout(constant_id = 30) const int MATRIX_ROWS = 16;
layout(constant_id = 31) const int MATRIX_DEPTH = 16;
layout(constant_id = 32) const int MATRIX_COLUMNS = 16;
layout(constant_id = 33) const int PIXELS = 32;  // The size of a subgroup.
layout(constant_id = 34) const int LAST_SLICE_LANES = 4;
layout(constant_id = 35) const int TILE_COLUMNS = 1;
layout(constant_id = 36) const int CHUNK = 1;  // Matrices of input channels in one stage.

#define SIDE MATRIX_ROWS
#define Inputs fcoopmatNV<16, gl_ScopeSubgroup, MATRIX_ROWS, MATRIX_DEPTH>
#define Weights fcoopmatNV<16, gl_ScopeSubgroup, MATRIX_DEPTH, MATRIX_COLUMNS>
#define Sums fcoopmatNV<32, gl_ScopeSubgroup, MATRIX_ROWS, MATRIX_COLUMNS>

const int TILE_ROWS = PIXELS / SIDE;
const int SUBGROUPS = GROUP_SIZE / PIXELS;
const int STAGE_SLICES = CHUNK * SIDE / 4;
// Holds a pixel's inputs of one stage, and later its sums of one matrix. Odd, which spreads rows over banks.
const int ROW = (CHUNK > 2 ? STAGE_SLICES / 2 : SIDE / 4) + 1;
shared uvec4 staged[GROUP_SIZE * ROW];

uvec2 load_halves(const ivec2 at, const int image, const int slice) {
  const int plane = plane_of(p.source, image, min(slice, p.source_slices - 1));
  const vec4 value = LOAD(source, p.source, nearest_inside(p.source, at), plane);
  const int lanes = slice + 1 < p.source_slices ? 4 : slice < p.source_slices ? LAST_SLICE_LANES : 0;
  return to_halves(mix(vec4(0.0), value, lessThan(ivec4(0, 1, 2, 3), ivec4(contains(p.source, at) ? lanes : 0))));
}

void main() {
  uint index = uint(group_index());
  const int tile = take_digit(index, p.slice_blocks);
  const int lane = int(gl_SubgroupInvocationID), subgroup = int(gl_SubgroupID);
  uint pixel = uint(take_digit(index, p.pixel_blocks) * PIXELS + lane);
  const int image = int(index);
  if (image >= p.images) return;
  ivec2 at;
  at.x = take_digit(pixel, p.result.width);
  at.y = int(pixel);
  const ivec2 corner = at * p.stride - p.pad;

  Sums sums[TILE_ROWS * TILE_COLUMNS];
  UNROLLED(i, TILE_ROWS * TILE_COLUMNS) sums[i] = Sums(0.0);
  const int first_row = subgroup * PIXELS * ROW;
  const int stages_per_tap = (p.source_slices + STAGE_SLICES - 1) / STAGE_SLICES;
  const int stages = p.kernel.x * p.kernel.y * stages_per_tap;
  // Every subgroup goes round equally often, since lavapipe takes a subgroup's barrier for the workgroup's.
  for (int first_stage = 0; first_stage < stages; first_stage += SUBGROUPS) {
    const int stage = min(first_stage + subgroup, stages - 1);
    uint tap = uint(stage);
    const int first_slice = take_digit(tap, stages_per_tap) * STAGE_SLICES;
    const int tap_x = take_digit(tap, p.kernel.x);
    const ivec2 from = first_stage + subgroup < stages ? corner + ivec2(tap_x, tap) * p.dilation : ivec2(-1);
    UNROLLED(i, STAGE_SLICES / 2) {
      staged[first_row + lane * ROW + i] =
          uvec4(load_halves(from, image, first_slice + 2 * i), load_halves(from, image, first_slice + 2 * i + 1));
    }
    Weights weights[CHUNK * TILE_COLUMNS];
    UNROLLED(i, CHUNK * TILE_COLUMNS) {
      const int matrix = (tile * stages + stage) * (CHUNK * TILE_COLUMNS) + i;
      coopMatLoadNV(weights[i], matrices, matrix * (SIDE * SIDE / 8), SIDE / 8, false);
    }
    subgroupBarrier();
    UNROLLED(chunk, CHUNK) UNROLLED(row, TILE_ROWS) {
      Inputs inputs;
      coopMatLoadNV(inputs, staged, first_row + row * SIDE * ROW + chunk * (SIDE / 8), ROW, false);
      UNROLLED(column, TILE_COLUMNS) {
        const int i = row * TILE_COLUMNS + column;
        sums[i] = coopMatMulAddNV(inputs, weights[chunk * TILE_COLUMNS + column], sums[i]);
      }
    }
    subgroupBarrier();
  }

  UNROLLED(column, TILE_COLUMNS) {
    UNROLLED(row, TILE_ROWS) coopMatStoreNV(sums[row * TILE_COLUMNS + column], staged, first_row + row * SIDE * ROW, ROW, false);
    barrier();
    for (int vector = subgroup; vector < SIDE / 4; vector += SUBGROUPS) {
      const int slice = (tile * TILE_COLUMNS + column) * (SIDE / 4) + vector;
      if (slice >= p.result_slices || !contains(p.result, at)) continue;
      vec4 sum = weight(p.first_weight + slice);
      UNROLLED(other, SUBGROUPS) sum += uintBitsToFloat(staged[(other * PIXELS + lane) * ROW + vector]);
      finish(image, slice, at, sum);
    }
    barrier();
  }
}

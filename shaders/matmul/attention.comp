// softmax(scale * Q K') V, with the scores never leaving shared memory. A workgroup owns four queries of one
// head, so that their scores for one key are a vector, and each vector of K or V feeds sixteen multiply-adds.
#version 450
#include "common/grid.glsl"
#include "common/floats.glsl"
#include "common/packed.glsl"

// Where the vectors of [image, head, row, vector] lie.
struct Heads {
  int start;
  int image_stride;
  int head_stride;
  int row_stride;
};

layout(push_constant) uniform Push {
  Heads result;
  Heads queries;
  Heads keys;
  Heads values;
  int images;
  int heads;
  int rows;
  float scale;
} p;

layout(constant_id = 32) const int KEYS = 1;
layout(constant_id = 33) const int KEY_VECTORS = 1;
layout(constant_id = 34) const int VALUE_VECTORS = 1;  // At most GROUP_SIZE.

#define PARTIAL vec4
bool summing = false;
vec4 join(const vec4 a, const vec4 b) { return summing ? a + b : max(a, b); }
#ifdef SUBGROUP_ARITHMETIC
#define SUBGROUP_CAN_JOIN true
vec4 join_subgroup(const vec4 own) { return summing ? subgroupAdd(own) : subgroupMax(own); }
#endif
#include "reduce/team.glsl"

DECLARE_PACKED_RESULT(0, result);
DECLARE_PACKED_SOURCE(1, queries);
DECLARE_PACKED_SOURCE(2, keys);
DECLARE_PACKED_SOURCE(3, values);

const Planes VECTORS = Planes(1, 1, 0, 0);
const int KEY_LANES = GROUP_SIZE / VALUE_VECTORS;
shared vec4 scores[KEYS];
ivec2 image_and_head;

int place(const Heads heads, const int row, const int vector) {
  return heads.start + image_and_head.x * heads.image_stride + image_and_head.y * heads.head_stride +
         row * heads.row_stride + vector;
}
#define LOAD_VECTOR(name, row, vector) LOAD(name, VECTORS, ivec2(0), place(p.name, row, vector))
#define FOR_EACH_KEY(key) for (int key = local_index(); key < KEYS; key += GROUP_SIZE)

// Leaves the softmax's numerators in `scores`, and gives its denominators.
vec4 find_scores(const int first_row) {
  vec4 largest = vec4(-INFINITY);
  FOR_EACH_KEY(key) {
    vec4 score = vec4(0.0);
    UNROLLED(vector, KEY_VECTORS) {
      const vec4 k = LOAD_VECTOR(keys, key, vector);
      UNROLLED(row, 4) score[row] += dot(k, LOAD_VECTOR(queries, min(first_row + row, p.rows - 1), vector));
    }
    scores[key] = score * p.scale;
    largest = max(largest, score * p.scale);
  }
  largest = join_team(largest);
  summing = true;
  vec4 total = vec4(0.0);
  FOR_EACH_KEY(key) {
    const vec4 power = safe_exp(scores[key] - largest);
    scores[key] = power;
    total += power;
  }
  return join_team(total);
}

void main() {
  uint index = uint(group_index());
  const int first_row = take_digit(index, (p.rows + 3) / 4) * 4;
  image_and_head.y = take_digit(index, p.heads);
  image_and_head.x = int(index);
  if (index >= uint(p.images)) return;
  const vec4 totals = find_scores(first_row);
  barrier();

  const int vector = local_index() % VALUE_VECTORS, lane = local_index() / VALUE_VECTORS;
  vec4 sums[4] = vec4[](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
  for (int key = lane < KEY_LANES ? lane : KEYS; key < KEYS; key += KEY_LANES) {
    const vec4 value = LOAD_VECTOR(values, key, vector), shares = scores[key];
    UNROLLED(row, 4) sums[row] = fma(value, vec4(shares[row]), sums[row]);
  }
  UNROLLED(row, 4) {
    partials[local_index()] = sums[row];
    barrier();
    if (lane == 0 && first_row + row < p.rows) {
      vec4 sum = vec4(0.0);
      for (int other = 0; other < KEY_LANES; ++other) sum += partials[other * VALUE_VECTORS + vector];
      STORE(result, VECTORS, ivec2(0), place(p.result, first_row + row, vector), sum / totals[row]);
    }
    barrier();
  }
}

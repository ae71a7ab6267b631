// What the kernels that pick along the middle axis of [outer, length, inner] share.

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int indices_start;
  int outer;
  int source_length;
  int result_length;
  int inner;
} p;

layout(constant_id = 30) const bool SIGNED_INDICES = true;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, indices);

// Where the `inner` elements begin that one of the indices picks.
int picked_start(const int outer, const int index) {
  int from = int(indices[p.indices_start + index]);
  if (from < 0) from = SIGNED_INDICES ? from + p.source_length : p.source_length;
  return p.source_start + (outer * p.source_length + clamp(from, 0, p.source_length - 1)) * p.inner;
}

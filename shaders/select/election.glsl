// Finds the best of a workgroup's candidates, one from each invocation, in the order of reduce/ranking.glsl.

shared uint elected_key;
shared uint elected_position;

// All invocations must call it, and all get the answer: no_candidate() if none had one.
uvec2 elect(const uvec2 own) {
  barrier();
  if (local_index() == 0) {
    elected_key = no_candidate().x;
    elected_position = no_candidate().y;
  }
  barrier();
  const bool stands = own != no_candidate();
  if (stands) atomicMax(elected_key, own.x);
  barrier();
  if (stands && own.x == elected_key) atomicMin(elected_position, own.y);
  barrier();
  return uvec2(elected_key, elected_position);
}

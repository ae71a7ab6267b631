// A team of TEAM_SIZE invocations works on one row: each reduces its share in registers, and a tree in
// shared memory joins the shares. A team of one needs no shared memory and no barrier.
//
// The includer defines PARTIAL, a scalar or vector type, and declares `PARTIAL join(PARTIAL, PARTIAL)`.
// If it also defines SUBGROUP_CAN_JOIN and `PARTIAL join_subgroup(PARTIAL)`, a team that is a whole workgroup
// uses those, which assumes nothing of the size of subgroups or of who is in which.

layout(constant_id = 30) const int TEAM_SIZE = 1;
// Whether neighbouring invocations are of one team, which coalesces loads along a contiguous row.
layout(constant_id = 31) const bool TEAM_IS_ADJACENT = true;

const int TEAMS = GROUP_SIZE / TEAM_SIZE;
const int SHARED_PARTIALS = TEAM_SIZE > 1 ? GROUP_SIZE : 1;
shared PARTIAL partials[SHARED_PARTIALS];

int team_member() { return TEAM_IS_ADJACENT ? local_index() % TEAM_SIZE : local_index() / TEAMS; }
int local_team() { return TEAM_IS_ADJACENT ? local_index() / TEAM_SIZE : local_index() % TEAMS; }
uint team_index() { return uint(group_index()) * uint(TEAMS) + uint(local_team()); }

// Every invocation of the workgroup must call this; each gets its team's result.
PARTIAL join_team(const PARTIAL own) {
  if (TEAM_SIZE == 1) return own;
#ifdef SUBGROUP_CAN_JOIN
  if (SUBGROUP_CAN_JOIN && TEAMS == 1) {
    PARTIAL total = join_subgroup(own);
    if (gl_NumSubgroups == 1u) return total;
    if (subgroupElect()) partials[gl_SubgroupID] = total;
    barrier();
    total = partials[0];
    for (uint other = 1u; other < gl_NumSubgroups; ++other) total = join(total, partials[other]);
    barrier();
    return total;
  }
#endif
  const int first = local_team() * TEAM_SIZE, slot = first + team_member();
  partials[slot] = own;
  barrier();
  for (int distance = TEAM_SIZE / 2; distance > 0; distance /= 2) {
    if (team_member() < distance) partials[slot] = join(partials[slot], partials[slot + distance]);
    barrier();
  }
  const PARTIAL total = partials[first];
  barrier();
  return total;
}

#include "plan/memory_planner.h"

#include <map>

#include "core/shapes.h"

namespace vkc {
namespace {

using Role = Resource::Role;

/// A resource with the first and last dispatch that bind it.
struct Lifetime {
  Resource* resource = nullptr;
  size_t first = 0, last = 0;
  Footprint footprint = {};

  bool overlaps(const Lifetime& other) const { return first <= other.last && other.first <= last; }
};

Footprint footprint_of(const Plan& plan, ResourceId id, std::span<const Footprint> known) {
  if (!known.empty() && known[id].bytes > 0) return known[id];
  return {round_up(plan.resources[id].bytes, resource_alignment)};
}

/// In order of first use.
std::vector<Lifetime> scratch_lifetimes(Plan& plan, std::span<const Footprint> footprints) {
  std::vector<Lifetime> lifetimes;
  std::vector<int64_t> position(plan.resources.size(), -1);
  for (size_t step = 0; step < plan.dispatches.size(); ++step) {
    for (const Binding& binding : plan.dispatches[step].bindings) {
      const ResourceId id = binding.resource;
      if (plan.resources[id].role != Role::scratch) continue;
      if (position[id] < 0) {
        position[id] = std::ssize(lifetimes);
        lifetimes.push_back({&plan.resources[id], step, step, footprint_of(plan, id, footprints)});
      }
      lifetimes[position[id]].last = step;
    }
  }
  return lifetimes;
}

/// Only what is both made and finished with inside one iteration may share memory during a loop.
void extend_over_loops(const std::vector<Jump>& jumps, std::vector<Lifetime>& lifetimes) {
  for (size_t segment = 0; segment < jumps.size(); ++segment) {
    const Jump& jump = jumps[segment];
    if (jump.next > segment) continue;
    const Lifetime loop = {nullptr, jumps[jump.next - 1].end, jump.end - 1};
    for (Lifetime& lifetime : lifetimes) {
      if (!lifetime.overlaps(loop) || (lifetime.first >= loop.first && lifetime.last <= loop.last)) continue;
      lifetime.first = std::min(lifetime.first, loop.first);
      lifetime.last = std::max(lifetime.last, loop.last);
    }
  }
}

int64_t peak_bytes(const std::vector<Lifetime>& lifetimes, size_t steps) {
  Ints change(steps + 1);
  for (const Lifetime& lifetime : lifetimes) {
    change[lifetime.first] += lifetime.resource->bytes;
    change[lifetime.last + 1] -= lifetime.resource->bytes;
  }
  int64_t live = 0;
  int64_t peak = 0;
  for (const int64_t bytes : change) peak = std::max(peak, live += bytes);
  return peak;
}

/// Bytes, as ranges that neither overlap nor touch.
class ByteSet {
 public:
  void add(int64_t begin, int64_t end) {
    auto next = begins_.lower_bound(begin);
    for (; next != begins_.end() && next->second <= end; next = begins_.erase(next)) {
      begin = std::min(begin, next->second);
      end = std::max(end, next->first);
    }
    begins_.emplace_hint(next, end, begin);
  }

  /// The end of the first range that has any of these bytes, or `begin` if none has.
  int64_t end_of_overlap(int64_t begin, int64_t end) const {
    const auto next = begins_.upper_bound(begin);
    return next != begins_.end() && next->second < end ? next->first : begin;
  }
  bool overlaps(int64_t begin, int64_t end) const { return end_of_overlap(begin, end) != begin; }

 private:
  std::map<int64_t, int64_t> begins_;  ///< By end.
};

/// What is taken of the arena, and when. Two lifetimes overlap if either holds the other's first step, so
/// two segment trees over the steps answer in logarithmic time, however many tensors are alive at once.
class Occupancy {
 public:
  explicit Occupancy(size_t steps) : steps_(steps), lasting_(2 * steps), starting_(2 * steps) {}

  /// Takes the lowest offset that is free for all of `lifetime`.
  int64_t take(const Lifetime& lifetime) {
    const auto [bytes, alignment] = lifetime.footprint;
    std::vector<const ByteSet*> rivals;
    std::vector<ByteSet*> own;
    for (size_t node = steps_ + lifetime.first; node > 0; node /= 2) {
      rivals.push_back(&lasting_[node]);
      own.push_back(&starting_[node]);
    }
    const auto span = [&](size_t node) {
      rivals.push_back(&starting_[node]);
      own.push_back(&lasting_[node]);
    };
    for (size_t low = steps_ + lifetime.first, high = steps_ + lifetime.last + 1; low < high;
         low /= 2, high /= 2) {
      if (low % 2 == 1) span(low++);
      if (high % 2 == 1) span(--high);
    }
    int64_t offset = 0;
    for (int64_t tried = -1; std::exchange(tried, offset) != offset;) {
      for (const ByteSet* taken : rivals)
        offset = round_up(taken->end_of_overlap(offset, offset + bytes), alignment);
    }
    for (ByteSet* taken : own) taken->add(offset, offset + bytes);
    return offset;
  }

 private:
  size_t steps_;
  std::vector<ByteSet> lasting_;   ///< By node: of the lifetimes that hold all of its steps.
  std::vector<ByteSet> starting_;  ///< Of those that start at any of them.
};

/// Largest first. While that wastes over a twentieth, the tensor that ends highest moves to the front and all
/// are placed again. Gives the arena's size.
int64_t place_in_arena(std::vector<Lifetime> lifetimes, size_t steps, int64_t peak) {
  constexpr int most_rounds = 32;
  std::stable_sort(lifetimes.begin(), lifetimes.end(), [](const Lifetime& a, const Lifetime& b) {
    return a.footprint.bytes > b.footprint.bytes;
  });
  int64_t best = lifetimes.empty() ? 0 : INT64_MAX;
  const int64_t enough = peak + peak / 20 + 16 * resource_alignment;
  for (int round = 0; round < most_rounds && best > enough; ++round) {
    Occupancy occupancy(steps);
    Ints ends;
    for (const Lifetime& next : lifetimes) ends.push_back(occupancy.take(next) + next.footprint.bytes);
    const int64_t highest = std::max_element(ends.begin(), ends.end()) - ends.begin();
    if (ends[highest] < best) {
      best = ends[highest];
      for (size_t i = 0; i < ends.size(); ++i)
        lifetimes[i].resource->place = ends[i] - lifetimes[i].footprint.bytes;
    }
    std::rotate(lifetimes.begin(), lifetimes.begin() + highest, lifetimes.begin() + highest + 1);
  }
  return best;
}

void place_unshared(Plan& plan) {
  for (Resource& resource : plan.resources) {
    if (resource.role == Role::scratch) continue;
    if (resource.image) {
      resource.place = std::ssize(plan.images);
      plan.images.push_back(*resource.image);
      continue;
    }
    int64_t& used = resource.role == Role::constant ? plan.constant_bytes : plan.host_bytes;
    resource.place = used;
    used += round_up(resource.bytes, resource_alignment);
  }
}

struct Access {
  Role role;
  int64_t begin, end;
  bool writes;
};

/// What the dispatches since the last barrier did to the buffer of one role.
struct Unordered {
  ByteSet read, written;
};

void place_barriers(Plan& plan, std::span<const Footprint> footprints) {
  std::map<Role, Unordered> unordered;
  std::vector<bool> is_bound(plan.resources.size());
  for (Dispatch& dispatch : plan.dispatches) {
    std::vector<Access> accesses;
    dispatch.barrier_before = false;
    for (size_t i = 0; i < dispatch.bindings.size(); ++i) {
      const ResourceId id = dispatch.bindings[i].resource;
      const Resource& resource = plan.resources[id];
      if (resource.role == Role::constant) continue;
      const auto [role, begin, end, writes] = accesses.emplace_back(
          Access{resource.role, resource.place, resource.place + footprint_of(plan, id, footprints).bytes,
                 dispatch.kernel->bindings[i].writes});
      // An image takes over its memory with a change of layout, which is a barrier.
      dispatch.barrier_before |= (resource.image && !is_bound[id]) ||
                                 unordered[role].written.overlaps(begin, end) ||
                                 (writes && unordered[role].read.overlaps(begin, end));
      is_bound[id] = true;
    }
    if (dispatch.barrier_before) unordered.clear();
    for (const auto& [role, begin, end, writes] : accesses)
      (writes ? unordered[role].written : unordered[role].read).add(begin, end);
  }
}

}  // namespace

void plan_memory(Plan& plan) {
  place_unshared(plan);
  place_scratch(plan, {});
}

void place_scratch(Plan& plan, std::span<const Footprint> footprints) {
  std::vector<Lifetime> lifetimes = scratch_lifetimes(plan, footprints);
  extend_over_loops(plan.jumps, lifetimes);
  plan.peak_live_bytes = peak_bytes(lifetimes, plan.dispatches.size());
  plan.arena_bytes = place_in_arena(std::move(lifetimes), plan.dispatches.size(), plan.peak_live_bytes);
  place_barriers(plan, footprints);
}

}  // namespace vkc

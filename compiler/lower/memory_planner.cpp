#include "lower/memory_planner.h"

#include "core/shapes.h"

namespace vkc {
namespace {

using Role = Resource::Role;

/// A resource with the first and last dispatch that bind it.
struct Lifetime {
  Resource* resource = nullptr;
  size_t first = 0, last = 0;

  bool overlaps(const Lifetime& other) const { return first <= other.last && other.first <= last; }
  int64_t bytes() const { return round_up(resource->bytes, resource_alignment); }
};

/// In order of first use.
std::vector<Lifetime> scratch_lifetimes(Plan& plan) {
  std::vector<Lifetime> lifetimes;
  std::vector<int64_t> position(plan.resources.size(), -1);
  for (size_t step = 0; step < plan.dispatches.size(); ++step) {
    for (const Binding& binding : plan.dispatches[step].bindings) {
      const ResourceId id = binding.resource;
      if (plan.resources[id].role != Role::scratch) continue;
      if (position[id] < 0) {
        position[id] = std::ssize(lifetimes);
        lifetimes.push_back({&plan.resources[id], step});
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

/// Largest first, each at the lowest offset that is free for its lifetime. Gives the arena's size.
int64_t place_in_arena(std::vector<Lifetime> lifetimes) {
  std::stable_sort(lifetimes.begin(), lifetimes.end(),
                   [](const Lifetime& a, const Lifetime& b) { return a.bytes() > b.bytes(); });
  const auto lower = [](const Lifetime& a, const Lifetime& b) {
    return a.resource->place < b.resource->place;
  };
  std::vector<Lifetime> placed;
  int64_t size = 0;
  for (const Lifetime& next : lifetimes) {
    int64_t offset = 0;
    for (const Lifetime& other : placed) {
      if (other.resource->place >= offset + next.bytes()) break;
      if (other.overlaps(next)) offset = std::max(offset, other.resource->place + other.bytes());
    }
    next.resource->place = offset;
    placed.insert(std::upper_bound(placed.begin(), placed.end(), next, lower), next);
    size = std::max(size, offset + next.bytes());
  }
  return size;
}

int64_t bytes_of(const ImageExtent& extent) {
  return extent.width * extent.height * extent.layers * (extent.halves ? 8 : 16);
}

ImageExtent covering(const ImageExtent& a, const ImageExtent& b) {
  return {std::max(a.width, b.width), std::max(a.height, b.height), std::max(a.layers, b.layers), a.halves};
}

/// Kernels take sizes from push constants, so a tensor may lie in a corner of a larger image. Each takes
/// the free image that must grow least for it, unless a new one is cheaper.
void place_in_image_pool(Plan& plan, const std::vector<Lifetime>& lifetimes) {
  std::vector<size_t> busy_until;
  for (const Lifetime& next : lifetimes) {
    if (!next.resource->image) continue;
    const ImageExtent needed = *next.resource->image;
    size_t best = plan.images.size();
    int64_t least_growth = bytes_of(needed);
    for (size_t i = 0; i < plan.images.size(); ++i) {
      const int64_t growth = bytes_of(covering(plan.images[i], needed)) - bytes_of(plan.images[i]);
      if (busy_until[i] >= next.first || growth >= least_growth || plan.images[i].halves != needed.halves)
        continue;
      best = i;
      least_growth = growth;
    }
    if (best == plan.images.size()) {
      plan.images.push_back(needed);
      busy_until.emplace_back();
    }
    plan.images[best] = covering(plan.images[best], needed);
    plan.image_bytes += least_growth;
    busy_until[best] = next.last;
    next.resource->place = static_cast<int64_t>(best);
  }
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
  const Resource* resource;
  bool writes;

  bool conflicts_with(const Access& other) const {
    const Resource& a = *resource;
    const Resource& b = *other.resource;
    if (!(writes || other.writes) || a.role != b.role || a.image.has_value() != b.image.has_value())
      return false;
    return a.image ? a.place == b.place : a.place < b.place + b.bytes && b.place < a.place + a.bytes;
  }
};

void place_barriers(Plan& plan) {
  std::vector<Access> unordered;
  for (Dispatch& dispatch : plan.dispatches) {
    std::vector<Access> accesses;
    for (size_t i = 0; i < dispatch.bindings.size(); ++i) {
      const Resource& resource = plan.resources[dispatch.bindings[i].resource];
      if (resource.role != Role::constant)
        accesses.push_back({&resource, dispatch.kernel->bindings[i].writes});
    }
    const auto conflict = [](const Access& a, const Access& b) { return a.conflicts_with(b); };
    dispatch.barrier_before = std::find_first_of(accesses.begin(), accesses.end(), unordered.begin(),
                                                 unordered.end(), conflict) != accesses.end();
    if (dispatch.barrier_before) unordered.clear();
    unordered.insert(unordered.end(), accesses.begin(), accesses.end());
  }
}

}  // namespace

void plan_memory(Plan& plan) {
  std::vector<Lifetime> lifetimes = scratch_lifetimes(plan);
  extend_over_loops(plan.jumps, lifetimes);
  plan.peak_live_bytes = peak_bytes(lifetimes, plan.dispatches.size());
  place_in_image_pool(plan, lifetimes);
  std::erase_if(lifetimes, [](const Lifetime& lifetime) { return lifetime.resource->image.has_value(); });
  plan.arena_bytes = place_in_arena(std::move(lifetimes));
  place_unshared(plan);
  place_barriers(plan);
}

}  // namespace vkc

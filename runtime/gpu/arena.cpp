#include "gpu/arena.h"

#include "plan/memory_planner.h"

namespace vkc {

Result<Arena> Arena::create(const GpuContext& context, Plan& plan) {
  Arena arena;
  arena.vulkan_ = &context.vulkan();
  std::vector<ImageExtent> extents;
  arena.first_transitions_.push_back(0);
  for (const Dispatch& dispatch : plan.dispatches) {
    for (const Binding& binding : dispatch.bindings) {
      const Resource& resource = plan.resources[binding.resource];
      if (resource.role != Resource::Role::scratch || !resource.image) continue;
      if (arena.positions_.emplace(binding.resource, extents.size()).second)
        extents.push_back(*resource.image);
    }
    arena.first_transitions_.push_back(static_cast<uint32_t>(extents.size()));
  }
  VKC_ASSIGN(arena.images_, ImageSet::create(context, extents));

  std::vector<Footprint> footprints(plan.resources.size());
  for (const auto& [id, position] : arena.positions_) footprints[id] = arena.images_.footprints[position];
  if (!extents.empty()) place_scratch(plan, footprints);
  Ints offsets(extents.size());
  for (const auto& [id, position] : arena.positions_) offsets[position] = plan.resources[id].place;

  VKC_ASSIGN(arena.buffer_, Buffer::create(context, plan.arena_bytes, Buffer::Access::device_only,
                                           arena.images_.memory_types));
  VKC_TRY(arena.images_.bind(context, std::move(offsets), arena.buffer_.memory_to_share()));
  plan.image_bytes = arena.images_.own_bytes;
  for (const Owned<VkImage>& image : arena.images_.images) {
    arena.transitions_.push_back(
        barrier_of(*image, {by_kernels, by_kernels, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL}));
  }
  return arena;
}

bool Arena::record_handover(VkCommandBuffer commands, size_t dispatch) const {
  const uint32_t first = first_transitions_[dispatch], end = first_transitions_[dispatch + 1];
  if (first == end) return false;
  // An image's own barrier does not cover what was written through the others that share its memory.
  record_barrier(*vulkan_, commands, by_kernels, by_kernels,
                 std::span(transitions_).subspan(first, end - first));
  return true;
}

}  // namespace vkc

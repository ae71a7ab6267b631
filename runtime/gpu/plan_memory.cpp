#include "gpu/plan_memory.h"

#include <set>

#include "core/shapes.h"
#include "gpu/commands.h"

namespace vkc {
namespace {

VkBufferCopy region_of(const Resource& resource) {
  const auto place = static_cast<VkDeviceSize>(resource.place);
  return {place, place, static_cast<VkDeviceSize>(resource.bytes)};
}

std::vector<VkBufferCopy> regions_of(const Plan& plan, const std::vector<HostTensor>& tensors) {
  std::set<ResourceId> ids;
  for (const HostTensor& tensor : tensors) ids.insert(tensor.resource);
  std::vector<VkBufferCopy> regions;
  regions.reserve(ids.size());
  for (const ResourceId id : ids) regions.push_back(region_of(plan.resources[id]));
  return regions;
}

VkBufferImageCopy copy_to_image(VkDeviceSize offset, const ImageExtent& extent) {
  return {.bufferOffset = offset,
          .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
                               .layerCount = static_cast<uint32_t>(extent.layers)},
          .imageExtent = {static_cast<uint32_t>(extent.width), static_cast<uint32_t>(extent.height), 1}};
}

void record_transition(const Vulkan& vulkan, VkCommandBuffer commands, VkImage image, VkImageLayout from,
                       VkImageLayout to) {
  const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                        .dstAccessMask = by_copies.accesses | by_kernels.accesses,
                                        .oldLayout = from,
                                        .newLayout = to,
                                        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                        .image = image,
                                        .subresourceRange = whole_image};
  vulkan.vkCmdPipelineBarrier(commands, by_copies.stages, by_copies.stages | by_kernels.stages, 0, 0, nullptr,
                              0, nullptr, 1, &barrier);
}

}  // namespace

Result<PlanMemory> PlanMemory::create(GpuContext& context, const Plan& plan, bool staged) {
  using enum Buffer::Access;
  PlanMemory memory;
  memory.vulkan_ = &context.vulkan();
  memory.staged_ = staged;
  VKC_ASSIGN(memory.arena_, Buffer::create(context, plan.arena_bytes, device_only));
  VKC_ASSIGN(memory.constants_, Buffer::create(context, plan.constant_bytes, device_only));
  VKC_ASSIGN(memory.host_, Buffer::create(context, plan.host_bytes, staged ? device_only : mapped));
  VKC_ASSIGN(memory.images_, ImageSet::create(context, plan.images));
  if (staged) {
    VKC_ASSIGN(memory.staging_, Buffer::create(context, plan.host_bytes, mapped));
    memory.uploads_ = regions_of(plan, plan.inputs);
    std::vector<HostTensor> results = plan.outputs;
    if (plan.ledger) results.push_back(*plan.ledger);
    memory.downloads_ = regions_of(plan, results);
  }
  VKC_TRY(memory.upload_constants(context, plan));
  return memory;
}

VkBuffer PlanMemory::buffer(const Resource& resource) const {
  if (resource.role == Resource::Role::scratch) return arena_.handle();
  return resource.role == Resource::Role::constant ? constants_.handle() : host_.handle();
}

void PlanMemory::record_upload(VkCommandBuffer commands) const {
  if (!staged_) return;
  record_barrier(*vulkan_, commands, by_kernels, by_copies);
  record_copies(commands, staging_, host_, uploads_);
  record_barrier(*vulkan_, commands, by_copies, by_kernels);
}

void PlanMemory::record_download(VkCommandBuffer commands) const { record_download(commands, downloads_); }

void PlanMemory::record_download(VkCommandBuffer commands, const Resource& resource) const {
  record_download(commands, std::array{region_of(resource)});
}

void PlanMemory::record_download(VkCommandBuffer commands, std::span<const VkBufferCopy> regions) const {
  if (staged_) {
    // An output that is an input was last written by a copy.
    record_barrier(*vulkan_, commands, by_copies, by_copies);
    record_barrier(*vulkan_, commands, by_kernels, by_copies);
    record_copies(commands, host_, staging_, regions);
  }
  record_barrier(*vulkan_, commands, staged_ ? by_copies : by_kernels, by_host);
}

Status PlanMemory::upload_constants(GpuContext& context, const Plan& plan) const {
  // The staging buffer mirrors the constant buffer, with the images' texels after it.
  std::vector<std::pair<const Resource*, int64_t>> offsets;
  int64_t total = plan.constant_bytes;
  for (const Resource& resource : plan.resources) {
    if (resource.role != Resource::Role::constant) continue;
    offsets.emplace_back(&resource, resource.image ? total : resource.place);
    if (resource.image) total += resource.bytes;
  }
  VKC_ASSIGN(const Buffer staging, Buffer::create(context, total, Buffer::Access::mapped));
  for (const auto& [resource, offset] : offsets) {
    std::copy(resource->contents.begin(), resource->contents.end(),
              &staging.words()[offset / sizeof(uint32_t)]);
  }
  VKC_TRY(staging.flush());

  const auto record = [&](VkCommandBuffer commands) {
    for (const Owned<VkImage>& image : images_.images) {
      record_transition(*vulkan_, commands, *image, VK_IMAGE_LAYOUT_UNDEFINED,
                        VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    }
    const VkBufferCopy all = {.size = static_cast<VkDeviceSize>(plan.constant_bytes)};
    if (all.size > 0) record_copies(commands, staging, constants_, {&all, 1});
    for (const auto& [resource, offset] : offsets) {
      if (!resource->image) continue;
      const VkBufferImageCopy region = copy_to_image(offset, *resource->image);
      vulkan_->vkCmdCopyBufferToImage(commands, staging.handle(), *images_.images[resource->place],
                                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    }
    for (const Owned<VkImage>& image : images_.images) {
      record_transition(*vulkan_, commands, *image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                        VK_IMAGE_LAYOUT_GENERAL);
    }
    record_barrier(*vulkan_, commands, by_copies, by_kernels);
  };
  VKC_ASSIGN(const Commands commands, Commands::create(context, record));
  return commands.run_and_wait();
}

void PlanMemory::record_copies(VkCommandBuffer commands, const Buffer& from, const Buffer& to,
                               std::span<const VkBufferCopy> regions) const {
  if (regions.empty()) return;
  vulkan_->vkCmdCopyBuffer(commands, from.handle(), to.handle(), regions.size(), regions.data());
}

}  // namespace vkc

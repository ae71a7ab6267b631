#include "gpu/plan_memory.h"

#include <set>

#include "core/shapes.h"
#include "gpu/commands.h"

namespace vkc {
namespace {

VkBufferImageCopy copy_to_image(VkDeviceSize offset, const ImageExtent& extent) {
  return {.bufferOffset = offset,
          .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
                               .layerCount = static_cast<uint32_t>(extent.layers)},
          .imageExtent = {static_cast<uint32_t>(extent.width), static_cast<uint32_t>(extent.height), 1}};
}

}  // namespace

int64_t port_bytes(const HostTensor& port) {
  return (port.image_words != 0 ? port.image_words : element_count(port.shape)) * word_bytes;
}

BufferRange port_range(const BufferRange& resource, const HostTensor& port) {
  return resource.part(port.first_word * word_bytes, port_bytes(port));
}

std::vector<ResourceId> result_resources(const Plan& plan, const std::function<bool(size_t)>& wanted) {
  std::set<ResourceId> ids;
  for (size_t i = 0; i < plan.outputs.size(); ++i) {
    if (wanted(i)) ids.insert(plan.outputs[i].resource);
  }
  if (plan.ledger) ids.insert(plan.ledger->resource);
  return {ids.begin(), ids.end()};
}

Result<PlanMemory> PlanMemory::create(GpuContext& context, Plan& plan, bool staged) {
  using enum Buffer::Access;
  PlanMemory memory;
  memory.vulkan_ = &context.vulkan();
  memory.staged_ = staged;
  VKC_ASSIGN(memory.arena_, Arena::create(context, plan));
  VKC_ASSIGN(memory.constants_, Buffer::create(context, plan.constant_bytes, device_only));
  VKC_ASSIGN(memory.host_, Buffer::create(context, plan.host_bytes, staged ? device_only : mapped));
  VKC_ASSIGN(memory.images_, ImageSet::create(context, plan.images));
  VKC_TRY(memory.images_.bind(context));
  if (staged) {
    VKC_ASSIGN(memory.staging_, Buffer::create(context, plan.host_bytes, mapped));
  }
  return memory;
}

BufferRange PlanMemory::range(const Resource& resource) const {
  using enum Resource::Role;
  const Buffer& buffer = resource.role == scratch    ? arena_.buffer()
                         : resource.role == constant ? constants_
                                                     : host_;
  return buffer.range().part(resource.place, resource.bytes);
}

BufferRange PlanMemory::range(const Plan& plan, const HostTensor& port) const {
  return port_range(range(plan.resources[port.resource]), port);
}

VkImageView PlanMemory::image_view(const Plan& plan, ResourceId id) const {
  const Resource& resource = plan.resources[id];
  return resource.role == Resource::Role::scratch ? arena_.image_view(id) : *images_.views[resource.place];
}

std::span<uint32_t> PlanMemory::mapped_words(const BufferRange& range) const {
  return mapped().words().subspan(range.offset / word_bytes, range.bytes / word_bytes);
}

void PlanMemory::record_upload(VkCommandBuffer commands, const BufferRange& range) const {
  if (staged_) record_copy(*vulkan_, commands, staging_.range().part(range.offset, range.bytes), range);
}

void PlanMemory::record_download(VkCommandBuffer commands, const Plan& plan,
                                 std::span<const ResourceId> ids) const {
  for (const ResourceId id : ids) {
    const BufferRange from = range(plan.resources[id]);
    if (staged_) record_copy(*vulkan_, commands, from, staging_.range().part(from.offset, from.bytes));
  }
  record_barrier(*vulkan_, commands, by_vkc, by_host);
}

Status PlanMemory::upload_constants(GpuContext& context, const Plan& plan) const {
  // The staging buffer mirrors the constant buffer, with the images' texels after it.
  std::vector<std::pair<const Resource*, int64_t>> offsets;
  int64_t total = plan.constant_bytes;
  for (const Resource& resource : plan.resources) {
    if (resource.role != Resource::Role::constant) continue;
    offsets.emplace_back(&resource, resource.image ? total : resource.place);
    // A copy starts at a whole texel, and the next image's may be larger than this one's.
    if (resource.image) total += round_up(resource.bytes, resource_alignment);
  }
  VKC_ASSIGN(const auto kept, Buffer::create_shared(context, total, Buffer::Access::mapped));
  const Buffer& staging = *kept;
  for (const auto& [resource, offset] : offsets) {
    std::copy(resource->contents.begin(), resource->contents.end(),
              staging.words().begin() + offset / word_bytes);
  }
  VKC_TRY(staging.flush());

  const auto record = [&](VkCommandBuffer commands) {
    for (const Owned<VkImage>& image : images_.images) {
      record_transition(*vulkan_, commands, *image,
                        {by_copies, by_vkc, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL});
    }
    // Fresh memory may hold an earlier plan's results, behind which a kernel that writes nothing would hide.
    for (const Buffer* buffer : {&arena_.buffer(), &host_})
      vulkan_->vkCmdFillBuffer(commands, buffer->handle(), 0, VK_WHOLE_SIZE, 0);
    record_barrier(*vulkan_, commands, by_copies, by_copies);
    record_copy(*vulkan_, commands, staging.range(), constants_.range());
    for (const auto& [resource, offset] : offsets) {
      if (!resource->image) continue;
      const VkBufferImageCopy region = copy_to_image(offset, *resource->image);
      vulkan_->vkCmdCopyBufferToImage(commands, staging.handle(), *images_.images[resource->place],
                                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    }
    for (const Owned<VkImage>& image : images_.images) {
      record_transition(*vulkan_, commands, *image,
                        {by_copies, by_vkc, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL});
    }
    record_barrier(*vulkan_, commands, by_copies, by_anything | by_host);
  };
  return context.queue().run_and_wait(record);
}

}  // namespace vkc

// The buffers and images behind a plan's resources.
#pragma once

#include "gpu/memory.h"

namespace vkc {

class PlanMemory {
 public:
  /// Uploads the constants. With `staged`, the host gets a copy of the inputs and outputs of its own,
  /// which is faster when the device's memory is not the host's.
  static Result<PlanMemory> create(GpuContext& context, const Plan& plan, bool staged);

  VkBuffer buffer(const Resource& resource) const;
  VkImageView image_view(const Resource& resource) const { return *images_.views[resource.place]; }

  /// Where the host finds its resources.
  const Buffer& mapped() const { return staged_ ? staging_ : host_; }
  /// What goes before the first dispatch and after the last.
  void record_upload(VkCommandBuffer commands) const;
  void record_download(VkCommandBuffer commands) const;
  /// What lets the host read one resource between segments.
  void record_download(VkCommandBuffer commands, const Resource& resource) const;

 private:
  Status upload_constants(GpuContext& context, const Plan& plan) const;
  void record_download(VkCommandBuffer commands, std::span<const VkBufferCopy> regions) const;
  void record_copies(VkCommandBuffer commands, const Buffer& from, const Buffer& to,
                     std::span<const VkBufferCopy> regions) const;

  const Vulkan* vulkan_ = nullptr;
  bool staged_ = false;
  Buffer arena_, constants_, host_, staging_;
  ImageSet images_;
  std::vector<VkBufferCopy> uploads_, downloads_;
};

}  // namespace vkc

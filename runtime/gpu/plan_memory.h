// The buffers and images behind a plan's resources.
#pragma once

#include "gpu/arena.h"

namespace vkc {

/// The bytes that an input or output takes on the GPU.
std::int64_t port_bytes(const HostTensor& port);
/// Where it lies, given where its resource does.
BufferRange port_range(const BufferRange& resource, const HostTensor& port);

class PlanMemory {
 public:
  /// With `staged`, the host gets a copy of the inputs and outputs of its own, which is faster when the
  /// device's memory is not the host's. Scratch may get new places; see Arena.
  static Result<PlanMemory> create(GpuContext& context, Plan& plan, bool staged);
  /// Comes before any run. After a failure the GPU may still be writing this memory.
  Status upload_constants(GpuContext& context, const Plan& plan) const;

  /// Where kernels find a resource that is not an image, and a port.
  BufferRange range(const Resource& resource) const;
  BufferRange range(const Plan& plan, const HostTensor& port) const;
  VkImageView image_view(const Plan& plan, ResourceId id) const;
  const Arena& arena() const { return arena_; }

  bool is_staged() const { return staged_; }
  /// Where the host finds its resources.
  const Buffer& mapped() const { return staged_ ? staging_ : host_; }
  std::span<std::uint32_t> mapped_words(const BufferRange& range) const;
  /// Brings what the host wrote to `range`, which is of a port. Records no barrier.
  void record_upload(VkCommandBuffer commands, const BufferRange& range) const;
  /// Lets the host read these resources, once it has invalidated mapped(). Copies must already be able to
  /// read them, as they can after Wiring::record_end.
  void record_download(VkCommandBuffer commands, const Plan& plan, std::span<const ResourceId> ids) const;

 private:
  const Vulkan* vulkan_ = nullptr;
  bool staged_ = false;
  Arena arena_;
  Buffer constants_, host_, staging_;
  ImageSet images_;
};

/// The resources of the outputs for which `wanted` is true, and of the ledger, each once.
std::vector<ResourceId> result_resources(const Plan& plan, const std::function<bool(std::size_t)>& wanted);

}  // namespace vkc

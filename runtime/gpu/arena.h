// The one allocation that a plan's scratch shares by lifetime: ranges of a buffer, and images bound over it.
#pragma once

#include <map>

#include "gpu/memory.h"

namespace vkc {

class Arena {
 public:
  /// Only the driver knows how much memory an image takes, so this places the scratch of a plan that has
  /// images again.
  static Result<Arena> create(const GpuContext& context, Plan& plan);

  const Buffer& buffer() const { return buffer_; }
  VkImageView image_view(ResourceId id) const { return *images_.views[positions_.at(id)]; }

  /// What must come before any workgroup of a dispatch that is the first to bind an image: a barrier against
  /// all earlier kernels, and a layout for the image, whose memory other tensors have had since its last
  /// use. False, with nothing recorded, for other dispatches.
  bool record_handover(VkCommandBuffer commands, std::size_t dispatch) const;

 private:
  const Vulkan* vulkan_ = nullptr;
  Buffer buffer_;
  ImageSet images_;
  std::map<ResourceId, std::size_t> positions_;
  /// For each image, in the order in which dispatches first bind them.
  std::vector<VkImageMemoryBarrier> transitions_;
  std::vector<std::uint32_t> first_transitions_;  ///< By dispatch, with the end of the last.
};

}  // namespace vkc

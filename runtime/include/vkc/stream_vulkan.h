// A scheduler's chunks in the caller's command buffers and submissions. docs/frames.md has the rules.
#pragma once

#include "vkc/stream.h"
#include "vkc/vulkan.h"

#pragma GCC visibility push(default)
namespace vkc {

/// Scheduler::advance, with semaphores and a fence. They are signalled even when there is no work.
Status advance(const Scheduler& scheduler, Pace pace, const VulkanSync& sync);

/// Records the chunk of your frame number `frame` in place of submitting it. `commands` is outside a render
/// pass, and is submitted once, to the device's queue, before the next chunk. vkc learns that it is done
/// from Scheduler::frames_complete, so frame numbers must rise. The compute pipeline, descriptor sets and
/// push constants that were bound are lost.
Status record(const Scheduler& scheduler, Pace pace, VkCommandBuffer commands, std::int64_t frame);

}  // namespace vkc
#pragma GCC visibility pop

// Everything that vkc submits goes through here, in one order. Any thread may call any method.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <vector>

#include "gpu/vulkan_support.h"
#include "vkc/vulkan.h"

namespace vkc {

/// Numbers the submissions from 1. Ticket 0 is always done.
using Ticket = std::uint64_t;

class Queue {
 public:
  /// Submitting waits for the oldest submission when this many are in flight.
  static constexpr std::size_t most_in_flight = 128;

  /// `lock`, if any, is called with true before each use of the VkQueue and with false after it.
  static Result<std::unique_ptr<Queue>> create(const Vulkan& vulkan, VkQueue handle, std::uint32_t family,
                                               std::function<void(bool)> lock);
  /// Waits for all work and calls what is left of the callbacks.
  ~Queue();

  /// Submits what `record` records now, if anything, and then up to three buffers recorded before.
  /// Allocates nothing after the first time. `record` must not call this queue.
  Result<Ticket> submit(Recorder record, std::span<const VkCommandBuffer> recorded = {},
                        const VulkanSync* sync = nullptr);
  Status run_and_wait(Recorder record);

  /// Never blocks. Work on a lost device counts as done, and wait() then says why.
  bool is_done(Ticket ticket);
  Status wait(Ticket ticket);
  Ticket latest() const { return submitted_; }

  /// Destroys `object`, which must not own the device, once all work submitted so far is done.
  void retire(std::shared_ptr<const void> object);
  /// The first poll() after `ticket` is done calls `callback`, which must not own the device.
  void when_done(Ticket ticket, std::function<void()> callback);
  void poll();
  /// The part of poll() that calls no callback.
  void free_retired();

 private:
  struct Slot {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Owned<VkFence> fence;
    Ticket ticket = 0;
    std::shared_mutex fence_use;  ///< Shared by those who watch the fence; held alone to use it anew.
  };

  Queue(const Vulkan& vulkan, VkQueue handle, std::function<void(bool)> lock)
      : vulkan_(vulkan), handle_(handle), lock_(std::move(lock)) {}
  Status create_slots();
  Result<Slot*> free_slot();
  Status hand_over(Slot& slot, std::span<const VkCommandBuffer> commands, const VulkanSync& sync);
  Status finish(const Slot& slot) const;
  void note_done(Ticket ticket);
  template <class Item>
  Item take_done(std::deque<std::pair<Ticket, Item>>& items);

  const Vulkan& vulkan_;
  VkQueue handle_;
  std::function<void(bool)> lock_;

  std::mutex submitting_;
  Owned<VkCommandPool> pool_;
  std::array<Slot, most_in_flight> slots_;
  std::vector<VkPipelineStageFlags> wait_stages_;
  std::array<std::atomic<Slot*>, most_in_flight> slot_by_ticket_ = {};
  std::atomic<Ticket> submitted_ = 0, done_ = 0;
  std::atomic<VkResult> failure_ = VK_SUCCESS;

  std::mutex deferring_;
  std::deque<std::pair<Ticket, std::shared_ptr<const void>>> retired_;
  std::deque<std::pair<Ticket, std::function<void()>>> callbacks_;
};

}  // namespace vkc

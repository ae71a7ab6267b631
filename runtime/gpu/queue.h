// Everything that vkc submits goes through here, in one order. Any thread may call any method, and only
// when_done() throws.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "gpu/vulkan_support.h"
#include "vkc/vulkan.h"

namespace vkc {

/// Numbers the submissions from 1. Ticket 0 is always done.
using Ticket = std::uint64_t;

class Queue {
 public:
  static constexpr std::size_t most_in_flight = 128;

  struct Options {
    /// Called with true before each use of the VkQueue, and with false after it.
    std::function<void(bool)> lock = {};
    std::optional<std::chrono::milliseconds> timeout = {};
  };
  static Result<std::unique_ptr<Queue>> create(const Vulkan& vulkan, VkQueue handle, std::uint32_t family,
                                               Options options);
  /// Drains all work and calls what is left of the callbacks.
  ~Queue();

  /// Submits what `record` records now, if anything, and then up to three buffers recorded before. While
  /// `most_in_flight` submissions are unfinished it first waits, so it allocates only the first time.
  /// `record` must not submit. After a failure nothing was submitted, unless the device is lost.
  Result<Ticket> submit(Recorder record, std::span<const VkCommandBuffer> recorded = {},
                        const VulkanSync* sync = nullptr);
  /// The same, but where that would wait this allocates.
  Result<Ticket> submit_at_once(Recorder record, std::span<const VkCommandBuffer> recorded,
                                const VulkanSync* sync);
  /// After a failure the work may still be in flight.
  Status run_and_wait(Recorder record);

  /// Never blocks. Work on a lost device soon counts as done, and status() then says why.
  bool is_done(Ticket ticket);
  /// Gives up at the timeout.
  Status wait(Ticket ticket);
  /// For destructors: returns only once the work is done or the driver says that it is lost.
  void drain(Ticket ticket);
  Ticket latest() const { return submitted_; }
  /// A failure from the moment that the device is known to be lost.
  Status status() const;

  /// Destroys `object`, which must not own the device, once all work submitted so far is done.
  void retire(std::shared_ptr<const void> object);
  /// An owner of `object` whose last copy retires it, and so must go before the device does.
  template <class T>
  std::shared_ptr<T> retiring(std::shared_ptr<T> object) {
    T* const address = object.get();
    return {address, [this, kept = std::move(object)](T* /*address*/) mutable { retire(std::move(kept)); }};
  }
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
    int waiters = 0;  ///< Threads in vkWaitForFences, for whom the fence must not be reset.
  };

  Queue(const Vulkan& vulkan, VkQueue handle, Options options)
      : vulkan_(vulkan), handle_(handle), options_(std::move(options)), slots_(most_in_flight) {}
  Status equip(Slot& slot) const;
  Result<Slot*> free_slot();
  Status hand_over(Slot& slot, std::span<const VkCommandBuffer> commands, const VulkanSync& sync);
  VkResult call_submit(const VkSubmitInfo* info, VkFence fence) const;
  Slot* slot_of(Ticket ticket);
  VkResult await(Ticket ticket, std::uint64_t nanoseconds);
  bool note(Ticket ticket, VkResult fence_state);
  template <class Item>
  Item take_done(std::deque<std::pair<Ticket, Item>>& items);

  const Vulkan& vulkan_;
  VkQueue handle_;
  Options options_;
  std::atomic<Ticket> submitted_ = 0, done_ = 0;
  std::atomic<bool> is_lost_ = false;

  // No mutex is held over a wait for the GPU.
  std::mutex submitting_;
  Owned<VkCommandPool> pool_;
  std::vector<VkPipelineStageFlags> wait_stages_;

  std::mutex watching_;  ///< Guards the number of slots, their tickets and their waiters.
  std::deque<Slot> slots_;

  std::mutex deferring_;
  std::deque<std::pair<Ticket, std::shared_ptr<const void>>> retired_;
  std::deque<std::pair<Ticket, std::function<void()>>> callbacks_;
};

}  // namespace vkc

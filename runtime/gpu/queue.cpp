#include "gpu/queue.h"

#include <algorithm>
#include <array>
#include <thread>

namespace vkc {
namespace {

template <class Item>
std::uint32_t count_of(std::span<const Item> items) {
  return static_cast<std::uint32_t>(items.size());
}

constexpr std::uint64_t for_ever = UINT64_MAX;

std::uint64_t nanoseconds_of(std::optional<std::chrono::milliseconds> timeout) {
  constexpr std::uint64_t in_a_millisecond = 1'000'000;
  const std::uint64_t count = timeout ? timeout->count() : for_ever;
  return count < for_ever / in_a_millisecond ? count * in_a_millisecond : for_ever;
}

}  // namespace

Result<std::unique_ptr<Queue>> Queue::create(const Vulkan& vulkan, VkQueue handle, std::uint32_t family,
                                             Options options) {
  if (options.timeout && options.timeout->count() < 0)
    return invalid("expected a timeout from 0 ms, or none, found {} ms", options.timeout->count());
  std::unique_ptr<Queue> queue(new Queue(vulkan, handle, std::move(options)));
  VKC_ASSIGN(queue->pool_,
             create_command_pool(vulkan, family, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT));
  return queue;
}

Queue::~Queue() {
  drain(latest());
  poll();
}

Result<Ticket> Queue::submit(Recorder record, std::span<const VkCommandBuffer> recorded,
                             const VulkanSync* sync) {
  if (const Ticket last = latest(); last >= most_in_flight) VKC_TRY(wait(last + 1 - most_in_flight));
  return submit_at_once(record, recorded, sync);
}

Result<Ticket> Queue::submit_at_once(Recorder record, std::span<const VkCommandBuffer> recorded,
                                     const VulkanSync* sync) {
  free_retired();
  return without_exceptions([&]() -> Result<Ticket> {
    const std::lock_guard lock(submitting_);
    VKC_ASSIGN(Slot* const slot, free_slot());
    std::array<VkCommandBuffer, 4> buffers = {slot->commands};
    if (record) {
      VKC_TRY(record_commands(vulkan_, slot->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, record));
    }
    const auto end = std::copy(recorded.begin(), recorded.end(), buffers.begin() + (record ? 1 : 0));
    VKC_TRY(hand_over(*slot, {buffers.begin(), end}, sync != nullptr ? *sync : VulkanSync()));
    return latest();
  });
}

Status Queue::run_and_wait(Recorder record) {
  VKC_ASSIGN(const Ticket ticket, submit(record));
  return wait(ticket);
}

Status Queue::equip(Slot& slot) const {
  if (slot.commands == VK_NULL_HANDLE) {
    VKC_ASSIGN(slot.commands, allocate_commands(vulkan_, *pool_));
  }
  if (*slot.fence == VK_NULL_HANDLE) {
    VKC_ASSIGN(slot.fence, vulkan_.create(vulkan_.vkCreateFence, vulkan_.vkDestroyFence,
                                          {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence"));
  }
  return {};
}

/// The first that is free, so that the driver keeps memory for few command buffers.
Result<Queue::Slot*> Queue::free_slot() {
  // Not before the first submission: drivers that only compile kernels cannot make a fence.
  for (std::size_t i = 0; submitted_ == 0 && i < slots_.size(); ++i) VKC_TRY(equip(slots_[i]));
  while (done_ < submitted_ && is_done(done_ + 1)) continue;
  VKC_TRY(status());

  std::unique_lock lock(watching_);
  const auto found = std::find_if(slots_.begin(), slots_.end(), [&](const Slot& slot) {
    return slot.ticket <= done_ && slot.waiters == 0;
  });
  Slot& slot = found != slots_.end() ? *found : slots_.emplace_back();
  slot.ticket = 0;
  lock.unlock();
  VKC_TRY(equip(slot));
  VKC_TRY(check(vulkan_.vkResetFences(vulkan_.device, 1, slot.fence.address()), "reset a fence"));
  return &slot;
}

Status Queue::hand_over(Slot& slot, std::span<const VkCommandBuffer> commands, const VulkanSync& sync) {
  if (wait_stages_.size() < sync.wait.size())
    wait_stages_.resize(sync.wait.size(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                .waitSemaphoreValueCount = count_of(sync.wait_values),
                                                .pWaitSemaphoreValues = sync.wait_values.data(),
                                                .signalSemaphoreValueCount = count_of(sync.signal_values),
                                                .pSignalSemaphoreValues = sync.signal_values.data()};
  const bool has_values = !sync.wait_values.empty() || !sync.signal_values.empty();
  const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .pNext = has_values ? &values : nullptr,
                             .waitSemaphoreCount = count_of(sync.wait),
                             .pWaitSemaphores = sync.wait.data(),
                             .pWaitDstStageMask = wait_stages_.data(),
                             .commandBufferCount = count_of(commands),
                             .pCommandBuffers = commands.data(),
                             .signalSemaphoreCount = count_of(sync.signal),
                             .pSignalSemaphores = sync.signal.data()};
  const VkResult result = call_submit(&info, *slot.fence);
  // Work that was refused for a lost device is pending all the same, until its fence says otherwise.
  if (result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST) return check(result, "submit work");
  {
    const std::lock_guard lock(watching_);
    slot.ticket = ++submitted_;
  }
  // A submission that fails half way has used the caller's semaphores, which Vulkan too calls a loss.
  if (result != VK_SUCCESS ||
      (sync.fence != VK_NULL_HANDLE && call_submit(nullptr, sync.fence) != VK_SUCCESS)) {
    is_lost_ = true;
    return status();
  }
  return {};
}

VkResult Queue::call_submit(const VkSubmitInfo* info, VkFence fence) const {
  if (options_.lock) options_.lock(true);
  const VkResult result = vulkan_.vkQueueSubmit(handle_, info != nullptr ? 1 : 0, info, fence);
  if (options_.lock) options_.lock(false);
  return result;
}

/// Null if the ticket is done and its slot has been taken for another.
Queue::Slot* Queue::slot_of(Ticket ticket) {
  const auto found =
      std::find_if(slots_.begin(), slots_.end(), [&](const Slot& slot) { return slot.ticket == ticket; });
  return found != slots_.end() ? &*found : nullptr;
}

/// Gives whether the state means that the work is over. A driver that is out of memory has not said so.
bool Queue::note(Ticket ticket, VkResult fence_state) {
  if (fence_state != VK_SUCCESS && fence_state != VK_ERROR_DEVICE_LOST) return false;
  if (fence_state == VK_ERROR_DEVICE_LOST) is_lost_ = true;
  // A fence covers all that was submitted before it, and the fences of that work too.
  Ticket known = done_;
  while (known < ticket && !done_.compare_exchange_weak(known, ticket)) continue;
  return true;
}

bool Queue::is_done(Ticket ticket) {
  if (ticket <= done_) return true;
  const std::lock_guard lock(watching_);
  const Slot* const slot = slot_of(ticket);
  return slot == nullptr || note(ticket, vulkan_.vkGetFenceStatus(vulkan_.device, *slot->fence));
}

VkResult Queue::await(Ticket ticket, std::uint64_t nanoseconds) {
  if (is_done(ticket)) return VK_SUCCESS;
  std::unique_lock lock(watching_);
  Slot* const slot = slot_of(ticket);
  if (slot == nullptr) return VK_SUCCESS;
  ++slot->waiters;
  lock.unlock();
  const VkResult result =
      vulkan_.vkWaitForFences(vulkan_.device, 1, slot->fence.address(), VK_TRUE, nanoseconds);
  lock.lock();
  --slot->waiters;
  note(ticket, result);
  return result;
}

Status Queue::wait(Ticket ticket) {
  return without_exceptions([&]() -> Status {
    VKC_TRY(status());
    const VkResult result = await(ticket, nanoseconds_of(options_.timeout));
    if (result == VK_TIMEOUT && options_.timeout) {
      return failure(StatusCode::timed_out,
                     "the GPU did not finish within {} ms; wait again, or raise the device's timeout",
                     options_.timeout->count());
    }
    VKC_TRY(status());
    return check(result, "wait for its work");
  });
}

void Queue::drain(Ticket ticket) {
  while (!note(ticket, await(ticket, for_ever))) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

Status Queue::status() const {
  if (!is_lost_) return {};
  return without_exceptions([] { return check(VK_ERROR_DEVICE_LOST, "finish its work"); });
}

void Queue::retire(std::shared_ptr<const void> object) {
  if (is_done(latest())) return;
  try {
    const std::lock_guard lock(deferring_);
    retired_.emplace_back(latest(), std::move(object));
  } catch (const std::bad_alloc&) {
    drain(latest());
  }
}

void Queue::when_done(Ticket ticket, std::function<void()> callback) {
  const std::lock_guard lock(deferring_);
  callbacks_.emplace_back(ticket, std::move(callback));
}

template <class Item>
Item Queue::take_done(std::deque<std::pair<Ticket, Item>>& items) {
  const std::lock_guard lock(deferring_);
  if (items.empty() || !is_done(items.front().first)) return {};
  Item item = std::move(items.front().second);
  items.pop_front();
  return item;
}

void Queue::free_retired() {
  while (take_done(retired_) != nullptr) continue;
}

void Queue::poll() {
  while (const std::function<void()> callback = take_done(callbacks_)) callback();
  free_retired();
}

}  // namespace vkc

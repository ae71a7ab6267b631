#include "gpu/queue.h"

#include <algorithm>

namespace vkc {
namespace {

template <class Item>
std::uint32_t count_of(std::span<const Item> items) {
  return static_cast<std::uint32_t>(items.size());
}

}  // namespace

Result<std::unique_ptr<Queue>> Queue::create(const Vulkan& vulkan, VkQueue handle, std::uint32_t family,
                                             std::function<void(bool)> lock) {
  std::unique_ptr<Queue> queue(new Queue(vulkan, handle, std::move(lock)));
  VKC_ASSIGN(queue->pool_,
             create_command_pool(vulkan, family, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT));
  return queue;
}

/// All at the first submission: drivers that only compile kernels cannot make a fence.
Status Queue::create_slots() {
  for (Slot& slot : slots_) {
    if (*slot.fence != VK_NULL_HANDLE) continue;
    VKC_ASSIGN(slot.commands, allocate_commands(vulkan_, *pool_));
    VKC_ASSIGN(slot.fence, vulkan_.create(vulkan_.vkCreateFence, vulkan_.vkDestroyFence,
                                          {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence"));
  }
  return {};
}

Queue::~Queue() {
  // A lost device runs nothing more, so its objects may go too.
  for (const Slot& slot : slots_) std::ignore = finish(slot);
  note_done(submitted_);
  poll();
}

Result<Ticket> Queue::submit(Recorder record, std::span<const VkCommandBuffer> recorded,
                             const VulkanSync* sync) {
  const VulkanSync none;
  if (sync == nullptr) sync = &none;
  free_retired();

  const std::lock_guard lock(submitting_);
  if (submitted_ == 0) VKC_TRY(create_slots());
  VKC_ASSIGN(Slot* const slot, free_slot());
  std::array<VkCommandBuffer, 4> buffers = {slot->commands};
  if (record) {
    VKC_TRY(record_commands(vulkan_, slot->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, record));
  }
  const auto end = std::copy(recorded.begin(), recorded.end(), buffers.begin() + (record ? 1 : 0));
  if (lock_) lock_(true);
  const Status handed_over = hand_over(*slot, {buffers.begin(), end}, *sync);
  if (lock_) lock_(false);
  VKC_TRY(handed_over);
  return slot->ticket;
}

Status Queue::run_and_wait(Recorder record) {
  VKC_ASSIGN(const Ticket ticket, submit(record));
  return wait(ticket);
}

/// The first that is free, so that the driver keeps memory for few command buffers.
Result<Queue::Slot*> Queue::free_slot() {
  while (done_ < submitted_ && is_done(done_ + 1)) continue;
  if (submitted_ - done_ == most_in_flight) VKC_TRY(wait(done_ + 1));
  VKC_TRY(check(failure_, "submit work"));
  Slot& slot = *std::find_if(slots_.begin(), slots_.end(), [&](const Slot& s) { return s.ticket <= done_; });
  const std::lock_guard lock(slot.fence_use);
  slot.ticket = 0;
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
  VKC_TRY(check(vulkan_.vkQueueSubmit(handle_, 1, &info, *slot.fence), "submit work"));
  {
    const std::lock_guard lock(slot.fence_use);
    slot.ticket = submitted_ + 1;
  }
  slot_by_ticket_[slot.ticket % most_in_flight] = &slot;
  submitted_ = slot.ticket;
  if (sync.fence == VK_NULL_HANDLE) return {};
  return check(vulkan_.vkQueueSubmit(handle_, 0, nullptr, sync.fence), "submit work");
}

bool Queue::is_done(Ticket ticket) {
  if (ticket <= done_) return true;
  Slot& slot = *slot_by_ticket_[ticket % most_in_flight];
  const std::shared_lock lock(slot.fence_use);
  // A slot is taken for another ticket only once its own is done.
  if (slot.ticket != ticket) return true;
  const VkResult result = vulkan_.vkGetFenceStatus(vulkan_.device, *slot.fence);
  if (result == VK_NOT_READY) return false;
  if (result != VK_SUCCESS) failure_ = result;
  note_done(ticket);
  return true;
}

Status Queue::wait(Ticket ticket) {
  if (ticket > done_) {
    Slot& slot = *slot_by_ticket_[ticket % most_in_flight];
    const std::shared_lock lock(slot.fence_use);
    if (slot.ticket == ticket) VKC_TRY(finish(slot));
    note_done(ticket);
  }
  return check(failure_, "finish its work");
}

Status Queue::finish(const Slot& slot) const {
  if (slot.ticket == 0 || vulkan_.vkGetFenceStatus(vulkan_.device, *slot.fence) == VK_SUCCESS) return {};
  return check(vulkan_.vkWaitForFences(vulkan_.device, 1, slot.fence.address(), VK_TRUE, UINT64_MAX),
               "finish its work");
}

/// A fence covers all that was submitted before it, and the fences of that work too.
void Queue::note_done(Ticket ticket) {
  Ticket known = done_;
  while (known < ticket && !done_.compare_exchange_weak(known, ticket)) continue;
}

void Queue::retire(std::shared_ptr<const void> object) {
  if (is_done(latest())) return;
  const std::lock_guard lock(deferring_);
  retired_.emplace_back(latest(), std::move(object));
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

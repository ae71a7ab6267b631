#include "gpu/timestamps.h"

#include <cstring>

namespace vkc {
namespace {

using Ticks = std::uint64_t;

Ticks valid_bits(const Adapter& adapter) { return ~Ticks{0} >> (64 - adapter.timestamp_bits); }

double ticks_to_ms(const Adapter& adapter, Ticks ticks) {
  return static_cast<double>(ticks & valid_bits(adapter)) * adapter.nanoseconds_per_tick / 1e6;
}

}  // namespace

double Timestamps::interval_ms(const Adapter& adapter, Ticks from, Ticks to) {
  const Ticks ticks = (to - from) & valid_bits(adapter);
  return ticks > valid_bits(adapter) / 2 ? 0 : ticks_to_ms(adapter, ticks);
}

Result<Timestamps> Timestamps::create(const GpuContext& context, uint32_t capacity) {
  const Vulkan& vulkan = context.vulkan();
  Timestamps self;
  self.context_ = &context;
  VKC_ASSIGN(self.queries_, vulkan.create(vulkan.vkCreateQueryPool, vulkan.vkDestroyQueryPool,
                                          {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = capacity + 1},
                                          "create timestamps"));
  VKC_ASSIGN(self.ticks_, Buffer::create(context, (capacity + 1) * sizeof(Ticks), Buffer::Access::mapped));
  return self;
}

void Timestamps::record_start(VkCommandBuffer commands, size_t count) {
  count_ = static_cast<uint32_t>(count + 1);
  written_ = 0;
  context_->vulkan().vkCmdResetQueryPool(commands, *queries_, 0, count_);
  record_lap(commands);
  // A timestamp waits for earlier work, but holds nothing back. What ran beside that work would seem free.
  record_barrier(context_->vulkan(), commands, by_anything, by_vkc);
}

void Timestamps::record_lap(VkCommandBuffer commands) {
  const Vulkan& vulkan = context_->vulkan();
  vulkan.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *queries_, written_++);
  if (written_ < count_) return;
  vulkan.vkCmdCopyQueryPoolResults(commands, *queries_, 0, count_, ticks_.handle(), 0, sizeof(Ticks),
                                   VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  record_barrier(vulkan, commands, by_copies, by_copies | by_host);
}

Result<double> Timestamps::read_ms(std::vector<double>& intervals) const {
  VKC_TRY(ticks_.invalidate());
  const Adapter& adapter = context_->adapter();
  const auto tick = [&](size_t i) {
    Ticks value = 0;
    std::memcpy(&value, std::as_bytes(ticks_.words()).data() + i * sizeof(Ticks), sizeof(Ticks));
    return value;
  };
  intervals.clear();
  for (size_t i = 1; i < count_; ++i) intervals.push_back(interval_ms(adapter, tick(i - 1), tick(i)));
  return ticks_to_ms(adapter, tick(0));
}

}  // namespace vkc

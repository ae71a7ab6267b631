// A series of GPU timestamps: of a chunk, or of a profile.
#pragma once

#include "gpu/memory.h"

namespace vkc {

/// They come through a buffer, because on some drivers vkGetQueryPoolResults waits for an idle device.
class Timestamps {
 public:
  /// The counter may wrap. One that steps back, as when the GPU powers down, gives 0 and not an age.
  static double interval_ms(const Adapter& adapter, std::uint64_t from, std::uint64_t to);
  static Result<Timestamps> create(const GpuContext& context, std::uint32_t capacity);

  /// Starts a series of `count` intervals, and `record_lap` ends each.
  void record_start(VkCommandBuffer commands, std::size_t count);
  void record_lap(VkCommandBuffer commands);

  /// Once the commands are done: fills in the intervals, and gives the start on the GPU's clock.
  Result<double> read_ms(std::vector<double>& intervals) const;

 private:
  const GpuContext* context_ = nullptr;
  Owned<VkQueryPool> queries_;
  Buffer ticks_;
  std::uint32_t count_ = 0, written_ = 0;
};

}  // namespace vkc

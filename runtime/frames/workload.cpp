#include "frames/workload.h"

#include <set>
#include <thread>

#include "core/shapes.h"
#include "gpu/adapter.h"
#include "gpu/wiring.h"

namespace vkc {
namespace {

/// Rough, and on the slow side: a guess that is too high costs frames, and one too low drops them.
struct Throughput {
  double launch_ms, gflops, gbytes_per_second;
  std::int64_t groups_to_fill;
};

Throughput throughput_of(VkPhysicalDeviceType type) {
  const std::int64_t cores = std::max(1U, std::thread::hardware_concurrency());
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return {0.05, 5, 1, cores};
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? Throughput{0.004, 2000, 150, 256}
                                                      : Throughput{0.02, 50, 8, 32};
}

std::int64_t part_count(const Dispatch& dispatch) {
  constexpr std::int64_t most_parts = 256;
  return std::min(group_count(dispatch), most_parts);
}

}  // namespace

std::int64_t bound_bytes(const Dispatch& dispatch) {
  std::int64_t bytes = 0;
  for (const Binding& binding : std::set(dispatch.bindings.begin(), dispatch.bindings.end()))
    bytes += binding.bytes;
  return bytes;
}

CostModel guess_costs(const Plan& plan, const Adapter& adapter) {
  const Throughput throughput = throughput_of(adapter.type);
  std::vector<Workload> workloads;
  for (const Dispatch& dispatch : plan.dispatches) {
    const double arithmetic_ns = static_cast<double>(dispatch.flops) / throughput.gflops;
    const double memory_ns = static_cast<double>(bound_bytes(dispatch)) / throughput.gbytes_per_second;
    const std::int64_t parts = part_count(dispatch);
    const std::int64_t grain = div_up(throughput.groups_to_fill * parts, group_count(dispatch));
    workloads.push_back(
        {throughput.launch_ms + std::max(arithmetic_ns, memory_ns) / 1e6, parts, std::min(grain, parts)});
  }
  return CostModel(workloads);
}

std::int64_t first_group(const Dispatch& dispatch, std::int64_t part) {
  return group_count(dispatch) * part / part_count(dispatch);
}

}  // namespace vkc

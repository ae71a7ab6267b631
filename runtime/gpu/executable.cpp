#include "gpu/executable.h"

#include "core/shapes.h"
#include "gpu/floor.h"

namespace vkc {

Result<std::unique_ptr<Executable>> Executable::create(std::shared_ptr<GpuContext> context, Plan plan,
                                                       std::optional<bool> staged) {
  std::unique_ptr<Executable> self(new Executable(std::move(context), std::move(plan)));
  GpuContext& gpu = self->context();
  if (gpu.adapter().is_floor) VKC_TRY(check_within_floor(self->plan_));
  // The app may have just destroyed a session to make room for this one.
  gpu.queue().free_retired();
  gpu.pipelines().foreign_kernels().adopt(self->plan_.dispatches);
  VKC_ASSIGN(self->objects_->memory, PlanMemory::create(gpu, self->plan_, staged.value_or(gpu.is_staged())));
  VKC_TRY(self->memory().upload_constants(gpu, self->plan_));
  for (Resource& resource : self->plan_.resources) resource.contents = std::vector<uint32_t>();
  for (const Result<Pipeline>& pipeline : gpu.pipelines().get(self->plan_.dispatches)) {
    VKC_TRY(pipeline.status());
    self->objects_->pipelines.push_back(*pipeline);
  }
  VKC_ASSIGN(self->objects_->wiring, Wiring::create(*self, {}));
  return self;
}

Executable::~Executable() { context_->queue().retire(std::move(objects_)); }

std::span<uint32_t> Executable::words(const Resource& resource) const {
  return memory().mapped_words(memory().range(resource));
}

std::span<uint32_t> Executable::words(const HostTensor& tensor) const {
  return memory().mapped_words(memory().range(plan_, tensor));
}

Executable::Segment Executable::segment(size_t number) const {
  const std::vector<Jump>& jumps = plan_.jumps;
  const size_t first = number == 0 ? 0 : jumps[number - 1].end;
  if (number == jumps.size()) return {first, plan_.dispatches.size(), true, false};
  return {first, jumps[number].end, false, jumps[number].condition.has_value()};
}

void Executable::record_condition(VkCommandBuffer commands, size_t segment) const {
  const std::optional<HostTensor>& condition = plan_.jumps[segment].condition;
  if (!condition) return;
  record_barrier(context_->vulkan(), commands, by_vkc, by_copies);
  memory().record_download(commands, plan_, {&condition->resource, 1});
}

Result<size_t> Executable::next_segment(size_t segment) const {
  const Jump& jump = plan_.jumps[segment];
  if (!jump.condition) return jump.next;
  VKC_TRY(memory().mapped().invalidate());
  return words(*jump.condition)[0] == 0 ? jump.otherwise : jump.next;
}

Status Executable::run() const {
  VKC_TRY(memory().mapped().flush());
  const std::vector<ResourceId> results = result_resources(plan_, [](size_t) { return true; });
  for (size_t number = 0;;) {
    const bool is_last = segment(number).is_last;
    VKC_TRY(context_->queue().run_and_wait([&](VkCommandBuffer commands) {
      for (size_t i = 0; number == 0 && i < plan_.inputs.size(); ++i)
        memory().record_upload(commands, memory().range(plan_, plan_.inputs[i]));
      own_wiring().record_segment(commands, number);
      if (is_last) memory().record_download(commands, plan_, results);
    }));
    if (is_last) return memory().mapped().invalidate();
    VKC_ASSIGN(number, next_segment(number));
  }
}

Result<std::vector<double>> Executable::profile(const Wiring& wiring) const {
  const Vulkan& vulkan = context_->vulkan();
  const Adapter& adapter = context_->adapter();
  if (adapter.timestamp_bits == 0)
    return unsupported("{} has no timestamps to profile with", adapter.info.name);
  const auto count = static_cast<uint32_t>(plan_.dispatches.size() + 1);
  VKC_ASSIGN(Owned<VkQueryPool> created, vulkan.create(vulkan.vkCreateQueryPool, vulkan.vkDestroyQueryPool,
                                                       {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                        .queryCount = count},
                                                       "create timestamps"));
  const auto kept = context_->queue().retiring(std::make_shared<Owned<VkQueryPool>>(std::move(created)));
  const Owned<VkQueryPool>& queries = *kept;
  const auto record_timed_run = [&](VkCommandBuffer commands) {
    vulkan.vkCmdResetQueryPool(commands, *queries, 0, count);
    for (uint32_t i = 0; i < count; ++i) {
      if (i > 0) wiring.record(commands, i - 1, i);
      vulkan.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *queries, i);
    }
  };
  VKC_TRY(context_->queue().run_and_wait(record_timed_run));

  std::vector<std::uint64_t> ticks(count);
  VKC_TRY(check(vulkan.vkGetQueryPoolResults(vulkan.device, *queries, 0, count, std::span(ticks).size_bytes(),
                                             ticks.data(), sizeof(ticks[0]),
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "read timestamps"));
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - adapter.timestamp_bits);
  std::vector<double> milliseconds;
  for (uint32_t i = 1; i < count; ++i) {
    milliseconds.push_back(static_cast<double>((ticks[i] - ticks[i - 1]) & mask) *
                           adapter.nanoseconds_per_tick / 1e6);
  }
  return milliseconds;
}

}  // namespace vkc

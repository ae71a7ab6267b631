#include "gpu/executable.h"

#include "core/shapes.h"
#include "gpu/floor.h"
#include "gpu/timestamps.h"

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

Result<size_t> Executable::next_segment(size_t segment, Repeats& repeats) const {
  const Jump& jump = plan_.jumps[segment];
  if (!jump.condition) return jump.next;
  VKC_TRY(memory().mapped().invalidate());
  const bool holds = words(*jump.condition)[0] != 0 && (jump.next > segment || repeats.allow_another());
  return holds ? jump.next : jump.otherwise;
}

Status Executable::run() const {
  VKC_TRY(memory().mapped().flush());
  const std::vector<ResourceId> results = result_resources(plan_, [](size_t) { return true; });
  Repeats repeats;
  for (size_t number = 0;;) {
    const bool is_last = segment(number).is_last;
    VKC_TRY(context_->queue().run_and_wait([&](VkCommandBuffer commands) {
      for (size_t i = 0; number == 0 && i < plan_.inputs.size(); ++i)
        memory().record_upload(commands, memory().range(plan_, plan_.inputs[i]));
      own_wiring().record_segment(commands, number);
      if (is_last) memory().record_download(commands, plan_, results);
    }));
    if (is_last) break;
    VKC_ASSIGN(number, next_segment(number, repeats));
  }
  VKC_TRY(repeats.status());
  return memory().mapped().invalidate();
}

Result<std::vector<double>> Executable::profile(const Wiring& wiring) const {
  const Adapter& adapter = context_->adapter();
  if (adapter.timestamp_bits == 0)
    return unsupported("{} has no timestamps to profile with", adapter.info.name);
  const size_t count = plan_.dispatches.size();
  VKC_ASSIGN(Timestamps created, Timestamps::create(*context_, static_cast<uint32_t>(count)));
  const auto timestamps = context_->queue().retiring(std::make_shared<Timestamps>(std::move(created)));
  VKC_TRY(context_->queue().run_and_wait([&](VkCommandBuffer commands) {
    timestamps->record_start(commands, count);
    for (size_t i = 0; i < count; ++i) {
      wiring.record(commands, i, i + 1);
      timestamps->record_lap(commands);
    }
  }));
  std::vector<double> milliseconds;
  VKC_TRY(timestamps->read_ms(milliseconds));
  return milliseconds;
}

}  // namespace vkc

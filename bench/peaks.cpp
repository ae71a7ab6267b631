// A worker for the driver's limits: --copy BYTES, or else multiply-adds in --precision. Several forms of the
// kernel each do the same work, which is the fact "work" in bytes or FLOP, and a run's time is the best
// one's.
#include <cstring>

#include "core/shapes.h"
#include "gpu/executable.h"
#include "peak_copy.h"
#include "peak_multiply_add.h"
#include "support.h"

namespace vkc::bench {
namespace {

constexpr std::int64_t vector_bytes = 16;
constexpr std::int64_t groups_per_row = 4096;  // As in common/grid.glsl.
constexpr std::size_t forms_constant = 1;

Binding add_buffer(Plan& plan, std::int64_t bytes) {
  plan.resources.push_back({.bytes = bytes, .place = plan.arena_bytes});
  plan.arena_bytes += div_up(bytes, resource_alignment) * resource_alignment;
  return {.resource = static_cast<ResourceId>(plan.resources.size() - 1), .bytes = bytes};
}

template <class Launch>
void add_dispatch(Plan& plan, const Launch& launch, const Kernel& kernel, std::vector<Binding> bindings,
                  int group_size, std::int64_t invocations) {
  const std::int64_t groups = div_up(invocations, group_size);
  Dispatch& dispatch = plan.dispatches.emplace_back();
  dispatch.kernel = &kernel;
  dispatch.specialization = launch.constants.words();
  dispatch.specialization[0] = group_size;
  dispatch.specialization[forms_constant] = static_cast<std::uint32_t>(bindings[0].storage);
  dispatch.push_constants.resize(sizeof launch.push / sizeof(std::uint32_t));
  std::memcpy(dispatch.push_constants.data(), &launch.push, sizeof launch.push);
  dispatch.bindings = std::move(bindings);
  dispatch.groups = {static_cast<std::uint32_t>(std::min(groups, groups_per_row)),
                     static_cast<std::uint32_t>(div_up(groups, groups_per_row))};
  dispatch.barrier_before = true;
}

Plan copies(const DeviceTraits& device, std::int64_t bytes) {
  const std::int64_t count = bytes / vector_bytes;
  Plan plan;
  Binding from = add_buffer(plan, count * vector_bytes);
  Binding to = add_buffer(plan, count * vector_bytes);
  for (const Storage storage : {Storage::buffer, Storage::texel_buffer}) {
    if (storage == Storage::texel_buffer && count > device.max_texels) continue;
    for (const int per_invocation : {1, 4, 16}) {
      shaders::PeakCopy launch;
      launch.constants.per_invocation = per_invocation;
      launch.push.count = static_cast<std::int32_t>(count);
      Binding source = from;
      source.storage = storage;
      add_dispatch(plan, launch, shaders::PeakCopy::variants()[0], {source, to}, 128,
                   div_up(count, per_invocation));
      // Memory that was never written may be one page of zeros, which would stay in the cache.
      std::swap(from, to);
    }
  }
  tell("work", 2 * count * vector_bytes);
  return plan;
}

Plan multiply_adds(const Adapter& adapter, bool halves) {
  using Launch = shaders::PeakMultiplyAdd;
  const std::int64_t invocations = adapter.info.kind == "software" ? 1 << 13 : 1 << 20;
  constexpr int vectors_per_invocation = 6144;
  Plan plan;
  const Binding sums = add_buffer(plan, invocations * vector_bytes);
  const std::span<const Kernel> variants = Launch::variants();  // The second computes in halves.
  for (const Kernel& kernel : halves&& adapter.traits.fp16_arithmetic ? variants : variants.first(1)) {
    for (const int chains : {2, 3, 6}) {
      Launch launch;
      launch.constants.chains = chains;
      launch.push = {.rounds = vectors_per_invocation / chains / launch.constants.steps,
                     .factor = 0.999F,
                     .addend = 0.01F};
      add_dispatch(plan, launch, kernel, {sums}, 128, invocations);
    }
  }
  tell("work", invocations * vectors_per_invocation * 4 * 2);
  return plan;
}

}  // namespace
}  // namespace vkc::bench

int main(int argc, char** argv) {
  using namespace vkc;
  using namespace vkc::bench;
  const Arguments arguments(argc, argv);
  const Device device = must(Device::create());
  const std::shared_ptr<GpuContext>& context = GpuContext::of(device);
  const std::int64_t bytes = std::strtoll(arguments["--copy"].c_str(), nullptr, 10);
  Plan plan = bytes > 0 ? copies(context->adapter().traits, bytes)
                        : multiply_adds(context->adapter(), arguments["--precision"] == "fp16");
  const std::unique_ptr<Executable> executable = must(Executable::create(context, std::move(plan)));
  must(executable->profile());
  answer_requests([&](bool /*on_gpu*/) { return std::ranges::min(must(executable->profile())); });
}

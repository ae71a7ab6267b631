// Buffers and images that share one arena by lifetime.
#include <doctest/doctest.h>

#include "gpu/executable.h"
#include "kernel_checks.h"
#include "plan/memory_planner.h"
#include "session/outputs.h"
#include "support/compare.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

/// Layers of several sizes, with a concatenation that two dispatches write and a softmax that lies in
/// buffers.
std::unique_ptr<Executable> network_in_images(Example& e) {
  const Value stem = e.conv(e.input({1, 4, 32, 32}), 8);
  const Value joined = concat({e.conv(stem, 8), e.conv(stem, 8)}, 1);
  const Value folded = reshape(e.conv(joined, 8), {1, 32, 16, 16});
  e.output(e.conv(e.conv(softmax(folded, 3), 64), 8));
  return must(Executable::create(GpuContext::of(validated_device()),
                                 must(lower(e.graph(), {.tuning = {.planes = Storage::image}}))));
}

TEST_CASE("images and buffers together take no more memory than is alive at once") {
  Example e;
  const auto executable = network_in_images(e);
  const Plan& plan = executable->plan();
  const auto is_scratch_image = [](const Resource& resource) {
    return resource.image && resource.role == Resource::Role::scratch;
  };
  CHECK(std::count_if(plan.resources.begin(), plan.resources.end(), is_scratch_image) >= 5);
  CHECK(10 * (plan.arena_bytes + plan.image_bytes) <= 11 * plan.peak_live_bytes);
}

TEST_CASE("images that share memory give the same result whole, in chunks and in split dispatches") {
  Example e;
  const auto executable = network_in_images(e);
  const Plan& plan = executable->plan();
  const Wiring& wiring = executable->own_wiring();
  const auto submit = [&](Recorder record) { must(executable->context().queue().run_and_wait(record)); };
  const auto one_each = [&](VkCommandBuffer commands) {
    for (size_t i = 0; i < plan.dispatches.size(); ++i) wiring.record(commands, i, i + 1);
  };
  const auto halved = [&](VkCommandBuffer commands) {
    for (size_t i = 0; i < plan.dispatches.size(); ++i) {
      const int64_t groups = group_count(plan.dispatches[i]);
      wiring.record_groups(commands, i, 0, groups / 2);
      wiring.record_groups(commands, i, groups / 2, groups);
    }
  };
  const auto whole = [&](VkCommandBuffer commands) { wiring.record(commands, 0, plan.dispatches.size()); };
  std::mt19937 random(1);
  for (const std::function<void(VkCommandBuffer)>& record :
       std::initializer_list<std::function<void(VkCommandBuffer)>>{halved, one_each, whole}) {
    const Tensors inputs = {random_tensor(plan.inputs[0].shape, {}, random)};
    must(to_gpu_words(inputs[0], executable->words(plan.inputs[0])));
    must(executable->memory().mapped().flush());
    submit([&](VkCommandBuffer commands) {
      executable->memory().record_upload(commands, executable->memory().range(plan, plan.inputs[0]));
      wiring.record_begin(commands);
      record(commands);
      wiring.record_end(commands);
      executable->memory().record_download(commands, plan, {&plan.outputs[0].resource, 1});
    });
    must(executable->memory().mapped().invalidate());
    Tensors outputs(1);
    must(read_outputs(*executable, outputs));
    CHECK(mismatch(outputs[0], run_on_cpu(e.graph(), inputs)[0]) == "");
  }
}

TEST_CASE("scratch is aligned, and apart from all that is alive with it, whatever the driver's sizes") {
  static constexpr std::array<KernelBinding, 2> bindings = {
      {{Storage::buffer, true}, {Storage::buffer, false}}};
  const Kernel kernel = {.bindings = bindings};
  std::mt19937 random(1);
  Plan plan;
  std::vector<Footprint> footprints;
  Ints last_use;
  for (ResourceId id = 0; id < 301; ++id) {
    plan.resources.push_back({.bytes = 4});
    footprints.push_back({256 * static_cast<int64_t>(1 + random() % 40), 256 << random() % 4});
    const ResourceId read = std::max(id - static_cast<ResourceId>(random() % 30), 0);
    plan.dispatches.push_back({.kernel = &kernel, .bindings = {{id}, {read}}});
    last_use.push_back(id);
    last_use[read] = id;
  }
  place_scratch(plan, footprints);
  const auto end_of = [&](int64_t id) { return plan.resources[id].place + footprints[id].bytes; };
  for (int64_t id = 0; id < std::ssize(last_use); ++id) {
    CHECK(plan.resources[id].place % footprints[id].alignment == 0);
    CHECK(end_of(id) <= plan.arena_bytes);
    for (int64_t later = id + 1; later <= last_use[id]; ++later)
      CHECK(std::min(end_of(id), end_of(later)) <=
            std::max(plan.resources[id].place, plan.resources[later].place));
  }
}

TEST_CASE("residual blocks round Winograd's large transforms take no more than their live peak") {
  Example e;
  Value x = e.conv(e.input({1, 4, 56, 56}), 16);
  for (int block = 0; block < 2; ++block) x = e.relu(x + e.conv(e.relu(e.conv(x, 16, 3)), 16, 3));
  e.output(e.conv(x, 4));
  const Plan plan = must(lower(e.graph(), {.tuning = {.winograd_channels = 16}}));
  CHECK(plan.arena_bytes <= plan.peak_live_bytes * 21 / 20);
}

}  // namespace
}  // namespace vkc

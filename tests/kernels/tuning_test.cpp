// Tuning, the device cache, and what happens on a driver that builds a kernel wrongly or not at all.
#include <doctest/doctest.h>

#include <cstring>
#include <fstream>
#include <mutex>
#include <set>

#include "core/files.h"
#include "gpu/context.h"
#include "kernel_checks.h"
#include "lower/tuning_variants.h"
#include "model/model_access.h"
#include "session/engine.h"
#include "support/callers_vulkan.h"
#include "support/compare.h"
#include "support/vulkan_check.h"
#include "vkc/tune.h"

namespace vkc {
namespace {

/// A driver that knows the kernels built so far, and can mistreat those or all others.
struct FaultyDriver {
  enum class Fault { none, refuses_known, skips_new };
  Fault fault = Fault::none;
  std::mutex mutex;
  std::set<std::vector<uint32_t>> known_code;
  std::set<VkPipeline> known_pipelines;
  bool skips = false;
} driver;

CallersVulkan& app() { return *CallersVulkan::integrated_and_discrete()[0]; }

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info,
                       const VkAllocationCallbacks* callbacks, VkShaderModule* module) {
  const std::lock_guard lock(driver.mutex);
  std::vector<uint32_t> code(info->pCode, info->pCode + info->codeSize / sizeof(uint32_t));
  if (driver.fault == FaultyDriver::Fault::none) driver.known_code.insert(code);
  if (driver.fault == FaultyDriver::Fault::refuses_known && driver.known_code.contains(code))
    return VK_ERROR_UNKNOWN;
  return app().vulkan().vkCreateShaderModule(device, info, callbacks, module);
}

void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (driver.fault == FaultyDriver::Fault::none) driver.known_pipelines.insert(pipeline);
  driver.skips = driver.fault == FaultyDriver::Fault::skips_new && !driver.known_pipelines.contains(pipeline);
  app().vulkan().vkCmdBindPipeline(commands, point, pipeline);
}

void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  if (!driver.skips) app().vulkan().vkCmdDispatch(commands, x, y, z);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkCreateShaderModule") return reinterpret_cast<PFN_vkVoidFunction>(create_module);
  if (wanted == "vkCmdBindPipeline") return reinterpret_cast<PFN_vkVoidFunction>(bind_pipeline);
  if (wanted == "vkCmdDispatch") return reinterpret_cast<PFN_vkVoidFunction>(dispatch);
  return VKC_FIND(app(), vkGetDeviceProcAddr)(device, name);
}

Device faulty_device() {
  VulkanDevice handles = app().handles();
  handles.get_instance_proc_addr = [](VkInstance instance, const char* name) {
    return std::strcmp(name, "vkGetDeviceProcAddr") == 0
               ? reinterpret_cast<PFN_vkVoidFunction>(device_function)
               : app().handles().get_instance_proc_addr(instance, name);
  };
  return must(adopt_device(handles));
}

struct Job {
  Example example;
  Model model = build();

  Model build() {
    example.output(example.conv(example.input({1, 8, 9, 11}), 12, 3));
    return ModelAccess::create(example.graph());
  }

  /// Runs it, checks the result, and gives the plan.
  Plan run(const Device& device) const {
    Session session = must(model.create_session(device));
    must(session.set_input(model.inputs()[0].name, example.inputs()[0]));
    must(session.run());
    CHECK(mismatch(must(session.output(model.outputs()[0].name)),
                   run_on_cpu(example.graph(), example.inputs())[0]) == "");
    return *SessionAccess::engine(session).plan();
  }
};

TEST_CASE("a simpler kernel takes over from one that the driver cannot build") {
  const Job job;
  driver.fault = FaultyDriver::Fault::none;
  CHECK(job.run(faulty_device()).notes.empty());
  driver.fault = FaultyDriver::Fault::refuses_known;
  CHECK(job.run(faulty_device()).notes.at(0).find("simpler kernels") != std::string::npos);
}

TEST_CASE("tuning rejects a variant that is fast and wrong") {
  const Job job;
  const Device device = faulty_device();
  driver.fault = FaultyDriver::Fault::none;
  job.run(device);
  // It keeps the known pipelines alive.
  Session holder = must(job.model.create_session(device));
  must(holder.prepare());
  driver.fault = FaultyDriver::Fault::skips_new;
  const TuneReport report =
      must(tune(job.model, device, job.example.inputs(), {.time_limit = std::chrono::hours(1)}));
  CHECK(report.tried == report.variants);
  CHECK(report.rejected > 0);
  job.run(device);
}

TEST_CASE("tuning with no time tries nothing") {
  const Job job;
  const TuneReport report =
      must(tune(job.model, validated_device(), job.example.inputs(), {.time_limit = {}}));
  CHECK(report.tried == 0);
  CHECK(report.layers_changed == 0);
}

TEST_CASE("a cache file brings a layer's choice to another device, unless it is damaged") {
  const Job job;
  driver.fault = FaultyDriver::Fault::none;
  const Device first = faulty_device();
  const Dispatch untuned = job.run(first).dispatches.at(1);
  // The first variant turns the freezing of sizes round.
  GpuContext::of(first)->pipelines().cache().add_choices({{untuned.layer, 1}});
  const std::filesystem::path path = "tuning_test.cache";
  must(save_cache(first, path));
  const FileBytes saved = must(read_file(path));
  const std::vector<std::byte> whole(saved.bytes.begin(), saved.bytes.end());

  const Device second = faulty_device();
  for (const size_t place : {size_t{0}, size_t{15}, size_t{24}, whole.size() - 1}) {
    std::vector<std::byte> damaged = whole;
    damaged[place] ^= std::byte{0x40};
    must(write_file(path, damaged));
    CHECK_FALSE(must(load_cache(second, path)));
    must(write_file(path, std::span(whole).first(place)));
    CHECK_FALSE(must(load_cache(second, path)));
  }
  CHECK(job.run(second).dispatches.at(1).freezes_push_constants == untuned.freezes_push_constants);
  must(write_file(path, whole));
  CHECK(must(load_cache(second, path)));
  CHECK(job.run(second).dispatches.at(1).freezes_push_constants != untuned.freezes_push_constants);
  std::filesystem::remove(path);
  CHECK_FALSE(must(load_cache(second, path)));
}

}  // namespace
}  // namespace vkc

// The validation layer instruments the shaders, and reports each read or write outside a buffer. It measures
// the buffer and not the binding, so here every resource has one of its own, of its exact size. Instrumented
// pipelines are slow to build, so these run only with `ctest -C long`.
#include <doctest/doctest.h>

#include <cstdlib>

#include "gpu/commands.h"
#include "hostile_cases.h"
#include "support/example.h"

namespace vkc {
namespace {

std::string layer_messages;

const Device& instrumented_device() {
  static const Device device = [] {
    setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_EXT", 1);
    return must(
        Device::create({.on_validation_message = [](std::string_view text) { layer_messages += text; }}));
  }();
  return device;
}

struct ExactBuffer {
  ExactBuffer(const GpuContext& context, const Resource& resource) {
    const Vulkan& vulkan = context.vulkan();
    buffer =
        must(vulkan.create(vulkan.vkCreateBuffer, vulkan.vkDestroyBuffer,
                           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                            .size = static_cast<VkDeviceSize>(resource.bytes),
                            .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
                           "create a buffer"));
    VkMemoryRequirements needs;
    vulkan.vkGetBufferMemoryRequirements(vulkan.device, *buffer, &needs);
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (context.adapter().memory.memoryTypes[type].propertyFlags &
            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
      ++type;
    memory =
        must(vulkan.create(vulkan.vkAllocateMemory, vulkan.vkFreeMemory,
                           {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type}, "allocate"));
    must(check(vulkan.vkBindBufferMemory(vulkan.device, *buffer, *memory, 0), "bind a buffer"));
    void* data = nullptr;
    must(check(vulkan.vkMapMemory(vulkan.device, *memory, 0, VK_WHOLE_SIZE, 0, &data), "map memory"));
    words = {static_cast<uint32_t*>(data), resource.bytes / sizeof(uint32_t)};
    std::ranges::copy(resource.contents, words.begin());
  }

  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  std::span<uint32_t> words;
};

void run_dispatch(GpuContext& context, const Dispatch& dispatch, const std::vector<ExactBuffer>& buffers) {
  const Vulkan& vulkan = context.vulkan();
  const Pipeline pipeline = must(context.pipelines().get(dispatch));
  std::vector<VkDescriptorType> types;
  for (const Binding& binding : dispatch.bindings) types.push_back(descriptor_type(binding.storage, false));
  const Owned<VkDescriptorPool> pool = must(create_descriptor_pool(vulkan, 1, types));
  VkDescriptorSet set = must(allocate_descriptors(vulkan, *pool, pipeline.set_layout));
  std::vector<ExactBuffer> parts;
  for (uint32_t i = 0; i < types.size(); ++i) {
    const Binding& binding = dispatch.bindings[i];
    const ExactBuffer* bound = &buffers[binding.resource];
    if (binding.bytes < std::ssize(bound->words) * word_bytes) {
      REQUIRE_FALSE(dispatch.kernel->bindings[i].writes);
      const auto part = bound->words.subspan(binding.first_byte / word_bytes, binding.bytes / word_bytes);
      bound = &parts.emplace_back(context,
                                  Resource{.bytes = binding.bytes, .contents = {part.begin(), part.end()}});
    }
    const VkDescriptorBufferInfo whole = {*bound->buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, i, 0, 1, types[i], nullptr, &whole};
    vulkan.vkUpdateDescriptorSets(vulkan.device, 1, &write, 0, nullptr);
  }
  must(context.queue().run_and_wait([&](VkCommandBuffer commands) {
    record_barrier(vulkan, commands, by_kernels, by_kernels);
    vulkan.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    vulkan.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1, &set, 0,
                                   nullptr);
    vulkan.vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                              dispatch.push_constants.size() * sizeof(uint32_t),
                              dispatch.push_constants.data());
    vulkan.vkCmdDispatch(commands, dispatch.groups[0], dispatch.groups[1], 1);
  }));
}

/// What the layer said.
std::string run_instrumented(const Plan& plan) {
  GpuContext& context = *GpuContext::of(instrumented_device());
  std::vector<ExactBuffer> buffers;
  for (const Resource& resource : plan.resources) buffers.emplace_back(context, resource);
  std::mt19937 random;
  for (int round = 0; round < hostile_rounds && layer_messages.empty(); ++round) {
    for (const HostTensor& input : plan.inputs)
      fill_with_hostile_words(buffers[input.resource].words, input.dtype, random);
    for (const Dispatch& dispatch : plan.dispatches) run_dispatch(context, dispatch, buffers);
  }
  return std::exchange(layer_messages, {});
}

TEST_CASE("instrumented: a read of one word past a buffer is noticed" * doctest::skip()) {
  Plan plan = hostile_cases()[0].plan(instrumented_device(), false);
  plan.resources[plan.inputs[0].resource].bytes -= word_bytes;
  CHECK(run_instrumented(plan).find("out of bounds") != std::string::npos);
}

TEST_CASE("instrumented: no kernel reads or writes outside a buffer on hostile data" * doctest::skip()) {
  for (const HostileCase& one : hostile_cases()) {
    INFO(std::string(one.name));
    CHECK(run_instrumented(one.plan(instrumented_device(), false)) == "");
  }
}

}  // namespace
}  // namespace vkc

#include "gpu/vulkan_support.h"

#include <map>
#include <vector>

#include "gpu/cooperative_matrix.h"

namespace vkc {
namespace {

/// Drivers give all manner of results for a kernel that their compiler cannot handle.
Status check_built(VkResult result, std::string_view name) {
  if (result == VK_SUCCESS) return {};
  Status failed = check(result, fmt::format("build the {} kernel", name));
  if (failed.code() != StatusCode::device_error) return failed;
  return failure(StatusCode::pipeline_failed,
                 "the driver could not build the {} kernel (VkResult {}); try another precision, or another "
                 "driver",
                 name, static_cast<int>(result));
}

/// Before SPIR-V 1.6, a pipeline with cooperative matrices must ask for full subgroups.
VkPipelineShaderStageCreateFlags stage_flags_for(std::span<const std::uint32_t> spirv) {
  // They come first after the header, and take two words each.
  constexpr std::uint32_t op_capability = 2 << 16 | 17;
  for (std::size_t i = 5; i + 1 < spirv.size() && spirv[i] == op_capability; i += 2) {
    if (spirv[i + 1] == cooperative_matrix::spirv_capability)
      return VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
  }
  return 0;
}

}  // namespace

Status check(VkResult result, std::string_view action) {
  const auto failed = [&](StatusCode code, std::string_view reason) {
    return failure(code, "Vulkan could not {}: {}", action, reason);
  };
  switch (result) {
    case VK_SUCCESS: return {};
    case VK_ERROR_OUT_OF_HOST_MEMORY: return failed(StatusCode::out_of_memory, "out of host memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return failed(StatusCode::out_of_memory, "out of device memory; use a smaller input or model");
    case VK_ERROR_MEMORY_MAP_FAILED: return failed(StatusCode::out_of_memory, "out of address space");
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_FRAGMENTATION: return failed(StatusCode::out_of_memory, "out of memory for descriptors");
    case VK_ERROR_TOO_MANY_OBJECTS:
      return failed(StatusCode::out_of_memory, "too many allocations; keep fewer tensors and sessions");
    case VK_ERROR_DEVICE_LOST:
      return failed(StatusCode::device_lost, "the device was lost; create a new one");
    case VK_ERROR_INITIALIZATION_FAILED:
      return failed(StatusCode::device_error, "the driver failed to start");
    default: return failed(StatusCode::device_error, fmt::format("VkResult {}", static_cast<int>(result)));
  }
}

Result<Owned<VkCommandPool>> create_command_pool(const Vulkan& vulkan, std::uint32_t family,
                                                 VkCommandPoolCreateFlags flags) {
  return vulkan.create(
      vulkan.vkCreateCommandPool, vulkan.vkDestroyCommandPool,
      {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .flags = flags, .queueFamilyIndex = family},
      "create a command pool");
}

Result<VkCommandBuffer> allocate_commands(const Vulkan& vulkan, VkCommandPool pool) {
  const VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = pool,
                                                  .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                  .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VKC_TRY(check(vulkan.vkAllocateCommandBuffers(vulkan.device, &allocation, &commands),
                "allocate a command buffer"));
  return commands;
}

Status record_commands(const Vulkan& vulkan, VkCommandBuffer commands, VkCommandBufferUsageFlags flags,
                       Recorder record) {
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = flags};
  VKC_TRY(check(vulkan.vkBeginCommandBuffer(commands, &begin), "record commands"));
  record(commands);
  return check(vulkan.vkEndCommandBuffer(commands), "record commands");
}

Result<KernelLayout> KernelLayout::create(const Vulkan& vulkan,
                                          std::span<const VkDescriptorSetLayoutBinding> bindings,
                                          std::uint32_t push_bytes) {
  KernelLayout layout;
  VKC_ASSIGN(layout.set,
             vulkan.create(vulkan.vkCreateDescriptorSetLayout, vulkan.vkDestroyDescriptorSetLayout,
                           {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                            .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                            .pBindings = bindings.data()},
                           "create a descriptor layout"));
  const VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = push_bytes};
  VKC_ASSIGN(layout.pipeline, vulkan.create(vulkan.vkCreatePipelineLayout, vulkan.vkDestroyPipelineLayout,
                                            {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = 1,
                                             .pSetLayouts = layout.set.address(),
                                             .pushConstantRangeCount = push_bytes > 0 ? 1U : 0U,
                                             .pPushConstantRanges = &push},
                                            "create a pipeline layout"));
  return layout;
}

Result<Owned<VkPipeline>> create_compute_pipeline(const Vulkan& vulkan, std::span<const std::uint32_t> spirv,
                                                  VkPipelineLayout layout, std::string_view name,
                                                  VkPipelineCache cache) {
  const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = spirv.size_bytes(),
                                         .pCode = spirv.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  VKC_TRY(check_built(vulkan.vkCreateShaderModule(vulkan.device, &code, nullptr, &module), name));
  const Owned<VkShaderModule> shader(vulkan.device, module, vulkan.vkDestroyShaderModule);
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .flags = stage_flags_for(spirv),
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = *shader,
                .pName = "main"},
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  VKC_TRY(
      check_built(vulkan.vkCreateComputePipelines(vulkan.device, cache, 1, &info, nullptr, &pipeline), name));
  return Owned<VkPipeline>(vulkan.device, pipeline, vulkan.vkDestroyPipeline);
}

Result<Owned<VkDescriptorPool>> create_descriptor_pool(const Vulkan& vulkan, std::size_t sets,
                                                       std::span<const VkDescriptorType> types) {
  std::map<VkDescriptorType, std::uint32_t> counts;
  for (const VkDescriptorType type : types) ++counts[type];
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(counts.size());
  for (const auto& [type, count] : counts) sizes.push_back({type, count});
  return vulkan.create(vulkan.vkCreateDescriptorPool, vulkan.vkDestroyDescriptorPool,
                       {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                        .maxSets = static_cast<std::uint32_t>(sets),
                        .poolSizeCount = static_cast<std::uint32_t>(sizes.size()),
                        .pPoolSizes = sizes.data()},
                       "create descriptors");
}

Result<VkDescriptorSet> allocate_descriptors(const Vulkan& vulkan, VkDescriptorPool pool,
                                             VkDescriptorSetLayout layout) {
  const VkDescriptorSetAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                  .descriptorPool = pool,
                                                  .descriptorSetCount = 1,
                                                  .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  VKC_TRY(check(vulkan.vkAllocateDescriptorSets(vulkan.device, &allocation, &set), "create descriptors"));
  return set;
}

}  // namespace vkc

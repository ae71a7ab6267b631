#include "gpu/pipelines.h"

#include "gpu/spirv_specializer.h"

namespace vkc {

VkDescriptorType descriptor_type(Storage storage, bool writes) {
  switch (storage) {
    case Storage::buffer: break;
    case Storage::uniform: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case Storage::texel_buffer:
      return writes ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case Storage::image: return writes ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  }
  return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

Result<Pipeline> Pipelines::get(const Dispatch& dispatch) {
  const Kernel& kernel = *dispatch.kernel;
  const std::vector<std::uint32_t>& constants = dispatch.specialization;
  std::pair<const Kernel*, std::vector<Storage>> key = {&kernel, {}};
  for (const Binding& binding : dispatch.bindings) key.second.push_back(binding.storage);
  const std::lock_guard lock(mutex_);
  if (!families_.contains(key)) {
    VKC_ASSIGN(Family created, create_family(kernel, key.second));
    families_.emplace(key, std::move(created));
  }
  Family& family = families_.at(key);
  if (!family.pipelines.contains(constants)) {
    VKC_ASSIGN(Owned<VkPipeline> created, create_pipeline(dispatch, *family.layout));
    family.pipelines.emplace(constants, std::move(created));
  }
  return Pipeline{*family.pipelines.at(constants), *family.layout, *family.set_layout};
}

Result<Pipelines::Family> Pipelines::create_family(const Kernel& kernel,
                                                   std::span<const Storage> storages) const {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const KernelBinding& binding : kernel.bindings) {
    bindings.push_back({.binding = static_cast<std::uint32_t>(bindings.size()),
                        .descriptorType = descriptor_type(storages[bindings.size()], binding.writes),
                        .descriptorCount = 1,
                        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT});
  }
  Family family;
  VKC_ASSIGN(family.set_layout,
             vulkan_.create(vulkan_.vkCreateDescriptorSetLayout, vulkan_.vkDestroyDescriptorSetLayout,
                            {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                             .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                             .pBindings = bindings.data()},
                            "create a descriptor layout"));
  const VkPushConstantRange push = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT, .size = kernel.push_bytes};
  VKC_ASSIGN(family.layout, vulkan_.create(vulkan_.vkCreatePipelineLayout, vulkan_.vkDestroyPipelineLayout,
                                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = 1,
                                            .pSetLayouts = family.set_layout.address(),
                                            .pushConstantRangeCount = push.size > 0 ? 1U : 0U,
                                            .pPushConstantRanges = &push},
                                           "create a pipeline layout"));
  return family;
}

Result<Owned<VkPipeline>> Pipelines::create_pipeline(const Dispatch& dispatch,
                                                     VkPipelineLayout layout) const {
  const Kernel& kernel = *dispatch.kernel;
  const std::string action = fmt::format("build the {} kernel", kernel.name);
  const std::vector<std::uint32_t> spirv = dispatch.foreign
                                               ? std::vector(kernel.spirv.begin(), kernel.spirv.end())
                                               : specialize_spirv(kernel.spirv, dispatch.specialization);
  VKC_ASSIGN(const auto shader, vulkan_.create(vulkan_.vkCreateShaderModule, vulkan_.vkDestroyShaderModule,
                                               {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                .codeSize = spirv.size() * sizeof(std::uint32_t),
                                                .pCode = spirv.data()},
                                               action));
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = *shader,
                .pName = "main"},
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  VKC_TRY(
      check(vulkan_.vkCreateComputePipelines(vulkan_.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
            action));
  return Owned<VkPipeline>(vulkan_.device, pipeline, vulkan_.vkDestroyPipeline);
}

}  // namespace vkc

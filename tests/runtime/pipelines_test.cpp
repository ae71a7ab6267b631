// What is asked of the driver for a pipeline, which no driver here would object to.
#include <doctest/doctest.h>

#include "gpu/vulkan_support.h"
#include "shaders/conv_matrices.h"
#include "shaders/limit_draw.h"

namespace vkc {
namespace {

VkPipelineShaderStageCreateFlags stage_flags_of(const Kernel& kernel) {
  static VkPipelineShaderStageCreateFlags flags = 0;
  Vulkan vulkan;
  vulkan.vkCreateShaderModule = [](auto...) { return VK_SUCCESS; };
  vulkan.vkCreateComputePipelines = [](VkDevice, VkPipelineCache, uint32_t,
                                       const VkComputePipelineCreateInfo* info, const VkAllocationCallbacks*,
                                       VkPipeline*) {
    flags = info->stage.flags;
    return VK_SUCCESS;
  };
  REQUIRE(create_compute_pipeline(vulkan, spirv_of(kernel), VK_NULL_HANDLE, kernel.name).ok());
  return flags;
}

TEST_CASE("only a kernel with cooperative matrices asks for full subgroups") {
  CHECK(stage_flags_of(shaders::ConvMatrices::variants()[0]) ==
        VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT);
  CHECK(stage_flags_of(shaders::LimitDraw::variants()[0]) == 0);
}

}  // namespace
}  // namespace vkc

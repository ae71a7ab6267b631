#include "frames/draw_limit.h"

#include "shaders/limit_draw.h"

namespace vkc {

Result<DrawLimit> DrawLimit::create(GpuContext& context, const BufferRange& arguments, std::int32_t most) {
  constexpr VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const Vulkan& vulkan = context.vulkan();
  DrawLimit self;
  self.most_ = most;
  const Dispatch dispatch = {.kernel = shaders::LimitDraw::variants().data(),
                             .specialization = shaders::LimitDraw::Constants().words(),
                             .bindings = {Binding()}};
  VKC_ASSIGN(self.pipeline_, context.pipelines().get(dispatch));
  VKC_ASSIGN(self.pool_, create_descriptor_pool(vulkan, 1, {&type, 1}));
  VKC_ASSIGN(self.descriptors_, allocate_descriptors(vulkan, *self.pool_, self.pipeline_.set_layout));
  const VkDescriptorBufferInfo buffer = arguments.info();
  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = self.descriptors_,
                                      .descriptorCount = 1,
                                      .descriptorType = type,
                                      .pBufferInfo = &buffer};
  vulkan.vkUpdateDescriptorSets(vulkan.device, 1, &write, 0, nullptr);
  return self;
}

void DrawLimit::record(const Vulkan& vulkan, VkCommandBuffer commands) const {
  vulkan.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.handle);
  vulkan.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.layout, 0, 1,
                                 &descriptors_, 0, nullptr);
  vulkan.vkCmdPushConstants(commands, pipeline_.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(most_),
                            &most_);
  vulkan.vkCmdDispatch(commands, 1, 1, 1);
}

}  // namespace vkc

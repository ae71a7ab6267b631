#include "resources.h"

#include <algorithm>
#include <array>

#include "gpu/vulkan_support.h"

namespace engine {
namespace {

using namespace vkc;

constexpr VkPipelineColorBlendAttachmentState over = {
    .blendEnable = VK_TRUE,
    .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
    .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
    .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
    .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
    .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT |
                      VK_COLOR_COMPONENT_A_BIT};
constexpr VkPipelineColorBlendStateCreateInfo blending = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
    .attachmentCount = 1,
    .pAttachments = &over};
constexpr VkPipelineVertexInputStateCreateInfo no_vertices = {
    VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
constexpr VkPipelineInputAssemblyStateCreateInfo triangles = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
constexpr VkPipelineViewportStateCreateInfo one_viewport = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
constexpr VkPipelineRasterizationStateCreateInfo filled = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
constexpr VkPipelineMultisampleStateCreateInfo one_sample = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
constexpr std::array sizes = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
constexpr VkPipelineDynamicStateCreateInfo any_size = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
    .dynamicStateCount = sizes.size(),
    .pDynamicStates = sizes.data()};

/// Gives the functions that create pipelines in batches the form of the others.
template <class Info, auto Create>
VkResult VKAPI_CALL create_one(VkDevice device, const Info* info, const VkAllocationCallbacks* callbacks,
                               VkPipeline* pipeline) {
  return Create(device, VK_NULL_HANDLE, 1, info, callbacks, pipeline);
}

}  // namespace

void Resources::clear() {
  for (; !destroyers_.empty(); destroyers_.pop_back()) destroyers_.back()();
}

Status Resources::keep(VkResult result, std::function<void()> destroy) {
  VKC_TRY(check(result, "create what the renderer needs"));
  destroyers_.push_back(std::move(destroy));
  return {};
}

Result<VkDeviceMemory> Resources::allocate(const VkMemoryRequirements& needs, bool for_host) {
  constexpr VkMemoryPropertyFlags mapped =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical_device_, &memory);
  const auto first_with = [&](VkMemoryPropertyFlags flags) {
    uint32_t type = 0;
    while (type < memory.memoryTypeCount && ((needs.memoryTypeBits >> type & 1) == 0 ||
                                             (~memory.memoryTypes[type].propertyFlags & flags) != 0))
      ++type;
    return type;
  };
  // Vulkan promises the second choice.
  uint32_t type = first_with(for_host ? mapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                      : VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT});
  if (type == memory.memoryTypeCount) type = first_with(for_host ? mapped : 0);
  return create(vkAllocateMemory, vkFreeMemory,
                {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
}

Result<Image> Resources::image(VkFormat format, VkExtent2D size, VkImageUsageFlags usage) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical_device_, &properties);
  const uint32_t most = properties.limits.maxImageDimension2D;
  if (std::min(size.width, size.height) == 0 || std::max(size.width, size.height) > most) {
    return unsupported("expected a picture of 1 to {} pixels a side to draw, found {}x{}; use another size",
                       most, size.width, size.height);
  }
  VKC_ASSIGN(VkImage handle,
             create(vkCreateImage, vkDestroyImage,
                    {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                     .imageType = VK_IMAGE_TYPE_2D,
                     .format = format,
                     .extent = {size.width, size.height, 1},
                     .mipLevels = 1,
                     .arrayLayers = 1,
                     .samples = VK_SAMPLE_COUNT_1_BIT,
                     .usage = usage | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                              VK_IMAGE_USAGE_TRANSFER_DST_BIT}));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_, handle, &needs);
  VKC_ASSIGN(VkDeviceMemory memory, allocate(needs, false));
  VKC_TRY(check(vkBindImageMemory(device_, handle, memory, 0), "bind an image"));
  return with_view({handle, format, size});
}

Result<Image> Resources::with_view(Image image) {
  VKC_ASSIGN(image.view, create(vkCreateImageView, vkDestroyImageView,
                                {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                 .image = image.handle,
                                 .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                 .format = image.format,
                                 .subresourceRange = colour_range}));
  return image;
}

Result<HostBuffer> Resources::any_buffer(VkDeviceSize bytes, bool for_host) {
  constexpr VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  VKC_ASSIGN(VkBuffer handle, create(vkCreateBuffer, vkDestroyBuffer,
                                     {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes, usage}));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, handle, &needs);
  VKC_ASSIGN(VkDeviceMemory memory, allocate(needs, for_host));
  VKC_TRY(check(vkBindBufferMemory(device_, handle, memory, 0), "bind a buffer"));
  void* data = nullptr;
  if (for_host) VKC_TRY(check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &data), "map memory"));
  return HostBuffer{{handle, 0, bytes, usage}, {static_cast<std::byte*>(data), for_host ? bytes : 0}};
}

Result<VulkanBuffer> Resources::buffer(VkDeviceSize bytes) {
  VKC_ASSIGN(const HostBuffer created, any_buffer(bytes, false));
  return VulkanBuffer(created);
}

Result<HostBuffer> Resources::host_buffer(VkDeviceSize bytes) { return any_buffer(bytes, true); }

Result<HostBuffer> Resources::host_buffer(std::span<const std::byte> contents) {
  VKC_ASSIGN(HostBuffer created, host_buffer(contents.size()));
  std::ranges::copy(contents, created.memory.begin());
  return created;
}

Result<VkRenderPass> Resources::pass(VkFormat format, VkImageLayout layout) {
  const VkAttachmentDescription attachment = {.format = format,
                                              .samples = VK_SAMPLE_COUNT_1_BIT,
                                              .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                              .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                              .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                              .finalLayout = layout};
  const VkAttachmentReference colour = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &colour};
  constexpr VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                 anything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  constexpr VkAccessFlags drawn = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
  constexpr std::array<VkSubpassDependency, 2> order = {
      {{VK_SUBPASS_EXTERNAL, 0, anything, drawing, VK_ACCESS_MEMORY_WRITE_BIT, drawn},
       {0, VK_SUBPASS_EXTERNAL, drawing, anything, drawn, VK_ACCESS_MEMORY_READ_BIT}}};
  return create(vkCreateRenderPass, vkDestroyRenderPass,
                {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                 .attachmentCount = 1,
                 .pAttachments = &attachment,
                 .subpassCount = 1,
                 .pSubpasses = &subpass,
                 .dependencyCount = order.size(),
                 .pDependencies = order.data()});
}

Result<Target> Resources::target(const Image& image, VkRenderPass pass) {
  VKC_ASSIGN(VkFramebuffer framebuffer, create(vkCreateFramebuffer, vkDestroyFramebuffer,
                                               {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                .renderPass = pass,
                                                .attachmentCount = 1,
                                                .pAttachments = &image.view,
                                                .width = image.size.width,
                                                .height = image.size.height,
                                                .layers = 1}));
  return Target{image, pass, framebuffer};
}

Result<Target> Resources::off_screen(VkExtent2D size) {
  VKC_ASSIGN(const Image canvas, image(rgba8, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
  VKC_ASSIGN(VkRenderPass drawing, pass(rgba8, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL));
  return target(canvas, drawing);
}

Result<Pipeline> Resources::layouts(VkPipelineBindPoint kind, std::vector<VkDescriptorType> bindings) {
  VKC_ASSIGN(VkSampler sampler, create(vkCreateSampler, vkDestroySampler,
                                       {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                        .magFilter = VK_FILTER_LINEAR,
                                        .minFilter = VK_FILTER_LINEAR,
                                        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                        .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE}));
  std::vector<VkDescriptorSetLayoutBinding> items(bindings.size());
  for (uint32_t i = 0; i < items.size(); ++i)
    items[i] = {i, bindings[i], 1, VK_SHADER_STAGE_ALL, bindings[i] == sampled_image ? &sampler : nullptr};
  Pipeline pipeline = {kind, std::move(bindings)};
  VKC_ASSIGN(pipeline.set_layout, create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                         {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                          static_cast<uint32_t>(items.size()), items.data()}));
  const VkPushConstantRange constants = {VK_SHADER_STAGE_ALL, 0, 128};
  VKC_ASSIGN(pipeline.layout, create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                     {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                                      &pipeline.set_layout, 1, &constants}));
  return pipeline;
}

Result<VkPipelineShaderStageCreateInfo> Resources::stage(VkShaderStageFlagBits kind, Spirv code) {
  VKC_ASSIGN(VkShaderModule shader, create(vkCreateShaderModule, vkDestroyShaderModule,
                                           {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                            code.size_bytes(), code.data()}));
  return VkPipelineShaderStageCreateInfo{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kind, shader, "main"};
}

Result<Pipeline> Resources::graphics(VkRenderPass pass, Spirv vertex, Spirv fragment,
                                     std::vector<VkDescriptorType> bindings) {
  VKC_ASSIGN(Pipeline pipeline, layouts(VK_PIPELINE_BIND_POINT_GRAPHICS, std::move(bindings)));
  std::array<VkPipelineShaderStageCreateInfo, 2> stages;
  VKC_ASSIGN(stages[0], stage(VK_SHADER_STAGE_VERTEX_BIT, vertex));
  VKC_ASSIGN(stages[1], stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment));
  VKC_ASSIGN(pipeline.handle,
             create(create_one<VkGraphicsPipelineCreateInfo, vkCreateGraphicsPipelines>, vkDestroyPipeline,
                    {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                     .stageCount = stages.size(),
                     .pStages = stages.data(),
                     .pVertexInputState = &no_vertices,
                     .pInputAssemblyState = &triangles,
                     .pViewportState = &one_viewport,
                     .pRasterizationState = &filled,
                     .pMultisampleState = &one_sample,
                     .pColorBlendState = &blending,
                     .pDynamicState = &any_size,
                     .layout = pipeline.layout,
                     .renderPass = pass}));
  return pipeline;
}

Result<Pipeline> Resources::compute(Spirv code, std::vector<VkDescriptorType> bindings) {
  VKC_ASSIGN(Pipeline pipeline, layouts(VK_PIPELINE_BIND_POINT_COMPUTE, std::move(bindings)));
  VKC_ASSIGN(const VkPipelineShaderStageCreateInfo shader, stage(VK_SHADER_STAGE_COMPUTE_BIT, code));
  VKC_ASSIGN(pipeline.handle,
             create(create_one<VkComputePipelineCreateInfo, vkCreateComputePipelines>, vkDestroyPipeline,
                    {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, shader, pipeline.layout}));
  return pipeline;
}

}  // namespace engine

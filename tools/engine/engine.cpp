#include "engine.h"

#include "gpu/features.h"
#include "gpu/instance.h"
#include "gpu/vulkan_support.h"

namespace engine {
namespace {

using namespace vkc;

constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr VkPipelineStageFlags any_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

VkBufferImageCopy whole(const Image& image, const VulkanBuffer& rows) {
  return {.bufferOffset = rows.offset,
          .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
          .imageExtent = {image.size.width, image.size.height, 1}};
}

}  // namespace

Status Frame::use(const Pipeline& pipeline, std::initializer_list<Bound> bindings) const {
  const VkDescriptorSetAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                  .descriptorPool = descriptors,
                                                  .descriptorSetCount = 1,
                                                  .pSetLayouts = &pipeline.set_layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  VKC_TRY(check(vkAllocateDescriptorSets(device, &allocation, &set), "allocate a frame's descriptors"));
  for (uint32_t i = 0; i < bindings.size(); ++i) {
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = i,
                                        .descriptorCount = 1,
                                        .descriptorType = pipeline.bindings[i],
                                        .pImageInfo = &bindings.begin()[i].image_info,
                                        .pBufferInfo = &bindings.begin()[i].buffer_info};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
  vkCmdBindPipeline(commands, pipeline.kind, pipeline.handle);
  vkCmdBindDescriptorSets(commands, pipeline.kind, pipeline.layout, 0, 1, &set, 0, nullptr);
  return {};
}

void Frame::begin_pass(const Target& target) const {
  const VkClearValue black = {.color = {.float32 = {0, 0, 0, 1}}};
  const VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                       .renderPass = target.pass,
                                       .framebuffer = target.framebuffer,
                                       .renderArea = {.extent = target.image.size},
                                       .clearValueCount = 1,
                                       .pClearValues = &black};
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  const VkViewport viewport = {.width = static_cast<float>(target.image.size.width),
                               .height = static_cast<float>(target.image.size.height),
                               .maxDepth = 1};
  vkCmdSetViewport(commands, 0, 1, &viewport);
  vkCmdSetScissor(commands, 0, 1, &begin.renderArea);
}

void Frame::barrier() const {
  const VkMemoryBarrier all = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = any_access | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, any_stage, any_stage | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0,
                       nullptr);
}

void Frame::barrier(const Image& image, VkImageLayout from, VkImageLayout to) const {
  const VkImageMemoryBarrier change = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask = any_access,
                                       .oldLayout = from,
                                       .newLayout = to,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = image.handle,
                                       .subresourceRange = colour_range};
  vkCmdPipelineBarrier(commands, any_stage, any_stage, 0, 0, nullptr, 0, nullptr, 1, &change);
}

void Frame::copy(const VulkanBuffer& rows, const Image& image) const {
  const VkBufferImageCopy region = whole(image, rows);
  barrier(image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
  vkCmdCopyBufferToImage(commands, rows.buffer, image.handle, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                         &region);
  barrier(image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
}

void Frame::copy(const Image& image, const HostBuffer& rows) const {
  const VkBufferImageCopy region = whole(image, rows);
  barrier(image, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  vkCmdCopyImageToBuffer(commands, image.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, rows.buffer, 1,
                         &region);
  barrier(image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  barrier();
}

Result<std::unique_ptr<Engine>> Engine::create(Options options) {
  std::unique_ptr<Engine> engine(new Engine(std::move(options)));
  VKC_TRY(engine->create_instance());
  VKC_TRY(engine->choose_device());
  VKC_TRY(engine->create_device());
  VKC_TRY(engine->create_frames());
  return engine;
}

Engine::Engine(Options options) : options_(std::move(options)) {}

Engine::~Engine() {
  if (handles_.queue != VK_NULL_HANDLE) std::ignore = wait_idle();
  own_.reset();
  if (handles_.device != VK_NULL_HANDLE) vkDestroyDevice(handles_.device, nullptr);
}

Status Engine::create_instance() {
  VKC_ASSIGN(instance_, Instance::create(options_.device.on_validation_message, options_.surface_extensions));
  handles_.get_instance_proc_addr = vkGetInstanceProcAddr;
  handles_.instance = instance_->functions().instance;
  handles_.timeout = options_.device.timeout;
  handles_.floor = options_.device.floor;
  return {};
}

/// vkc shares the one queue, so its family must both draw and compute.
Status Engine::choose_device() {
  VKC_ASSIGN(const Adapter adapter, instance_->choose_adapter(options_.device.index));
  handles_.physical_device = adapter.handle;
  const auto families =
      enumerate(VkQueueFamilyProperties(), vkGetPhysicalDeviceQueueFamilyProperties, adapter.handle);
  constexpr VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  const auto can_present = options_.can_present;
  for (uint32_t& family = handles_.queue_family; family < families.size(); ++family) {
    if ((families[family].queueFlags & needed) != needed) continue;
    if (can_present == nullptr || can_present(handles_.instance, adapter.handle, family) != 0) return {};
  }
  return unsupported("{} cannot draw{}; choose another device from `vkc devices`", adapter.info.name,
                     can_present != nullptr ? " to this display" : "");
}

Status Engine::create_device() {
  // vkc needs none of its wishes, and is faster with them. It is told which were granted.
  VKC_ASSIGN(VulkanWishes wishes,
             vulkan_wishes(vkGetInstanceProcAddr, handles_.instance, handles_.physical_device));
  handles_.enabled = wishes.features;
  if (options_.can_present != nullptr) wishes.extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
  const FeatureChain features(wishes.features);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, handles_.queue_family, 1, &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features.head,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = static_cast<uint32_t>(wishes.extensions.size()),
                                   .ppEnabledExtensionNames = wishes.extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  VKC_TRY(check(vkCreateDevice(handles_.physical_device, &info, nullptr, &device), "open the device"));
  handles_.device = device;
  vkGetDeviceQueue(device, handles_.queue_family, 0, &handles_.queue);
  handles_.lock_queue = [this] { queue_mutex_.lock(); };
  handles_.unlock_queue = [this] { queue_mutex_.unlock(); };
  return {};
}

Status Engine::create_frames() {
  constexpr uint32_t most_sets = 16, most_of_a_type = 64;
  static constexpr std::array<VkDescriptorPoolSize, 4> sizes = {{{sampled_image, most_of_a_type},
                                                                 {storage_image, most_of_a_type},
                                                                 {storage_buffer, most_of_a_type},
                                                                 {uniform_buffer, most_of_a_type}}};
  Resources& own = own_.emplace(handles_);
  VKC_ASSIGN(VkCommandPool pool, own.create(vkCreateCommandPool, vkDestroyCommandPool,
                                            {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                             .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                             .queueFamilyIndex = handles_.queue_family}));
  for (Frame& frame : frames_) {
    frame.device = handles_.device;
    const VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                    .commandPool = pool,
                                                    .commandBufferCount = 1};
    VKC_TRY(check(vkAllocateCommandBuffers(frame.device, &allocation, &frame.commands), "create a frame"));
    VKC_ASSIGN(frame.fence,
               own.create(vkCreateFence, vkDestroyFence,
                          {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, VK_FENCE_CREATE_SIGNALED_BIT}));
    VKC_ASSIGN(frame.descriptors, own.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = most_sets,
                                              .poolSizeCount = sizes.size(),
                                              .pPoolSizes = sizes.data()}));
  }
  return {};
}

Result<Frame> Engine::begin_frame() {
  Frame& frame = frames_[next_frame_ % frames_in_flight];
  frame.number = next_frame_;
  VKC_TRY(check(vkWaitForFences(frame.device, 1, &frame.fence, VK_TRUE, UINT64_MAX), "finish a frame"));
  VKC_TRY(check(vkResetDescriptorPool(frame.device, frame.descriptors, 0), "begin a frame"));
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  VKC_TRY(check(vkBeginCommandBuffer(frame.commands, &begin), "begin a frame"));
  return frame;
}

Status Engine::end_frame(const Frame& frame, VkSemaphore drawable, VkSemaphore drawn) {
  VKC_TRY(check(vkEndCommandBuffer(frame.commands), "end a frame"));
  VKC_TRY(check(vkResetFences(frame.device, 1, &frame.fence), "end a frame"));
  const VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  const VkSubmitInfo submission = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                   .waitSemaphoreCount = drawable != VK_NULL_HANDLE ? 1U : 0U,
                                   .pWaitSemaphores = &drawable,
                                   .pWaitDstStageMask = &drawing,
                                   .commandBufferCount = 1,
                                   .pCommandBuffers = &frame.commands,
                                   .signalSemaphoreCount = drawn != VK_NULL_HANDLE ? 1U : 0U,
                                   .pSignalSemaphores = &drawn};
  ++next_frame_;
  const std::lock_guard lock(queue_mutex_);
  return check(vkQueueSubmit(handles_.queue, 1, &submission, frame.fence), "submit a frame");
}

VkResult Engine::present(VkSwapchainKHR swapchain, uint32_t image, VkSemaphore drawn) {
  const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &drawn,
                                 .swapchainCount = 1,
                                 .pSwapchains = &swapchain,
                                 .pImageIndices = &image};
  const std::lock_guard lock(queue_mutex_);
  return vkQueuePresentKHR(handles_.queue, &info);
}

Status Engine::wait_idle() {
  const std::lock_guard lock(queue_mutex_);
  return check(vkQueueWaitIdle(handles_.queue), "finish the frames in flight");
}

}  // namespace engine

// vkc/c/vulkan.h on an app's own objects.
#include "c_calls.h"

namespace vkc {
namespace {

struct QueueLock {
  int taken = 0, given_back = 0;
};

std::shared_ptr<vkc_device> adopted(QueueLock& lock) {
  const VulkanDevice& own = the_app().handles();
  vkc_vulkan_wishes wishes = {.size = sizeof wishes};
  succeeds(vkc_get_vulkan_wishes(own.get_instance_proc_addr, own.instance, own.physical_device, &wishes));
  CHECK(((wishes.features & VKC_FEATURE_SHADER_FLOAT16) != 0) == own.enabled.shader_float16);
  CHECK(((wishes.features & VKC_FEATURE_SAMPLER_YCBCR_CONVERSION) != 0) ==
        own.enabled.sampler_ycbcr_conversion);
  if (own.enabled.shader_float16) CHECK(wishes.extensions[0] != nullptr);
  const vkc_vulkan_device handles = {
      .size = sizeof handles,
      .queue_family = own.queue_family,
      .get_instance_proc_addr = own.get_instance_proc_addr,
      .instance = own.instance,
      .physical_device = own.physical_device,
      .device = own.device,
      .queue = own.queue,
      .lock_queue = [](void* user) { ++static_cast<QueueLock*>(user)->taken; },
      .unlock_queue = [](void* user) { ++static_cast<QueueLock*>(user)->given_back; },
      .user = &lock,
      .enabled = wishes.features};
  return made<vkc_device>(vkc_device_adopt, &handles);
}

vkc_vulkan_buffer described(const VulkanBuffer& buffer) {
  return {sizeof(vkc_vulkan_buffer), buffer.usage, buffer.buffer, buffer.offset, buffer.bytes};
}

TEST_CASE("a C session reads and writes the caller's buffers and images") {
  QueueLock lock;
  const auto device = adopted(lock);
  const auto session = made<vkc_session>(vkc_session_create, inverting_model().get(), device.get(), nullptr);

  const vkc_vulkan_buffer source = described(buffer_holding(quad));
  const vkc_image layout = {.size = sizeof layout, .format = VKC_RGBA8, .width = 2, .height = 2};
  const auto camera = made<vkc_tensor>(vkc_wrap_pixels_input, device.get(), &source, &layout);
  const VulkanBuffer floats = buffer_holding(std::vector<float>(quad.size()));
  const vkc_vulkan_buffer target = described(floats);
  const int64_t shape[] = {2, 2, 4};
  const auto numbers = made<vkc_tensor>(vkc_wrap_buffer, device.get(), &target, VKC_F32, shape, 3);
  succeeds(vkc_session_set_input(session.get(), "camera", camera.get()));
  succeeds(vkc_session_set_output(session.get(), "numbers", numbers.get()));

  const VulkanBuffer rows = buffer_holding(Quad(quad.size()));
  const vkc_vulkan_buffer dense = described(rows);
  const auto in_buffer = made<vkc_tensor>(vkc_wrap_pixels_output, device.get(), &dense, VKC_RGBA8, 2, 2);
  succeeds(vkc_session_set_output(session.get(), "picture", in_buffer.get()));
  succeeds(vkc_session_prepare(session.get()));
  the_app().run([&](VkCommandBuffer commands) { succeeds(vkc_session_record(session.get(), commands)); });
  CHECK(elements_in<float>(floats) == std::vector<float>(quad.begin(), quad.end()));
  CHECK(elements_in<std::uint8_t>(rows) == inverted);

  const VulkanImage own = the_app().create_image(VK_FORMAT_R8G8B8A8_UNORM, 2, 2);
  const vkc_vulkan_image image = {sizeof image, own.format, own.image, 2, 2};
  const auto in_image = made<vkc_tensor>(vkc_wrap_image_output, device.get(), &image);
  succeeds(vkc_session_set_output(session.get(), "picture", in_image.get()));
  VkSemaphore done = the_app().create_semaphore();
  const vkc_vulkan_sync sync = {.size = sizeof sync, .signal_count = 1, .signal = &done};
  succeeds(vkc_session_submit_synced(session.get(), &sync));
  the_app().run([](VkCommandBuffer) {}, {&done, 1});
  CHECK(pixels_in(own.image, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL) == inverted);
  CHECK(lock.taken > 0);
  CHECK(lock.taken == lock.given_back);
}

TEST_CASE("a C scheduler waits for and signals the caller's semaphores, even with no work") {
  QueueLock lock;
  const auto device = adopted(lock);
  const auto scheduler = made<vkc_scheduler>(vkc_scheduler_create, device.get(), nullptr);
  VkSemaphore before = the_app().create_semaphore(), after = the_app().create_semaphore();
  the_app().run([](VkCommandBuffer) {}, {}, {&before, 1});
  const vkc_vulkan_sync sync = {sizeof sync, 1, 1, 0, &before, &after};
  succeeds(vkc_scheduler_advance_synced(scheduler.get(), VKC_PACE_MILLISECONDS, 4, &sync));
  // The validation layer objects unless the one was signalled and the other consumed.
  the_app().run([](VkCommandBuffer) {}, {&after, 1}, {&before, 1});
  CHECK(lock.taken > 0);
}

}  // namespace
}  // namespace vkc

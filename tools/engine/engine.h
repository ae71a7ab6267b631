// The Vulkan that an app has before it meets vkc: an instance, a device, a queue and frames in flight.
// `vkc live` and the example renderers stand on it. It is no part of the library.
#pragma once

#include <array>
#include <mutex>

#include "resources.h"

namespace vkc {
class Instance;
}

namespace engine {

inline constexpr int frames_in_flight = 3;

struct Options {
  vkc::DeviceOptions device;
  /// For a window: what its surface needs of the instance, and whether a queue family can present to it.
  std::vector<const char*> surface_extensions = {};
  int (*can_present)(VkInstance, VkPhysicalDevice, std::uint32_t family) = nullptr;
};

/// What a binding gets: an image or a buffer.
struct Bound {
  Bound(const Image& image, VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL)
      : image_info{VK_NULL_HANDLE, image.view, layout} {}
  Bound(const vkc::VulkanBuffer& buffer) : buffer_info{buffer.buffer, buffer.offset, buffer.bytes} {}

  VkDescriptorImageInfo image_info = {};
  VkDescriptorBufferInfo buffer_info = {};
};

/// The frame that is being recorded.
struct Frame {
  /// Binds the pipeline, with one item for each of its bindings.
  vkc::Status use(const Pipeline& pipeline, std::initializer_list<Bound> bindings) const;
  template <class Constants>
  void push(const Pipeline& pipeline, const Constants& constants) const {
    vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_ALL, 0, sizeof constants, &constants);
  }

  /// Clears the target to black, and draws to all of it.
  void begin_pass(const Target& target) const;
  void end_pass() const { vkCmdEndRenderPass(commands); }

  /// Puts all later work after all earlier work.
  void barrier() const;
  /// The same, changing an image's layout.
  void barrier(const Image& image, VkImageLayout from, VkImageLayout to) const;
  /// Replaces an image with dense rows, and leaves it ready to be sampled.
  void copy(const vkc::VulkanBuffer& rows, const Image& image) const;
  /// From an image that is ready to be sampled. The host can read the rows once the frame is complete.
  void copy(const Image& image, const HostBuffer& rows) const;

  std::size_t index() const { return number % frames_in_flight; }

  std::int64_t number = 0;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkDescriptorPool descriptors = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
};

class Engine {
 public:
  static vkc::Result<std::unique_ptr<Engine>> create(Options options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// For vkc::adopt_device. They include the lock of the queue.
  const vkc::VulkanDevice& handles() const { return handles_; }

  /// Frames count from 0. This waits until the one `frames_in_flight` earlier is complete.
  vkc::Result<Frame> begin_frame();
  /// Submits it. With semaphores, it draws after the first, and signals the second.
  vkc::Status end_frame(const Frame& frame, VkSemaphore drawable = VK_NULL_HANDLE,
                        VkSemaphore drawn = VK_NULL_HANDLE);
  VkResult present(VkSwapchainKHR swapchain, std::uint32_t image, VkSemaphore drawn);
  vkc::Status wait_idle();

 private:
  explicit Engine(Options options);
  vkc::Status create_instance();
  vkc::Status choose_device();
  vkc::Status create_device();
  vkc::Status create_frames();

  Options options_;
  vkc::VulkanDevice handles_;
  std::unique_ptr<vkc::Instance> instance_;
  std::mutex queue_mutex_;
  std::optional<Resources> own_;
  std::array<Frame, frames_in_flight> frames_;
  std::int64_t next_frame_ = 0;
};

}  // namespace engine

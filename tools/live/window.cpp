// A GLFW window and its swapchain.
#include <algorithm>
#include <chrono>
#include <thread>

#include "core/text.h"
#include "gpu/vulkan_support.h"
#include "live/screen.h"

#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

namespace vkc::cli {
namespace {

using Clock = std::chrono::steady_clock;

Status window_failure(std::string_view what) {
  const char* reason = nullptr;
  glfwGetError(&reason);
  return failure(StatusCode::device_error, "{} ({}); to write a video instead, add --headless --output FILE",
                 what, printable(reason != nullptr ? reason : "no reason was given"));
}

/// Just above that of the fastest monitor, so that it holds back only a swapchain that does not.
Clock::duration shortest_frame() {
  int count = 0, rate = 60;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    if (const GLFWvidmode* mode = glfwGetVideoMode(monitor)) rate = std::max(rate, mode->refreshRate);
  }
  return std::chrono::round<Clock::duration>(std::chrono::duration<double>(1 / (rate + 0.4)));
}

class Window final : public Screen {
 public:
  explicit Window(std::string title) : title_(std::move(title)) {}
  ~Window() override {
    chain_.reset();
    own_.reset();
    if (surface_ != VK_NULL_HANDLE) vkDestroySurfaceKHR(engine_->handles().instance, surface_, nullptr);
    if (window_ != nullptr) glfwDestroyWindow(window_);
  }

  Result<VkRenderPass> open(engine::Engine& engine, VkExtent2D size) override {
    engine_ = &engine;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window_ = glfwCreateWindow(static_cast<int>(size.width), static_cast<int>(size.height), title_.c_str(),
                               nullptr, nullptr);
    if (window_ == nullptr) return window_failure("cannot open a window");
    glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int /*code*/, int /*action*/, int /*mods*/) {
      if (key == GLFW_KEY_ESCAPE || key == GLFW_KEY_Q) glfwSetWindowShouldClose(window, GLFW_TRUE);
    });
    VKC_TRY(check(glfwCreateWindowSurface(engine.handles().instance, window_, nullptr, &surface_),
                  "draw to the window"));
    VKC_TRY(choose_format());
    own_ = std::make_unique<engine::Resources>(engine.handles());
    chain_ = std::make_unique<engine::Resources>(engine.handles());
    for (VkSemaphore& semaphore : drawable_) {
      VKC_ASSIGN(semaphore, create_semaphore(*own_));
    }
    VKC_ASSIGN(pass_, own_->pass(format_.format, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR));
    return pass_;
  }

  bool wait_for_turn() override {
    std::this_thread::sleep_until(next_turn_);
    next_turn_ = std::max(next_turn_ + shortest_frame_, Clock::now());
    glfwPollEvents();
    return window_ == nullptr || glfwWindowShouldClose(window_) == GLFW_FALSE;
  }

  Result<std::optional<engine::Target>> acquire(const engine::Frame& frame) override {
    const std::optional<engine::Target> nowhere;
    std::pair<int, int> size;
    glfwGetFramebufferSize(window_, &size.first, &size.second);
    if (glfwGetWindowAttrib(window_, GLFW_ICONIFIED) == GLFW_TRUE) return nowhere;
    // Not every driver reports a swapchain as out of date when its window changes.
    if (std::exchange(size_, size) != size || is_stale_) VKC_TRY(create_swapchain());
    if (is_stale_) return nowhere;

    // A hidden window may never get its images back.
    constexpr std::uint64_t patience_ns = 100'000'000;
    const VkResult result = vkAcquireNextImageKHR(frame.device, swapchain_, patience_ns,
                                                  drawable_[frame.index()], VK_NULL_HANDLE, &image_);
    if (result == VK_TIMEOUT || result == VK_NOT_READY) return nowhere;
    VKC_TRY(note(result));
    return result == VK_ERROR_OUT_OF_DATE_KHR ? nowhere : targets_[image_];
  }

  Status present(const engine::Frame& frame, double /*seconds*/) override {
    VKC_TRY(engine_->end_frame(frame, drawable_[frame.index()], drawn_[image_]));
    return note(engine_->present(swapchain_, image_, drawn_[image_]));
  }

 private:
  static Result<VkSemaphore> create_semaphore(engine::Resources& owner) {
    return owner.create(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  }

  Status note(VkResult result) {
    if (result == VK_ERROR_SURFACE_LOST_KHR)
      return failure(StatusCode::device_error, "the window was destroyed");
    if (result != VK_SUBOPTIMAL_KHR && result != VK_ERROR_OUT_OF_DATE_KHR)
      return check(result, "show a frame");
    is_stale_ = true;
    return {};
  }

  /// Frames are sRGB already, so the format must not encode them again.
  Status choose_format() {
    VkPhysicalDevice device = engine_->handles().physical_device;
    VkBool32 can_present = VK_FALSE;
    vkGetPhysicalDeviceSurfaceSupportKHR(device, engine_->handles().queue_family, surface_, &can_present);
    VKC_ASSIGN(const auto offers,
               enumerate(VkSurfaceFormatKHR(), vkGetPhysicalDeviceSurfaceFormatsKHR, device, surface_));
    for (const VkSurfaceFormatKHR& offer : offers) {
      format_ = offer;
      if (can_present == VK_TRUE && offer.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
          (offer.format == VK_FORMAT_B8G8R8A8_UNORM || offer.format == engine::rgba8))
        return {};
    }
    return unsupported("expected a display of 8 bits a colour, found another; use --headless --output FILE");
  }

  /// It stays stale while the window has no area.
  Status create_swapchain() {
    VKC_TRY(engine_->wait_idle());
    chain_->clear();
    targets_.clear();
    drawn_.clear();
    VkSurfaceCapabilitiesKHR can;
    VKC_TRY(
        note(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(engine_->handles().physical_device, surface_, &can)));
    const VkExtent2D size = {
        std::clamp<uint32_t>(size_.first, can.minImageExtent.width, can.maxImageExtent.width),
        std::clamp<uint32_t>(size_.second, can.minImageExtent.height, can.maxImageExtent.height)};
    is_stale_ = size.width == 0 || size.height == 0;
    if (is_stale_) return {};

    const VkFlags first_alpha = can.supportedCompositeAlpha & -can.supportedCompositeAlpha;
    VKC_ASSIGN(swapchain_,
               chain_->create(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
                              {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                               .surface = surface_,
                               .minImageCount = std::max(can.minImageCount, can.maxImageCount == 1 ? 1U : 2U),
                               .imageFormat = format_.format,
                               .imageColorSpace = format_.colorSpace,
                               .imageExtent = size,
                               .imageArrayLayers = 1,
                               .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                               .preTransform = can.currentTransform,
                               .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(first_alpha),
                               .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                               .clipped = VK_TRUE}));
    VKC_ASSIGN(const auto handles,
               enumerate(VkImage(), vkGetSwapchainImagesKHR, engine_->handles().device, swapchain_));
    for (VkImage handle : handles) {
      VKC_ASSIGN(const engine::Image image, chain_->with_view({handle, format_.format, size}));
      VKC_ASSIGN(targets_.emplace_back(), chain_->target(image, pass_));
      VKC_ASSIGN(drawn_.emplace_back(), create_semaphore(*chain_));
    }
    return {};
  }

  std::string title_;
  engine::Engine* engine_ = nullptr;
  GLFWwindow* window_ = nullptr;
  VkSurfaceKHR surface_ = VK_NULL_HANDLE;
  VkSurfaceFormatKHR format_ = {};
  Clock::duration shortest_frame_ = shortest_frame();
  Clock::time_point next_turn_;

  std::unique_ptr<engine::Resources> own_;
  VkRenderPass pass_ = VK_NULL_HANDLE;
  std::array<VkSemaphore, engine::frames_in_flight> drawable_ = {};

  std::unique_ptr<engine::Resources> chain_;
  std::pair<int, int> size_;
  bool is_stale_ = true;
  VkSwapchainKHR swapchain_ = VK_NULL_HANDLE;
  std::vector<engine::Target> targets_;
  /// One for each image, since only getting an image back shows that its presentation has waited.
  std::vector<VkSemaphore> drawn_;
  uint32_t image_ = 0;
};

}  // namespace

Result<std::shared_ptr<void>> connect_to_display(engine::Options& options) {
  if (glfwInit() == GLFW_FALSE) return window_failure("found no display");
  std::shared_ptr<void> connection(nullptr, [](void*) { glfwTerminate(); });
  uint32_t count = 0;
  const char** extensions = glfwGetRequiredInstanceExtensions(&count);
  if (extensions == nullptr) return window_failure("found no Vulkan driver that can draw to this display");
  options.surface_extensions.assign(extensions, extensions + count);
  options.can_present = glfwGetPhysicalDevicePresentationSupport;
  return connection;
}

std::unique_ptr<Screen> create_window(std::string title) {
  return std::make_unique<Window>(std::move(title));
}

}  // namespace vkc::cli

// The example plugin in a mock of Unity, which holds it to the rules of Unity's IUnityGraphicsVulkan.h.
#include <IUnityGraphics.h>
#include <IUnityGraphicsVulkan.h>

#include "c_calls.h"

extern "C" {
void UnityPluginLoad(IUnityInterfaces* interfaces);
void UnityPluginUnload();
void* EffectCreate(vkc_model* model, void* camera, void* picture, void* numbers);
void EffectSetBudget(void* effect, double milliseconds);
const char* EffectError(void* effect);
UnityRenderingEventAndData EffectCallback();
int EffectFirstEvent();
}

namespace vkc {
namespace {

enum class Step { inspect, start, frame, stop };

class MockUnity final : IUnityGraphics, IUnityGraphicsVulkan {
 public:
  explicit MockUnity(UnityGfxRenderer renderer = kUnityGfxRendererVulkan) : renderer_(renderer) {
    UnityPluginLoad(&interfaces_);
  }
  ~MockUnity() override {
    on_device_(kUnityGfxDeviceEventShutdown);
    UnityPluginUnload();
    CHECK((on_device_ == nullptr));
  }

  static UnityVulkanImage texture(std::uint32_t width) {
    const VulkanImage image = the_app().create_image(VK_FORMAT_R8G8B8A8_SRGB, width, 2);
    return {.image = image.image,
            .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
            .format = image.format,
            .extent = {width, 2, 1}};
  }

  void draw(UnityVulkanImage& texture, const Quad& pixels) {
    const VulkanBuffer source = buffer_holding(pixels);
    the_app().run([&](VkCommandBuffer commands) {
      move_to(commands, texture, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, by_copies);
      the_app().vulkan().vkCmdCopyBufferToImage(commands, source.buffer, texture.image, texture.layout, 1,
                                                &whole_quad);
    });
  }

  /// Each in a frame of its own.
  void issue(Step step, void* effect) {
    const int event = EffectFirstEvent() + static_cast<int>(step);
    const UnityVulkanPluginEventConfig config = configs_.at(event);
    if (config.graphicsQueueAccess == kUnityVulkanGraphicsQueueAccess_Allow) {
      CHECK((config.flags & kUnityVulkanEventConfigFlag_FlushCommandBuffers) != 0);
      return EffectCallback()(event, effect);
    }
    CHECK(config.renderPassPrecondition == kUnityVulkanRenderPass_EnsureOutside);
    ++frame_;
    the_app().run([&](VkCommandBuffer commands) {
      const Watch watch;
      commands_ = commands;
      EffectCallback()(event, effect);
      commands_ = VK_NULL_HANDLE;
      CHECK(watch.submissions == 0);
    });
  }

 private:
  void move_to(VkCommandBuffer commands, UnityVulkanImage& texture, VkImageLayout layout, Usage usage) {
    record_transition(the_app().vulkan(), commands, texture.image,
                      {by_anything, usage, texture.layout, layout});
    texture.layout = layout;
  }

  UnityGfxRenderer GetRenderer() override { return renderer_; }
  void RegisterDeviceEventCallback(Callback callback) override { on_device_ = callback; }
  void UnregisterDeviceEventCallback(Callback /*callback*/) override { on_device_ = nullptr; }
  int ReserveEventIDRange(int /*count*/) override { return 700; }
  void ConfigureEvent(int event, const UnityVulkanPluginEventConfig* config) override {
    configs_[event] = *config;
  }

  UnityVulkanInstance Instance() override {
    const VulkanDevice& own = the_app().handles();
    return {own.instance, own.physical_device,        own.device,
            own.queue,    own.get_instance_proc_addr, own.queue_family};
  }

  // These fail in an event that has the queue.

  bool CommandRecordingState(UnityVulkanRecordingState* state,
                             UnityVulkanGraphicsQueueAccess /*queue*/) override {
    *state = {commands_, frame_, frame_ - 2};
    return commands_ != VK_NULL_HANDLE;
  }

  bool AccessTexture(void* texture, const VkImageSubresource* /*part*/, VkImageLayout layout,
                     VkPipelineStageFlags stage, VkAccessFlags kind, UnityVulkanResourceAccessMode /*mode*/,
                     UnityVulkanImage* image) override {
    if (commands_ == VK_NULL_HANDLE) return false;
    move_to(commands_, *static_cast<UnityVulkanImage*>(texture), layout, {stage, kind});
    *image = *static_cast<UnityVulkanImage*>(texture);
    return true;
  }

  bool AccessBuffer(void* native, VkPipelineStageFlags stage, VkAccessFlags kind,
                    UnityVulkanResourceAccessMode /*mode*/, UnityVulkanBuffer* buffer) override {
    if (commands_ == VK_NULL_HANDLE) return false;
    record_barrier(the_app().vulkan(), commands_, by_anything, {stage, kind});
    *buffer = *static_cast<UnityVulkanBuffer*>(native);
    return true;
  }

  UnityGfxRenderer renderer_;
  IUnityInterfaces interfaces_ = {
      {static_cast<IUnityGraphics*>(this), static_cast<IUnityGraphicsVulkan*>(this)}};
  Callback on_device_ = nullptr;
  std::map<int, UnityVulkanPluginEventConfig> configs_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  unsigned long long frame_ = 10;
};

void* started(MockUnity& unity, UnityVulkanImage& camera, UnityVulkanImage& picture,
              UnityVulkanBuffer* numbers) {
  void* effect = EffectCreate(inverting_model().get(), &camera, &picture, numbers);
  REQUIRE(effect != nullptr);
  EffectSetBudget(effect, 1e6);
  unity.issue(Step::inspect, effect);
  unity.issue(Step::start, effect);
  return effect;
}

std::string error_of(void* effect) { return EffectError(effect) != nullptr ? EffectError(effect) : ""; }

TEST_CASE("the Unity plugin follows a texture into a texture and a buffer, and submits only when it may") {
  MockUnity unity;
  UnityVulkanImage camera = MockUnity::texture(2), picture = MockUnity::texture(2);
  const VulkanBuffer floats = buffer_holding(std::vector<float>(quad.size()));
  UnityVulkanBuffer numbers = {floats.buffer, floats.bytes, floats.usage};
  void* effect = started(unity, camera, picture, &numbers);
  for (const auto& [shown, expected] : {std::pair(quad, inverted), std::pair(inverted, quad)}) {
    unity.draw(camera, shown);
    for (int frame = 0; frame < 5; ++frame) unity.issue(Step::frame, effect);
    REQUIRE(error_of(effect).empty());
    CHECK(pixels_in(picture.image, std::exchange(picture.layout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL)) ==
          expected);
    CHECK(elements_in<float>(floats) == std::vector<float>(shown.begin(), shown.end()));
  }
  unity.issue(Step::stop, effect);
}

TEST_CASE("the Unity plugin reports a texture of the wrong size") {
  MockUnity unity;
  UnityVulkanImage camera = MockUnity::texture(2), picture = MockUnity::texture(4);
  void* effect = started(unity, camera, picture, nullptr);
  for (int frame = 0; frame < 3; ++frame) unity.issue(Step::frame, effect);
  CHECK(error_of(effect) == "expected the picture and its texture to be RGBA8 of one size");
  unity.issue(Step::stop, effect);
}

TEST_CASE("the Unity plugin makes no effect on another renderer") {
  const MockUnity unity(kUnityGfxRendererNull);
  CHECK(EffectCreate(inverting_model().get(), nullptr, nullptr, nullptr) == nullptr);
}

}  // namespace
}  // namespace vkc

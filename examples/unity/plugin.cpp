// A Unity native plugin that runs a model on Unity's Vulkan device, a chunk in each frame. It has never run
// in Unity; docs/unity.md says what was checked.
//
// The model takes one image. Its output "picture", RGBA8 of the same size, goes to a texture, and its output
// "numbers" to a buffer if one is given.
#include <IUnityGraphics.h>
#include <IUnityGraphicsVulkan.h>

#include <atomic>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include <vkc/c/vulkan.h>

namespace {

/// Unity grants an event either its command buffer and resources, or its queue. Preparing and tearing down
/// need the queue, so they are events of their own.
enum Event { inspect_event, start_event, frame_event, stop_event, event_count };

IUnityInterfaces* interfaces = nullptr;
IUnityGraphics* graphics = nullptr;
IUnityGraphicsVulkan* unity = nullptr;
int first_event = 0;

struct Release {
  void operator()(void* handle) const { vkc_release(handle); }
};
template <class T>
using Handle = std::unique_ptr<T, Release>;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

void check(vkc_status status) { require(status == VKC_OK, vkc_last_error()); }

/// Calls a function of vkc whose last parameter gives a handle.
template <class T, class Function, class... Arguments>
Handle<T> make(Function function, Arguments... arguments) {
  T* made = nullptr;
  check(function(arguments..., &made));
  return Handle<T>(made);
}

/// Looked up through the instance, which serves the functions of a device too.
template <class Function>
Function find(const char* name) {
  const UnityVulkanInstance instance = unity->Instance();
  return reinterpret_cast<Function>(instance.getInstanceProcAddr(instance.instance, name));
}

/// Any access to a resource may change it.
UnityVulkanRecordingState recording() {
  UnityVulkanRecordingState state = {};
  require(unity->CommandRecordingState(&state, kUnityVulkanGraphicsQueueAccess_DontCare),
          "Unity is not recording");
  return state;
}

UnityVulkanImage access(void* texture, VkImageLayout layout, VkPipelineStageFlags stage, VkAccessFlags kind) {
  UnityVulkanImage image = {};
  require(unity->AccessTexture(texture, UnityVulkanWholeImage, layout, stage, kind,
                               kUnityVulkanResourceAccess_PipelineBarrier, &image),
          "Unity does not know a texture; call Create() on it first");
  return image;
}

/// All but `budget_ms` and error() belong to Unity's rendering.
class Effect {
 public:
  Effect(vkc_model* model, void* camera, void* picture, void* numbers)
      : model_(model), camera_(camera), picture_(picture), numbers_(numbers) {
    vkc_retain(model);
  }

  void handle(int event) {
    try {
      if (failed_) return;
      if (event == inspect_event) source_ = access_camera();
      if (event == start_event) start();
      if (event == frame_event) frame();
    } catch (const std::exception& failure) {
      error_ = failure.what();
      failed_ = true;
    }
  }

  const char* error() const { return failed_ ? error_.c_str() : nullptr; }

  std::atomic<double> budget_ms = 4;

 private:
  UnityVulkanImage access_camera() const {
    return access(camera_, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                  VK_ACCESS_SHADER_READ_BIT);
  }

  void start() {
    const UnityVulkanInstance instance = unity->Instance();
    const vkc_vulkan_device handles = {.size = sizeof handles,
                                       .queue_family = instance.queueFamilyIndex,
                                       .get_instance_proc_addr = instance.getInstanceProcAddr,
                                       .instance = instance.instance,
                                       .physical_device = instance.physicalDevice,
                                       .device = instance.device,
                                       .queue = instance.graphicsQueue};
    const vkc_vulkan_image image = {.size = sizeof image,
                                    .format = source_.format,
                                    .image = source_.image,
                                    .width = source_.extent.width,
                                    .height = source_.extent.height,
                                    .tiling = source_.tiling};
    const vkc_stream_options options = {.size = sizeof options, .precision = VKC_PRECISION_AUTO};
    device_ = make<vkc_device>(vkc_device_adopt, &handles);
    frame_ = make<vkc_tensor>(vkc_wrap_image_input, device_.get(), &image);
    scheduler_ = make<vkc_scheduler>(vkc_scheduler_create, device_.get(), nullptr);
    stream_ = make<vkc_stream>(vkc_stream_create, model_.get(), scheduler_.get(), &options);
    check(vkc_stream_prepare_image(stream_.get(), image.width, image.height));
    copy_to_image_ = find<PFN_vkCmdCopyBufferToImage>("vkCmdCopyBufferToImage");
    copy_to_buffer_ = find<PFN_vkCmdCopyBuffer>("vkCmdCopyBuffer");
  }

  /// Records, and submits nothing.
  void frame() {
    if (stream_ == nullptr) return;
    require(access_camera().image == source_.image, "the camera's texture was made anew; restart the effect");
    const UnityVulkanRecordingState state = recording();
    const auto number = static_cast<int64_t>(state.currentFrameNumber);
    check(vkc_scheduler_frames_complete(scheduler_.get(), static_cast<int64_t>(state.safeFrameNumber)));
    check(vkc_stream_submit(stream_.get(), frame_.get(), number));
    check(vkc_scheduler_record(scheduler_.get(), VKC_PACE_MILLISECONDS, budget_ms, state.commandBuffer,
                               number));
    check(vkc_device_poll(device_.get()));
    const auto result = make<vkc_result>(vkc_stream_lease, stream_.get(), number);
    if (result == nullptr) return;
    copy_picture(make<vkc_tensor>(vkc_result_get_output, result.get(), "picture").get());
    if (numbers_ != nullptr)
      copy_numbers(make<vkc_tensor>(vkc_result_get_output, result.get(), "numbers").get());
  }

  static vkc_vulkan_buffer buffer_of(vkc_tensor* output) {
    vkc_vulkan_buffer buffer = {.size = sizeof buffer};
    check(vkc_tensor_get_buffer(output, &buffer));
    return buffer;
  }

  void copy_picture(vkc_tensor* output) const {
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const UnityVulkanImage to =
        access(picture_, layout, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
    vkc_tensor_info info = {.size = sizeof info};
    check(vkc_tensor_get_info(output, &info));
    require((to.format == VK_FORMAT_R8G8B8A8_UNORM || to.format == VK_FORMAT_R8G8B8A8_SRGB) &&
                (to.usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) != 0 && info.dtype == VKC_U8 && info.rank == 3 &&
                info.shape[0] == to.extent.height && info.shape[1] == to.extent.width,
            "expected the picture and its texture to be RGBA8 of one size");
    const vkc_vulkan_buffer from = buffer_of(output);
    const VkBufferImageCopy region = {.bufferOffset = from.offset,
                                      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = to.extent};
    copy_to_image_(recording().commandBuffer, from.buffer, to.image, layout, 1, &region);
  }

  void copy_numbers(vkc_tensor* output) const {
    UnityVulkanBuffer to = {};
    require(unity->AccessBuffer(numbers_, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                                kUnityVulkanResourceAccess_PipelineBarrier, &to),
            "Unity does not know the buffer");
    const vkc_vulkan_buffer from = buffer_of(output);
    require((to.usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT) != 0 && to.sizeInBytes >= from.bytes,
            "expected a buffer that can be copied to, with four bytes for each of the numbers");
    const VkBufferCopy region = {.srcOffset = from.offset, .size = from.bytes};
    copy_to_buffer_(recording().commandBuffer, from.buffer, to.buffer, 1, &region);
  }

  Handle<vkc_model> model_;
  void *camera_, *picture_, *numbers_;
  UnityVulkanImage source_ = {};
  Handle<vkc_device> device_;
  Handle<vkc_tensor> frame_;
  Handle<vkc_scheduler> scheduler_;
  Handle<vkc_stream> stream_;
  PFN_vkCmdCopyBufferToImage copy_to_image_ = nullptr;
  PFN_vkCmdCopyBuffer copy_to_buffer_ = nullptr;
  std::string error_;
  std::atomic<bool> failed_ = false;
};

void UNITY_INTERFACE_API on_render_event(int id, void* data) {
  auto* effect = static_cast<Effect*>(data);
  if (id - first_event != stop_event) return effect->handle(id - first_event);
  // Unity has submitted the frames that use the effect's memory.
  find<PFN_vkQueueWaitIdle>("vkQueueWaitIdle")(unity->Instance().graphicsQueue);
  delete effect;
}

void UNITY_INTERFACE_API on_device_event(UnityGfxDeviceEventType type) {
  if (type == kUnityGfxDeviceEventShutdown) unity = nullptr;
  if (type != kUnityGfxDeviceEventInitialize || graphics->GetRenderer() != kUnityGfxRendererVulkan) return;
  unity = interfaces->Get<IUnityGraphicsVulkan>();
  const UnityVulkanPluginEventConfig records = {kUnityVulkanRenderPass_EnsureOutside,
                                                kUnityVulkanGraphicsQueueAccess_DontCare,
                                                kUnityVulkanEventConfigFlag_EnsurePreviousFrameSubmission |
                                                    kUnityVulkanEventConfigFlag_ModifiesCommandBuffersState};
  const UnityVulkanPluginEventConfig submits = {
      kUnityVulkanRenderPass_DontCare, kUnityVulkanGraphicsQueueAccess_Allow,
      kUnityVulkanEventConfigFlag_EnsurePreviousFrameSubmission |
          kUnityVulkanEventConfigFlag_FlushCommandBuffers | kUnityVulkanEventConfigFlag_SyncWorkerThreads};
  for (const int event : {inspect_event, frame_event}) unity->ConfigureEvent(first_event + event, &records);
  for (const int event : {start_event, stop_event}) unity->ConfigureEvent(first_event + event, &submits);
}

}  // namespace

extern "C" {

UNITY_INTERFACE_EXPORT void UNITY_INTERFACE_API UnityPluginLoad(IUnityInterfaces* given) {
  interfaces = given;
  graphics = interfaces->Get<IUnityGraphics>();
  first_event = graphics->ReserveEventIDRange(event_count);
  graphics->RegisterDeviceEventCallback(on_device_event);
  on_device_event(kUnityGfxDeviceEventInitialize);  // It may have come before the plugin was loaded.
}

UNITY_INTERFACE_EXPORT void UNITY_INTERFACE_API UnityPluginUnload() {
  graphics->UnregisterDeviceEventCallback(on_device_event);
}

/// Null unless Unity renders with Vulkan. The stop event frees it.
UNITY_INTERFACE_EXPORT void* UNITY_INTERFACE_API EffectCreate(vkc_model* model, void* camera, void* picture,
                                                              void* numbers) {
  return unity != nullptr ? new (std::nothrow) Effect(model, camera, picture, numbers) : nullptr;
}

UNITY_INTERFACE_EXPORT void UNITY_INTERFACE_API EffectSetBudget(void* effect, double milliseconds) {
  static_cast<Effect*>(effect)->budget_ms = milliseconds;
}

/// Null while all is well. After a failure the effect does nothing more.
UNITY_INTERFACE_EXPORT const char* UNITY_INTERFACE_API EffectError(void* effect) {
  return static_cast<Effect*>(effect)->error();
}

UNITY_INTERFACE_EXPORT UnityRenderingEventAndData UNITY_INTERFACE_API EffectCallback() {
  return on_render_event;
}
UNITY_INTERFACE_EXPORT int UNITY_INTERFACE_API EffectFirstEvent() { return first_event; }

}  // extern "C"

#include "gpu/context.h"

#include "gpu/floor.h"

namespace vkc {
namespace {

Status check_complete(const VulkanDevice& device) {
  const std::initializer_list<std::pair<std::string_view, bool>> fields = {
      {"get_instance_proc_addr", device.get_instance_proc_addr != nullptr},
      {"instance", device.instance != VK_NULL_HANDLE},
      {"physical_device", device.physical_device != VK_NULL_HANDLE},
      {"device", device.device != VK_NULL_HANDLE},
      {"queue", device.queue != VK_NULL_HANDLE},
      {"lock_queue", device.lock_queue || !device.unlock_queue},
      {"unlock_queue", device.unlock_queue || !device.lock_queue}};
  for (const auto& [name, is_set] : fields) {
    if (!is_set) return invalid("expected a value for VulkanDevice::{}, found none", name);
  }
  return {};
}

}  // namespace

Result<Device> GpuContext::open(const DeviceOptions& options, Loader loader) {
  std::shared_ptr<GpuContext> self(new GpuContext());
  VKC_ASSIGN(self->own_instance_, Instance::create(options.on_validation_message, {}, std::move(loader)));
  self->functions_ = self->own_instance_->functions();
  VKC_ASSIGN(self->adapter_, self->own_instance_->choose_adapter(options.index));
  if (options.floor) clamp_to_floor(self->adapter_);
  VKC_ASSIGN(VkDevice device, self->own_instance_->create_device(self->adapter_));
  VKC_TRY(self->vulkan_.load(self->functions_, device));
  VkQueue queue = VK_NULL_HANDLE;
  self->vulkan_.vkGetDeviceQueue(device, self->adapter_.queue_family, 0, &queue);
  VKC_TRY(self->start(queue, {.timeout = options.timeout}));
  return Device(std::move(self));
}

Result<Device> GpuContext::adopt(const VulkanDevice& device) {
  VKC_TRY(check_complete(device));
  std::shared_ptr<GpuContext> self(new GpuContext());
  VKC_ASSIGN(self->functions_, InstanceFunctions::load(device.get_instance_proc_addr, device.instance));
  VKC_TRY(self->vulkan_.load(self->functions_, device.device));
  VKC_ASSIGN(self->adapter_,
             describe_adapter(self->functions_, device.physical_device, device.queue_family, device.enabled));
  if (device.floor) clamp_to_floor(self->adapter_);
  const auto set_lock = [lock = device.lock_queue, unlock = device.unlock_queue](bool locks) {
    if (lock) (locks ? lock : unlock)();
  };
  VKC_TRY(self->start(device.queue, {set_lock, device.timeout}));
  return Device(std::move(self));
}

Status GpuContext::start(VkQueue queue, Queue::Options options) {
  pipelines_ = std::make_unique<Pipelines>(vulkan_);
  VKC_ASSIGN(queue_, Queue::create(vulkan_, queue, adapter_.queue_family, std::move(options)));
  return {};
}

GpuContext::~GpuContext() {
  queue_.reset();
  pipelines_.reset();
  if (own_instance_ && vulkan_.vkDestroyDevice != nullptr) vulkan_.vkDestroyDevice(vulkan_.device, nullptr);
}

Result<Device> adopt_device(const VulkanDevice& device) {
  return without_exceptions([&] { return GpuContext::adopt(device); });
}

Result<std::vector<DeviceInfo>> Device::list() {
  return without_exceptions([]() -> Result<std::vector<DeviceInfo>> {
    VKC_ASSIGN(const std::unique_ptr<Instance> instance, Instance::create({}));
    std::vector<DeviceInfo> infos;
    for (const Adapter& adapter : instance->adapters()) infos.push_back(adapter.info);
    return infos;
  });
}

Result<Device> Device::create(const DeviceOptions& options) {
  return without_exceptions([&] { return GpuContext::open(options); });
}

const DeviceInfo& Device::info() const { return context_->adapter().info; }
Transfers Device::transfers() const { return context_->transfers(); }

void Device::poll() const {
  // A callback may let go of this very handle.
  const std::shared_ptr<GpuContext> kept = context_;
  kept->queue().poll();
}

Status Device::wait() const {
  Status status = context_->queue().wait(context_->queue().latest());
  poll();
  return status;
}

}  // namespace vkc

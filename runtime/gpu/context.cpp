#include "gpu/context.h"

#include <algorithm>

namespace vkc {
namespace {

int preference(const Adapter& adapter) {
  switch (adapter.type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
    default: return 1;
  }
}

Result<Adapter> choose_adapter(const std::vector<Adapter>& adapters, std::optional<std::size_t> index) {
  if (!index) {
    return *std::max_element(adapters.begin(), adapters.end(), [](const Adapter& a, const Adapter& b) {
      return preference(a) < preference(b);
    });
  }
  if (*index < adapters.size()) return adapters[*index];
  return invalid("expected a device number from 0 to {}, found {}; `vkc devices` lists them",
                 adapters.size() - 1, *index);
}

}  // namespace

Result<Device> GpuContext::open(const DeviceOptions& options) {
  VKC_ASSIGN(std::unique_ptr<Instance> instance, Instance::create(options.on_validation_message));
  VKC_ASSIGN(Adapter adapter, choose_adapter(instance->adapters(), options.index));
  VKC_ASSIGN(const Vulkan vulkan, instance->create_device(adapter));
  auto context = std::make_shared<GpuContext>(std::move(instance), adapter, vulkan);
  VkQueue queue = VK_NULL_HANDLE;
  vulkan.vkGetDeviceQueue(vulkan.device, adapter.queue_family, 0, &queue);
  VKC_ASSIGN(context->queue_, Queue::create(context->vulkan_, queue, adapter.queue_family, {}));
  return Device(std::move(context));
}

GpuContext::GpuContext(std::unique_ptr<Instance> instance, Adapter adapter, const Vulkan& vulkan)
    : instance_(std::move(instance)),
      adapter_(std::move(adapter)),
      vulkan_(vulkan),
      pipelines_(std::make_unique<Pipelines>(vulkan_)) {}

GpuContext::~GpuContext() {
  queue_.reset();
  pipelines_.reset();
  vulkan_.vkDestroyDevice(vulkan_.device, nullptr);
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
void Device::poll() const { context_->queue().poll(); }

Status Device::wait() const {
  Status status = context_->queue().wait(context_->queue().latest());
  poll();
  return status;
}

}  // namespace vkc

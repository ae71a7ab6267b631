// vkc devices: the Vulkan devices, by the numbers that --device takes.
#include "commands/commands.h"
#include "core/errors.h"

namespace vkc::cli {
namespace {

Status list_devices(Backend& /*unused*/) {
  VKC_ASSIGN(const std::vector<DeviceInfo> devices, Device::list());
  for (size_t i = 0; i < devices.size(); ++i) {
    const DeviceInfo& device = devices[i];
    fmt::print("{}: {} ({}), {}, Vulkan {}\n", i, device.name, device.kind, device.driver,
               device.vulkan_version);
  }
  return {};
}

}  // namespace

Command devices_command() { return {"devices", "List the Vulkan devices", list_devices}; }

}  // namespace vkc::cli

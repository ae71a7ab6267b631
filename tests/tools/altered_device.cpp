#include "altered_device.h"

#include "support/example.h"

namespace vkc {
namespace {

/// Vulkan's function pointers carry no state. They are all looked up while the device is adopted.
std::pair<std::string_view, PFN_vkVoidFunction> alteration;

PFN_vkVoidFunction find_on_device(VkDevice device, const char* name) {
  return name == alteration.first ? alteration.second
                                  : VKC_FIND(true_driver(), vkGetDeviceProcAddr)(device, name);
}

PFN_vkVoidFunction find_on_instance(VkInstance instance, const char* name) {
  if (name == std::string_view("vkGetDeviceProcAddr"))
    return reinterpret_cast<PFN_vkVoidFunction>(find_on_device);
  return name == alteration.first ? alteration.second
                                  : true_driver().handles().get_instance_proc_addr(instance, name);
}

}  // namespace

Device altered_device(std::string_view name, PFN_vkVoidFunction replacement) {
  alteration = {name, replacement};
  VulkanDevice handles = true_driver().handles();
  handles.get_instance_proc_addr = find_on_instance;
  return must(adopt_device(handles));
}

}  // namespace vkc

#include "gpu/vulkan_support.h"

namespace vkc {

Status check(VkResult result, std::string_view action) {
  const auto failed = [&](StatusCode code, std::string_view reason) {
    return failure(code, "Vulkan could not {}: {}", action, reason);
  };
  switch (result) {
    case VK_SUCCESS: return {};
    case VK_ERROR_OUT_OF_HOST_MEMORY: return failed(StatusCode::out_of_memory, "out of host memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return failed(StatusCode::out_of_memory, "out of device memory; use a smaller input or model");
    case VK_ERROR_DEVICE_LOST:
      return failed(StatusCode::device_error, "the device was lost; create a new one");
    case VK_ERROR_INITIALIZATION_FAILED:
      return failed(StatusCode::device_error, "the driver failed to start");
    default: return failed(StatusCode::device_error, fmt::format("VkResult {}", static_cast<int>(result)));
  }
}

}  // namespace vkc

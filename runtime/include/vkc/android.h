// Android's camera buffers as inputs. This has never run on Android; docs/phones.md says what was checked.
#pragma once

#include <cstdint>

#include "vkc/device_tensor.h"

struct AHardwareBuffer;

#pragma GCC visibility push(default)
namespace vkc {

/// The buffer as an image input, with no copy on the host. It needs AHARDWAREBUFFER_USAGE_GPU_SAMPLED_IMAGE,
/// and its size is the one that AHardwareBuffer_describe gives. The result holds a reference to it.
///
/// This is slow, so keep one result for each buffer of the camera's pool. An adopted device needs the
/// extensions of vulkan_wishes(), and for YCbCr its sampler_ycbcr_conversion.
Result<DeviceTensor> wrap_hardware_buffer(const Device& device, AHardwareBuffer* buffer, std::uint32_t width,
                                          std::uint32_t height);

}  // namespace vkc
#pragma GCC visibility pop

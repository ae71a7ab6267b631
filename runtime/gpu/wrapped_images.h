#pragma once

#include <memory>

#include "gpu/context.h"
#include "vkc/vulkan.h"

namespace vkc {

Status check_image_size(const GpuContext& context, std::uint32_t width, std::uint32_t height);

/// wrap_image_input, which also keeps `owner` until the last handle is gone and the GPU is done with it.
Result<DeviceTensor> wrap_owned_image_input(const Device& device, const VulkanImage& image,
                                            const ImageSampling& sampling, std::shared_ptr<const void> owner);

}  // namespace vkc

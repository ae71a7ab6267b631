// The floor: what every Vulkan 1.1 phone gives, by the specification and Android's 2022 baseline profile.
#pragma once

#include "gpu/adapter.h"
#include "plan/plan.h"

namespace vkc {

inline constexpr VkPhysicalDeviceLimits floor_limits = {.maxImageDimension2D = 4096,
                                                        .maxImageArrayLayers = 256,
                                                        .maxTexelBufferElements = 65536,
                                                        .maxUniformBufferRange = 16 << 10,
                                                        .maxStorageBufferRange = 128 << 20,
                                                        .maxPushConstantsSize = 128,
                                                        .maxMemoryAllocationCount = 4096,
                                                        .maxPerStageDescriptorUniformBuffers = 12,
                                                        .maxPerStageDescriptorStorageBuffers = 4,
                                                        .maxPerStageDescriptorSampledImages = 16,
                                                        .maxPerStageDescriptorStorageImages = 4,
                                                        .maxComputeSharedMemorySize = 16 << 10,
                                                        .maxComputeWorkGroupCount = {65535, 65535, 65535},
                                                        .maxComputeWorkGroupInvocations = 128,
                                                        .maxComputeWorkGroupSize = {128, 128, 64},
                                                        .minUniformBufferOffsetAlignment = 256,
                                                        .minStorageBufferOffsetAlignment = 256};

/// Makes the adapter a device that has no more than the floor.
void clamp_to_floor(Adapter& adapter);

/// Measures each dispatch, its bindings and its SPIR-V against the floor. Planning never goes past a limit,
/// so a failure is a fault in vkc.
Status check_within_floor(const Plan& plan);

}  // namespace vkc

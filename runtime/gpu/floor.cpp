#include "gpu/floor.h"

#include <map>
#include <set>

#include "core/errors.h"
#include "gpu/kernel_needs.h"
#include "gpu/pipelines.h"
#include "gpu/spirv_specializer.h"

namespace vkc {
namespace {

Status at_most(std::int64_t limit, std::int64_t found, std::string_view what) {
  if (found <= limit) return {};
  return failure(StatusCode::internal, "expected at most {} {} on the floor, found {}; please report it",
                 limit, what, found);
}

Status check_floor_binding(const Resource& resource, const Binding& binding, const KernelBinding& slot) {
  if (const std::optional<ImageExtent>& image = resource.image) {
    VKC_TRY(at_most(floor_limits.maxImageArrayLayers, image->layers, "layers in an image"));
    return at_most(floor_limits.maxImageDimension2D, std::max(image->width, image->height),
                   "pixels along an image's side");
  }
  VKC_TRY(at_most(
      0, (resource.place + binding.first_byte) % std::int64_t{floor_limits.minStorageBufferOffsetAlignment},
      "bytes past an aligned offset"));
  if (binding.storage == Storage::uniform)
    return at_most(floor_limits.maxUniformBufferRange, binding.bytes, "bytes in a uniform buffer");
  if (binding.storage == Storage::buffer)
    return at_most(floor_limits.maxStorageBufferRange, binding.bytes, "bytes in a storage buffer");
  const bool halves = resource.halves && slot.holds != KernelBinding::Holds::weights;
  return at_most(floor_limits.maxTexelBufferElements, binding.bytes / (halves ? 8 : 16),
                 "texels in a buffer");
}

Status check_floor_bindings(const Plan& plan, const Dispatch& dispatch) {
  std::map<VkDescriptorType, std::int64_t> counts;
  for (std::size_t i = 0; i < dispatch.bindings.size(); ++i) {
    const Binding& binding = dispatch.bindings[i];
    const KernelBinding& slot = dispatch.kernel->bindings[i];
    VKC_TRY(check_floor_binding(plan.resources[binding.resource], binding, slot));
    ++counts[descriptor_type(binding.storage, slot.writes)];
  }
  VKC_TRY(at_most(floor_limits.maxPerStageDescriptorStorageBuffers, counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER],
                  "storage buffers"));
  VKC_TRY(at_most(floor_limits.maxPerStageDescriptorUniformBuffers, counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER],
                  "uniform buffers"));
  VKC_TRY(at_most(floor_limits.maxPerStageDescriptorStorageImages,
                  counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + counts[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER],
                  "storage images"));
  return at_most(floor_limits.maxPerStageDescriptorSampledImages,
                 counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] + counts[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER],
                 "sampled images");
}

Status check_floor_kernel(const Dispatch& dispatch) {
  VKC_ASSIGN(const KernelNeeds needs,
             needs_of(specialize_spirv(spirv_of(*dispatch.kernel), dispatch.specialization)));
  const auto [x, y, z] = needs.group_size;
  VKC_TRY(at_most(floor_limits.maxComputeWorkGroupInvocations, x * y * z, "invocations in a workgroup"));
  VKC_TRY(at_most(floor_limits.maxComputeWorkGroupSize[2], z, "invocations along z"));
  VKC_TRY(at_most(floor_limits.maxComputeSharedMemorySize, needs.shared_bytes, "bytes of shared memory"));
  return at_most(0, needs.optional_capabilities, "optional SPIR-V capabilities");
}

Status check_floor_dispatch(const Plan& plan, const Dispatch& dispatch) {
  VKC_TRY(at_most(floor_limits.maxComputeWorkGroupCount[0],
                  std::max({dispatch.groups[0], dispatch.groups[1], dispatch.group_depth}),
                  "workgroups along an axis"));
  VKC_TRY(at_most(floor_limits.maxPushConstantsSize, dispatch.kernel->push_bytes, "bytes of push constants"));
  return check_floor_bindings(plan, dispatch);
}

}  // namespace

void clamp_to_floor(Adapter& adapter) {
  adapter.is_floor = true;
  // Its caches and timings are not the whole device's.
  adapter.info.name += " (floor)";
  // Planning sees only the traits, whose defaults are the floor. These are what the runtime reads.
  VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  limits.maxMemoryAllocationCount = floor_limits.maxMemoryAllocationCount;
  limits.minUniformBufferOffsetAlignment = floor_limits.minUniformBufferOffsetAlignment;
  limits.minStorageBufferOffsetAlignment = floor_limits.minStorageBufferOffsetAlignment;
  adapter.max_allocation_bytes = VkDeviceSize{1} << 30;
  adapter.features = {.sampler_ycbcr_conversion = adapter.features.sampler_ycbcr_conversion};
  adapter.traits = {.family = adapter.traits.family,
                    .max_loop_iterations = adapter.traits.max_loop_iterations,
                    .compute_units = adapter.traits.compute_units};
  adapter.timestamp_bits = 0;
  adapter.nanoseconds_per_tick = 0;
}

Status check_within_floor(const Plan& plan) {
  std::set<std::pair<const Kernel*, std::vector<std::uint32_t>>> measured;
  for (const Dispatch& dispatch : plan.dispatches) {
    VKC_TRY(check_floor_dispatch(plan, dispatch).with_context(dispatch.label));
    // A custom shader was held to the floor when it was made.
    if (dispatch.foreign == nullptr && measured.emplace(dispatch.kernel, dispatch.specialization).second)
      VKC_TRY(check_floor_kernel(dispatch).with_context(dispatch.label));
  }
  return {};
}

}  // namespace vkc

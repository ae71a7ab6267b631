#include "gpu/executable.h"

#include "core/shapes.h"

namespace vkc {

Result<std::unique_ptr<Executable>> Executable::create(std::shared_ptr<GpuContext> context, Plan plan,
                                                       std::optional<bool> staged) {
  const bool discrete = context->adapter().type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  std::unique_ptr<Executable> self(new Executable(std::move(context), std::move(plan)));
  VKC_ASSIGN(self->memory_, PlanMemory::create(*self->context_, self->plan_, staged.value_or(discrete)));
  for (Resource& resource : self->plan_.resources) resource.contents = std::vector<uint32_t>();

  VKC_TRY(self->create_descriptor_pool());
  for (const Dispatch& dispatch : self->plan_.dispatches) {
    VKC_ASSIGN(self->steps_.emplace_back(), self->create_step(dispatch));
  }
  for (size_t segment = 0; segment <= self->plan_.jumps.size(); ++segment) {
    const auto record = [&](VkCommandBuffer commands) { self->record_segment(commands, segment); };
    VKC_ASSIGN(self->segments_.emplace_back(), Commands::create(*self->context_, record));
  }
  return self;
}

std::span<uint32_t> Executable::words(const Resource& resource) const {
  return memory_.mapped().words().subspan(resource.place / sizeof(uint32_t),
                                          resource.bytes / sizeof(uint32_t));
}

std::span<uint32_t> Executable::words(const HostTensor& tensor) const {
  return words(plan_.resources[tensor.resource]).subspan(tensor.first_word, element_count(tensor.shape));
}

void Executable::record(VkCommandBuffer commands, size_t first, size_t end) const {
  const Vulkan& vulkan = context_->vulkan();
  for (size_t i = first; i < end; ++i) {
    const Dispatch& dispatch = plan_.dispatches[i];
    const auto& [pipeline, descriptors] = steps_[i];
    if (i == first || dispatch.barrier_before) record_barrier(vulkan, commands, by_kernels, by_kernels);
    vulkan.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    vulkan.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                                   &descriptors, 0, nullptr);
    vulkan.vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                              dispatch.kernel->push_bytes, dispatch.push_constants.data());
    vulkan.vkCmdDispatch(commands, dispatch.groups[0], dispatch.groups[1], 1);
  }
}

void Executable::record_segment(VkCommandBuffer commands, size_t segment) const {
  const std::vector<Jump>& jumps = plan_.jumps;
  const bool is_last = segment == jumps.size();
  if (segment == 0) memory_.record_upload(commands);
  record(commands, segment == 0 ? 0 : jumps[segment - 1].end, is_last ? steps_.size() : jumps[segment].end);
  if (is_last) return memory_.record_download(commands);
  if (const std::optional<HostTensor>& condition = jumps[segment].condition)
    memory_.record_download(commands, plan_.resources[condition->resource]);
}

Status Executable::run() const {
  VKC_TRY(memory_.mapped().flush());
  for (size_t segment = 0;;) {
    VKC_TRY(segments_[segment].run_and_wait());
    VKC_TRY(memory_.mapped().invalidate());
    if (segment == plan_.jumps.size()) return {};
    const Jump& jump = plan_.jumps[segment];
    segment = jump.condition && words(*jump.condition)[0] == 0 ? jump.otherwise : jump.next;
  }
}

Result<std::vector<double>> Executable::profile() const {
  const Vulkan& vulkan = context_->vulkan();
  const Adapter& adapter = context_->adapter();
  if (adapter.timestamp_bits == 0)
    return unsupported("{} has no timestamps to profile with", adapter.info.name);
  const auto count = static_cast<uint32_t>(steps_.size() + 1);
  VKC_ASSIGN(const auto queries, vulkan.create(vulkan.vkCreateQueryPool, vulkan.vkDestroyQueryPool,
                                               {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                .queryCount = count},
                                               "create timestamps"));
  const auto record_timed_run = [&](VkCommandBuffer commands) {
    vulkan.vkCmdResetQueryPool(commands, *queries, 0, count);
    for (uint32_t i = 0; i < count; ++i) {
      if (i > 0) record(commands, i - 1, i);
      vulkan.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *queries, i);
    }
  };
  VKC_ASSIGN(const Commands commands, Commands::create(*context_, record_timed_run));
  VKC_TRY(commands.run_and_wait());

  std::vector<std::uint64_t> ticks(count);
  VKC_TRY(check(vulkan.vkGetQueryPoolResults(vulkan.device, *queries, 0, count, std::span(ticks).size_bytes(),
                                             ticks.data(), sizeof(ticks[0]),
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "read timestamps"));
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - adapter.timestamp_bits);
  std::vector<double> milliseconds;
  for (uint32_t i = 1; i < count; ++i) {
    milliseconds.push_back(static_cast<double>((ticks[i] - ticks[i - 1]) & mask) *
                           adapter.nanoseconds_per_tick / 1e6);
  }
  return milliseconds;
}

Status Executable::create_descriptor_pool() {
  if (plan_.dispatches.empty()) return {};
  std::map<VkDescriptorType, uint32_t> counts;
  for (const Dispatch& dispatch : plan_.dispatches) {
    for (size_t i = 0; i < dispatch.bindings.size(); ++i)
      ++counts[descriptor_type(dispatch.bindings[i].storage, dispatch.kernel->bindings[i].writes)];
  }
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(counts.size());
  for (const auto& [type, count] : counts) sizes.push_back({type, count});
  const Vulkan& vulkan = context_->vulkan();
  VKC_ASSIGN(descriptor_pool_, vulkan.create(vulkan.vkCreateDescriptorPool, vulkan.vkDestroyDescriptorPool,
                                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = static_cast<uint32_t>(plan_.dispatches.size()),
                                              .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                              .pPoolSizes = sizes.data()},
                                             "create descriptors"));
  return {};
}

Result<Executable::Step> Executable::create_step(const Dispatch& dispatch) {
  const Vulkan& vulkan = context_->vulkan();
  Step step = {};
  VKC_ASSIGN(step.pipeline, context_->pipelines().get(dispatch));
  const VkDescriptorSetAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                  .descriptorPool = *descriptor_pool_,
                                                  .descriptorSetCount = 1,
                                                  .pSetLayouts = &step.pipeline.set_layout};
  VKC_TRY(check(vulkan.vkAllocateDescriptorSets(vulkan.device, &allocation, &step.descriptors),
                "create descriptors"));
  for (uint32_t number = 0; number < dispatch.bindings.size(); ++number) {
    VKC_TRY(write_descriptor(step.descriptors, number, dispatch.kernel->bindings[number],
                             dispatch.bindings[number]));
  }
  return step;
}

Status Executable::write_descriptor(VkDescriptorSet set, uint32_t number, const KernelBinding& slot,
                                    const Binding& binding) {
  const Vulkan& vulkan = context_->vulkan();
  const Resource& resource = plan_.resources[binding.resource];
  VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                .dstSet = set,
                                .dstBinding = number,
                                .descriptorCount = 1,
                                .descriptorType = descriptor_type(binding.storage, slot.writes)};
  const VkDescriptorBufferInfo range = {memory_.buffer(resource),
                                        static_cast<VkDeviceSize>(resource.place + binding.first_byte),
                                        static_cast<VkDeviceSize>(binding.bytes)};
  VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  if (binding.storage == Storage::image) {
    image.imageView = memory_.image_view(resource);
    write.pImageInfo = &image;
  } else if (binding.storage == Storage::texel_buffer) {
    Owned<VkBufferView>& view = texel_views_[binding];
    if (*view == VK_NULL_HANDLE) {
      VKC_ASSIGN(view, vulkan.create(vulkan.vkCreateBufferView, vulkan.vkDestroyBufferView,
                                     {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                      .buffer = range.buffer,
                                      .format = slot.holds == KernelBinding::Holds::weights
                                                    ? VK_FORMAT_R32G32B32A32_UINT
                                                    : texel_format(resource.halves),
                                      .offset = range.offset,
                                      .range = range.range},
                                     "create a texel buffer"));
    }
    write.pTexelBufferView = view.address();
  } else {
    write.pBufferInfo = &range;
  }
  vulkan.vkUpdateDescriptorSets(vulkan.device, 1, &write, 0, nullptr);
  return {};
}

}  // namespace vkc

#include "gpu/wiring.h"

#include <set>

#include "core/shapes.h"
#include "core/text.h"
#include "gpu/executable.h"

namespace vkc {

/// Decides, port by port, whether kernels use the range itself or a copy of it.
class Router {
 public:
  Router(Wiring& wiring, const Executable& executable) : wiring_(wiring), executable_(executable) {}

  Status route(const Ports& ports) {
    const Plan& plan = executable_.plan();
    const std::vector<Port> inputs = paired(plan.inputs, ports.inputs, ports.input_infos, "input");
    std::vector<Port> outputs = paired(plan.outputs, ports.outputs, ports.output_infos, "output");
    if (plan.ledger) outputs.push_back({&*plan.ledger, ports.ledger, "the ledger"});
    VKC_TRY(check_sizes(inputs));
    VKC_TRY(check_sizes(outputs));
    VKC_TRY(check_apart(outputs));

    survey_resources();
    for (const Port& input : inputs) VKC_TRY(route_input(input, outputs));
    for (const Port& output : outputs) move_if_possible(output);
    for (const Port& output : outputs) VKC_TRY(route_output(output));
    return {};
  }

 private:
  struct Port {
    const HostTensor* tensor;
    std::optional<BufferRange> range;
    std::string name;

    bool overlaps(const Port& other) const { return range && other.range && range->overlaps(*other.range); }
  };

  static std::vector<Port> paired(const std::vector<HostTensor>& tensors,
                                  const std::vector<std::optional<BufferRange>>& ranges,
                                  std::span<const TensorInfo> infos, std::string_view role) {
    std::vector<Port> ports;
    for (size_t i = 0; i < tensors.size(); ++i) {
      const std::string name = i < infos.size() ? in_quotes(infos[i].name) : std::to_string(i);
      ports.push_back(
          {&tensors[i], i < ranges.size() ? ranges[i] : std::nullopt, fmt::format("{} {}", role, name)});
    }
    return ports;
  }

  static Status check_sizes(std::span<const Port> ports) {
    for (const Port& port : ports) {
      if (!port.range || port.range->bytes >= port_bytes(*port.tensor)) continue;
      return invalid("{}: expected {} bytes, found {}", port.name, port_bytes(*port.tensor),
                     port.range->bytes);
    }
    return {};
  }

  static Status check_apart(std::span<const Port> outputs) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      for (const Port& other : outputs.first(i)) {
        if (!outputs[i].overlaps(other)) continue;
        return invalid("{} and {} share memory; give each output a tensor of its own", other.name,
                       outputs[i].name);
      }
    }
    return {};
  }

  /// The host reads conditions from its own memory.
  void survey_resources() {
    for (const Jump& jump : executable_.plan().jumps) {
      if (jump.condition) fixed_.insert(jump.condition->resource);
    }
    for (const Dispatch& dispatch : executable_.plan().dispatches) {
      for (const Binding& binding : dispatch.bindings) {
        if (binding.storage == Storage::uniform) bound_as_uniform_.insert(binding.resource);
        if (binding.storage == Storage::texel_buffer) fixed_.insert(binding.resource);
      }
    }
  }

  bool can_bind(const BufferRange& range, ResourceId resource) const {
    const VkPhysicalDeviceLimits& limits = executable_.context().adapter().properties.limits;
    const auto allows = [&](VkBufferUsageFlags usage, VkDeviceSize alignment) {
      return (range.usage & usage) != 0 && range.info().offset % alignment == 0;
    };
    return allows(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, limits.minStorageBufferOffsetAlignment) &&
           (!bound_as_uniform_.contains(resource) ||
            allows(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, limits.minUniformBufferOffsetAlignment));
  }

  bool move_if_possible(const Port& port) {
    const HostTensor& tensor = *port.tensor;
    const int64_t bytes = executable_.plan().resources[tensor.resource].bytes;
    if (!port.range || port_bytes(tensor) != bytes || !can_bind(*port.range, tensor.resource)) return false;
    if (!fixed_.insert(tensor.resource).second) return false;
    wiring_.moved_[tensor.resource] = port.range->part(0, bytes);
    in_place_.insert(port.tensor);
    return true;
  }

  Status route_input(const Port& input, std::span<const Port> outputs) {
    const auto overwrites = [&](const Port& output) { return output.overlaps(input); };
    if (std::none_of(outputs.begin(), outputs.end(), overwrites) && move_if_possible(input)) return {};
    fixed_.insert(input.tensor->resource);
    if (!input.range) return {};
    wiring_.copies_in_.push_back({*input.range, place_of(*input.tensor)});
    return check_copy_usage(*input.range, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, input.name);
  }

  Status route_output(const Port& output) {
    const ResourceId resource = output.tensor->resource;
    const bool is_moved = wiring_.moved_.contains(resource);
    if (in_place_.contains(output.tensor) || (!output.range && !is_moved)) return {};
    const BufferRange source = wiring_.range_of(resource);
    VKC_TRY(check_copy_usage(source, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, "the port that holds " + output.name));
    if (output.range) {
      wiring_.copies_out_.push_back({place_of(*output.tensor), *output.range});
      return check_copy_usage(*output.range, VK_BUFFER_USAGE_TRANSFER_DST_BIT, output.name);
    }
    if (brought_home_.insert(resource).second) {
      wiring_.copies_out_.push_back(
          {source, executable_.memory().range(executable_.plan().resources[resource])});
    }
    return {};
  }

  BufferRange place_of(const HostTensor& tensor) const {
    return port_range(wiring_.range_of(tensor.resource), tensor);
  }

  Wiring& wiring_;
  const Executable& executable_;
  std::set<ResourceId> fixed_;  ///< Those that cannot move, or have.
  std::set<ResourceId> bound_as_uniform_, brought_home_;
  std::set<const HostTensor*> in_place_;
};

Result<Wiring> Wiring::create(const Executable& executable, const Ports& ports) {
  Wiring wiring;
  wiring.executable_ = &executable;
  VKC_TRY(Router(wiring, executable).route(ports));
  VKC_TRY(wiring.create_descriptors());
  return wiring;
}

BufferRange Wiring::range_of(ResourceId resource) const {
  const auto moved = moved_.find(resource);
  if (moved != moved_.end()) return moved->second;
  return executable_->memory().range(executable_->plan().resources[resource]);
}

void Wiring::record_begin(VkCommandBuffer commands) const {
  const Vulkan& vulkan = executable_->context().vulkan();
  record_barrier(vulkan, commands, by_anything, by_vkc);
  for (const Copy& copy : copies_in_) record_copy(vulkan, commands, copy.from, copy.to);
}

void Wiring::record_end(VkCommandBuffer commands) const {
  const Vulkan& vulkan = executable_->context().vulkan();
  if (!copies_out_.empty()) record_barrier(vulkan, commands, by_vkc, by_copies);
  for (const Copy& copy : copies_out_) record_copy(vulkan, commands, copy.from, copy.to);
  record_barrier(vulkan, commands, by_vkc, by_anything);
}

void Wiring::record(VkCommandBuffer commands, size_t first, size_t end) const {
  if (first < end) record_barrier(executable_->context().vulkan(), commands, by_vkc, by_kernels);
  record_dispatches(commands, first, end);
}

void Wiring::record_segment(VkCommandBuffer commands, size_t segment) const {
  const auto [first, end, is_last, has_condition] = executable_->segment(segment);
  if (segment == 0) record_begin(commands);
  if (segment == 0 && copies_in_.empty()) {
    record_dispatches(commands, first, end);
  } else {
    record(commands, first, end);
  }
  if (is_last) record_end(commands);
  if (has_condition) executable_->record_condition(commands, segment);
}

void Wiring::record_dispatches(VkCommandBuffer commands, size_t first, size_t end) const {
  const Vulkan& vulkan = executable_->context().vulkan();
  for (size_t i = first; i < end; ++i) {
    const Dispatch& dispatch = executable_->plan().dispatches[i];
    const bool has_barrier = executable_->memory().arena().record_handover(commands, i);
    if (!has_barrier && i > first && dispatch.barrier_before)
      record_barrier(vulkan, commands, by_kernels, by_kernels);
    bind(commands, i);
    vulkan.vkCmdDispatch(commands, dispatch.groups[0], dispatch.groups[1], dispatch.group_depth);
  }
}

void Wiring::record_groups(VkCommandBuffer commands, size_t dispatch, int64_t first, int64_t end) const {
  const Dispatch& what = executable_->plan().dispatches[dispatch];
  if (what.is_indivisible) return record(commands, dispatch, dispatch + (first < end ? 1 : 0));
  const Vulkan& vulkan = executable_->context().vulkan();
  record_barrier(vulkan, commands, by_vkc, by_kernels);
  if (first == 0) executable_->memory().arena().record_handover(commands, dispatch);
  bind(commands, dispatch);
  // At most three rectangles: the rest of a row, whole rows, and the start of a row.
  const int64_t row = what.groups[0];
  while (first < end) {
    const int64_t width = std::min(row - first % row, end - first);
    const int64_t height = width == row ? (end - first) / row : 1;
    vulkan.vkCmdDispatchBase(commands, first % row, first / row, 0, width, height, what.group_depth);
    first += width * height;
  }
}

void Wiring::bind(VkCommandBuffer commands, size_t dispatch) const {
  const Vulkan& vulkan = executable_->context().vulkan();
  const Pipeline& pipeline = executable_->pipeline(dispatch);
  const Dispatch& what = executable_->plan().dispatches[dispatch];
  vulkan.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  vulkan.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                                 &descriptors_[dispatch], 0, nullptr);
  if (what.kernel->push_bytes == 0) return;
  vulkan.vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            what.kernel->push_bytes, what.push_constants.data());
}

Status Wiring::create_descriptors() {
  const std::vector<Dispatch>& dispatches = executable_->plan().dispatches;
  // Empty while the Executable's own wiring is being made.
  descriptors_ = executable_->own_wiring().descriptors_;
  descriptors_.resize(dispatches.size());
  const auto is_moved = [&](const Binding& binding) { return moved_.contains(binding.resource); };
  std::vector<size_t> needed;
  std::vector<VkDescriptorType> types;
  for (size_t i = 0; i < dispatches.size(); ++i) {
    const std::vector<Binding>& bindings = dispatches[i].bindings;
    if (descriptors_[i] != VK_NULL_HANDLE && std::none_of(bindings.begin(), bindings.end(), is_moved))
      continue;
    needed.push_back(i);
    for (size_t number = 0; number < bindings.size(); ++number)
      types.push_back(
          descriptor_type(bindings[number].storage, dispatches[i].kernel->bindings[number].writes));
  }
  if (needed.empty()) return {};

  const Vulkan& vulkan = executable_->context().vulkan();
  VKC_ASSIGN(pool_, create_descriptor_pool(vulkan, needed.size(), types));
  for (const size_t i : needed) {
    VKC_ASSIGN(descriptors_[i], allocate_descriptors(vulkan, *pool_, executable_->pipeline(i).set_layout));
    for (uint32_t number = 0; number < dispatches[i].bindings.size(); ++number) {
      VKC_TRY(write_descriptor(descriptors_[i], number, dispatches[i].kernel->bindings[number],
                               dispatches[i].bindings[number]));
    }
  }
  return {};
}

Status Wiring::write_descriptor(VkDescriptorSet set, uint32_t number, const KernelBinding& slot,
                                const Binding& binding) {
  const Vulkan& vulkan = executable_->context().vulkan();
  const Resource& resource = executable_->plan().resources[binding.resource];
  VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                .dstSet = set,
                                .dstBinding = number,
                                .descriptorCount = 1,
                                .descriptorType = descriptor_type(binding.storage, slot.writes)};
  const VkDescriptorBufferInfo range =
      range_of(binding.resource).part(binding.first_byte, binding.bytes).info();
  VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  if (binding.storage == Storage::image) {
    image.imageView = executable_->memory().image_view(executable_->plan(), binding.resource);
    write.pImageInfo = &image;
  } else if (binding.storage == Storage::texel_buffer) {
    Owned<VkBufferView>& view = texel_views_[binding];
    if (*view == VK_NULL_HANDLE) {
      const bool holds_weights = slot.holds == KernelBinding::Holds::weights;
      const VkFormat format = holds_weights ? VK_FORMAT_R32G32B32A32_UINT : texel_format(resource.halves);
      VKC_ASSIGN(view, vulkan.create(vulkan.vkCreateBufferView, vulkan.vkDestroyBufferView,
                                     {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                      .buffer = range.buffer,
                                      .format = format,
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

// An Executable with its inputs and outputs bound to buffers. A run is: record_begin, each dispatch once in
// order, record_end, in any number of command buffers on one queue. Recording never allocates.
#pragma once

#include <map>

#include "gpu/commands.h"
#include "gpu/plan_memory.h"
#include "vkc/dim.h"

namespace vkc {

class Executable;

/// Where the inputs and outputs of a plan lie, in its order. A port with no range, or past the end of its
/// list, stays in the Executable's own memory.
struct Ports {
  std::vector<std::optional<BufferRange>> inputs, outputs;
  std::optional<BufferRange> ledger;
  std::span<const TensorInfo> input_infos, output_infos;  ///< Give the ports their names in errors.
};

class Wiring {
 public:
  Wiring() = default;
  /// Kernels use a range itself where they can, and otherwise it is copied at the beginning or the end: an
  /// output that is an input, another output or a part of a tensor; an input that an output overwrites; an
  /// offset that the device cannot bind. Wirings share the Executable's scratch memory, so their runs must
  /// not interleave.
  static Result<Wiring> create(const Executable& executable, const Ports& ports);

  /// Waits for all earlier work on the queue, and copies the inputs that need it.
  void record_begin(VkCommandBuffer commands) const;
  /// Dispatches [first, end), after a barrier against vkc's earlier work.
  void record(VkCommandBuffer commands, std::size_t first, std::size_t end) const;
  /// Workgroups [first, end) of one dispatch, out of group_count(dispatch), after the same barrier.
  void record_groups(VkCommandBuffer commands, std::size_t dispatch, std::int64_t first,
                     std::int64_t end) const;
  /// Copies the outputs that need it, and makes all outputs visible to all later work on the queue.
  void record_end(VkCommandBuffer commands) const;
  /// All of one segment: with the beginning, and the end or its jump's condition, where they belong.
  void record_segment(VkCommandBuffer commands, std::size_t segment) const;

 private:
  friend class Router;
  struct Copy {
    BufferRange from, to;
  };

  BufferRange range_of(ResourceId resource) const;
  Status create_descriptors();
  Status write_descriptor(VkDescriptorSet set, std::uint32_t number, const KernelBinding& slot,
                          const Binding& binding);
  void record_dispatches(VkCommandBuffer commands, std::size_t first, std::size_t end) const;
  void bind(VkCommandBuffer commands, std::size_t dispatch) const;

  const Executable* executable_ = nullptr;
  std::map<ResourceId, BufferRange> moved_;
  std::vector<Copy> copies_in_, copies_out_;
  std::map<Binding, Owned<VkBufferView>> texel_views_;
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> descriptors_;  ///< By dispatch; the Executable's own where nothing moved.
};

/// The parts that a dispatch can be split into.
inline std::int64_t group_count(const Dispatch& dispatch) {
  return dispatch.is_indivisible ? 1 : std::int64_t{dispatch.groups[0]} * dispatch.groups[1];
}

}  // namespace vkc

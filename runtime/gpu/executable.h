// A plan made real on a device: its memory, pipelines and descriptors.
#pragma once

#include "gpu/commands.h"
#include "gpu/plan_memory.h"

namespace vkc {

class Executable {
 public:
  /// `staged` is explained at PlanMemory; by default only discrete GPUs are.
  static Result<std::unique_ptr<Executable>> create(std::shared_ptr<GpuContext> context, Plan plan,
                                                    std::optional<bool> staged = {});

  /// Its constants' contents are gone, now that the device has them.
  const Plan& plan() const { return plan_; }

  /// The words of a host resource, and of a tensor in one, to be used between runs.
  std::span<std::uint32_t> words(const Resource& resource) const;
  std::span<std::uint32_t> words(const HostTensor& tensor) const;

  /// Records dispatches [first, end), after a barrier against earlier kernels. Allocates nothing.
  void record(VkCommandBuffer commands, std::size_t first, std::size_t end) const;

  /// Runs the whole plan, from commands recorded once, and waits. It also waits at each jump.
  Status run() const;
  /// Runs each dispatch once, whatever the jumps, and gives the milliseconds of each.
  Result<std::vector<double>> profile() const;

 private:
  struct Step {
    Pipeline pipeline;
    VkDescriptorSet descriptors;
  };

  Executable(std::shared_ptr<GpuContext> context, Plan plan)
      : context_(std::move(context)), plan_(std::move(plan)) {}
  void record_segment(VkCommandBuffer commands, std::size_t segment) const;
  Status create_descriptor_pool();
  Result<Step> create_step(const Dispatch& dispatch);
  Status write_descriptor(VkDescriptorSet set, std::uint32_t number, const KernelBinding& slot,
                          const Binding& binding);

  std::shared_ptr<GpuContext> context_;
  Plan plan_;
  PlanMemory memory_;
  std::map<Binding, Owned<VkBufferView>> texel_views_;
  Owned<VkDescriptorPool> descriptor_pool_;
  std::vector<Step> steps_;
  std::vector<Commands> segments_;
};

}  // namespace vkc

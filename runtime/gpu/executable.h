// A plan made real on a device: its memory and pipelines.
#pragma once

#include "gpu/wiring.h"
#include "plan/repeats.h"

namespace vkc {

class Executable {
 public:
  /// `staged` is explained at PlanMemory; by default the device decides.
  static Result<std::unique_ptr<Executable>> create(std::shared_ptr<GpuContext> context, Plan plan,
                                                    std::optional<bool> staged = {});
  /// Does not wait: its memory and descriptors last until the work submitted so far is done.
  ~Executable();

  GpuContext& context() const { return *context_; }
  /// Its constants' contents are gone, now that the device has them.
  const Plan& plan() const { return plan_; }
  const PlanMemory& memory() const { return objects_->memory; }
  const Pipeline& pipeline(std::size_t dispatch) const { return objects_->pipelines[dispatch]; }
  /// With every port in the Executable's own memory.
  const Wiring& own_wiring() const { return objects_->wiring; }

  /// The host's words of a host resource, and of a tensor in one, to be used between runs.
  std::span<std::uint32_t> words(const Resource& resource) const;
  std::span<std::uint32_t> words(const HostTensor& tensor) const;

  /// A run starts with segment 0 and ends with segment plan().jumps.size().
  struct Segment {
    std::size_t first, end;  ///< Its dispatches; there may be none.
    bool is_last;
    bool has_condition;
  };
  Segment segment(std::size_t number) const;
  /// What must follow a segment that has a condition.
  void record_condition(VkCommandBuffer commands, std::size_t segment) const;
  /// The segment after this one. If it has a condition, its commands must be done. Once `repeats` is past its
  /// limit every loop is left, so that the run still reaches its end and signals what waits for it.
  Result<std::size_t> next_segment(std::size_t segment, Repeats& repeats) const;

  /// Uploads every input from words(), records and runs the whole plan, waits, and downloads every output.
  Status run() const;
  /// Runs each dispatch once, whatever the jumps, and gives the milliseconds of each.
  Result<std::vector<double>> profile() const { return profile(own_wiring()); }
  Result<std::vector<double>> profile(const Wiring& wiring) const;

 private:
  struct Objects {
    std::vector<Pipeline> pipelines;
    PlanMemory memory;
    Wiring wiring;
  };

  Executable(std::shared_ptr<GpuContext> context, Plan plan)
      : context_(std::move(context)), plan_(std::move(plan)) {}

  std::shared_ptr<GpuContext> context_;
  Plan plan_;
  std::shared_ptr<Objects> objects_ = std::make_shared<Objects>();
};

}  // namespace vkc

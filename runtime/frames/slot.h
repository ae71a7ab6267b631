// A stream's GPU objects for one size of frame.
#pragma once

#include <atomic>

#include "frames/draw_limit.h"
#include "frames/pacer.h"
#include "frames/stream_spec.h"
#include "gpu/executable.h"
#include "vkc/device_tensor.h"

namespace vkc {

/// What the slots of one size share.
struct StreamPlan {
  struct Memory {
    DeviceTensor state;    ///< The input, into which each run's output is copied.
    DeviceTensor initial;  ///< What a reset puts there.
  };

  const Plan& plan() const { return executable->plan(); }

  std::shared_ptr<const StreamSpec> spec;
  std::unique_ptr<Executable> executable;
  CostModel costs;
  std::vector<Memory> feedback;
};

/// Keeps what a chunk uses alive until the GPU is done with it.
using Kept = std::vector<std::shared_ptr<const void>>;

/// One frame, from its capture until the last use of its result.
struct Slot {
  struct Input {
    DeviceTensor tensor;  ///< Empty for one that takes feedback.
    Buffer staging;       ///< Made when a host value first comes.
    std::int64_t bytes_to_upload = 0;
    std::uint64_t version = 0;  ///< Of the set_input() value that it holds, or 0.
    DeviceTensor to_capture;
  };

  bool needs_capture() const;
  void record_capture(VkCommandBuffer commands, Kept& kept);
  /// Before the first slice of its run.
  void record_start(VkCommandBuffer commands, bool reset_feedback);
  /// With what ends the segment or the run, if the slice does.
  void record(VkCommandBuffer commands, const ChunkSlice& slice) const;
  /// Reads the ledger of a run that is done.
  Status finish();

  std::shared_ptr<StreamPlan> shared;
  std::vector<Input> inputs;
  std::vector<DeviceTensor> outputs, draws;
  std::vector<std::shared_ptr<const DrawLimit>> draw_limits;  ///< For the draws whose count is data.
  std::shared_ptr<const Buffer> ledger;
  std::shared_ptr<const Wiring> wiring;

  std::uint64_t tag = 0;
  double submitted_ms = 0;
  std::uint64_t last_chunk = 0;
  std::int64_t leased_to = INT64_MIN;
  bool is_counted = false;  ///< In the stream's statistics.
  /// Other threads may read `repeats`, `fault` and `shapes` once this is true.
  std::atomic<bool> finished = false;
  Repeats repeats;
  std::uint32_t fault = 0;
  std::vector<Shape> shapes;
};

using Slots = std::vector<std::shared_ptr<Slot>>;

/// Plans, and makes all that frames of these shapes need. With `time_on_host`, it also times each dispatch.
Result<Slots> create_slots(const std::shared_ptr<const StreamSpec>& spec, std::span<const Shape> shapes,
                           bool time_on_host);

}  // namespace vkc

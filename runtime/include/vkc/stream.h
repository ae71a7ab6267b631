// Running models a piece at a time inside an app's frames. docs/frames.md is the guide.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vkc/device.h"
#include "vkc/pace.h"
#include "vkc/tensor.h"

#pragma GCC visibility push(default)
namespace vkc {

class DeviceTensor;
struct ImageLayout;
struct ImageView;

struct SchedulerOptions {
  /// How many chunks may be on the GPU at once. While that many are, a frame starts no more work.
  int frames_in_flight = 3;
  /// Without timestamps, or on a device that has none, costs are timed from the host.
  bool use_timestamps = true;
};

/// Shares the GPU time of each frame among streams. Copies are the same scheduler, and any threads may use
/// it at once.
class Scheduler {
 public:
  static Result<Scheduler> create(const Device& device, const SchedulerOptions& options = {});

  /// Call it once a frame. Captures the frames that came as GPU memory, and submits one chunk of work.
  /// Never blocks. vkc/stream_vulkan.h has the forms that take your command buffer or semaphores.
  Status advance(Pace pace) const;

  /// Reports that the GPU has finished your frames up to and including `frame`. That ends their leases.
  void frames_complete(std::int64_t frame) const;

  /// Blocks until the chunks that vkc submitted are done. For offline work; a frame never needs it.
  Status wait() const;

 private:
  friend struct StreamAccess;
  explicit Scheduler(std::shared_ptr<class SchedulerState> state) : state_(std::move(state)) {}

  std::shared_ptr<SchedulerState> state_;
};

struct StreamOptions {
  /// The input that submit() fills. Default: the first image, or else the first input that has no
  /// default and no feedback.
  std::string frame_input = {};
  /// Streams that all have work get GPU time in proportion to this. From 1.
  int priority = 1;
  /// How many frames may be waiting, running, newest or leased at once. From 2.
  int slots = 4;

  /// An output that is the next run's input. The first run gets the input's default, or zeros.
  struct Feedback {
    std::string output, input;
  };
  std::vector<Feedback> feedback = {};

  /// An output that counts instances for an indirect draw: by its value if it is one integer, and
  /// otherwise by its number of rows.
  struct Draw {
    std::string output;
    std::uint32_t vertices = 6;  ///< Or indices, of each instance.
  };
  std::vector<Draw> draws = {};
};

/// The outputs of one run, in GPU memory. They are not overwritten while a copy of this handle lives. Any
/// threads may use it at once.
class StreamResult {
 public:
  /// What submit() was given with the frame.
  std::uint64_t tag() const;
  /// The time since then.
  Milliseconds age() const;

  /// Whether the GPU is known to be done with it. Only Stream::latest(frame) gives a result before that.
  bool finished() const;
  /// Once finished, the fault that the run found in its data, such as a count above a capacity.
  Status status() const;

  /// An output, with room for the most that the data could ask for.
  Result<DeviceTensor> output(std::string_view name) const;
  /// An input as it was captured, to show a result over the very frame that it came from.
  Result<DeviceTensor> input(std::string_view name) const;
  /// For an output in StreamOptions::draws: five words, {vertices, count, 0, 0, 0}, which are both a
  /// VkDrawIndirectCommand and a VkDrawIndexedIndirectCommand.
  Result<DeviceTensor> draw_arguments(std::string_view name) const;

  /// The true shape of an output. Where the data decides it, the result must be finished.
  Result<std::span<const std::int64_t>> shape(std::string_view name) const;
  /// Copies an output of a finished result to the host in its true shape, and waits for the copy.
  /// DeviceTensor has the ways to read that do not wait.
  Result<Tensor> read(std::string_view name) const;

 private:
  friend struct StreamAccess;
  explicit StreamResult(std::shared_ptr<const struct Slot> slot) : slot_(std::move(slot)) {}

  std::shared_ptr<const Slot> slot_;
};

/// Rates and times are averages over the latest frames and results, and zero until there are some.
struct StreamStats {
  double display_rate = 0;  ///< Frames advanced each second.
  double result_rate = 0;   ///< Results each second.
  Milliseconds delay{};     ///< From submit() until the result could be had.
  std::uint64_t submitted = 0, results = 0;
  std::uint64_t dropped = 0;  ///< Replaced by a newer frame, cancelled, or met by no free slot.
  /// Chunks that were planned above the budget because a dispatch cannot be split to fit it.
  std::uint64_t overruns = 0;
};

/// What a pace buys a stream that has it to itself, by the costs known so far.
struct Forecast {
  int frames_per_result = 0;
  Milliseconds gpu_time{};  ///< Of a whole run.
  Milliseconds longest_chunk{};
  /// The dispatches whose smallest piece is above the budget.
  std::vector<std::string> too_heavy;
};

/// A model that takes frames at any rate and runs the newest, a chunk in each frame. Made by
/// Model::create_stream. Any thread may call it, so a camera can submit while the renderer advances.
class Stream {
 public:
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  /// Frames that hold its leases or its recorded chunks must be complete before the scheduler goes too.
  ~Stream();

  /// Gets ready for frames of another size, while frames of the sizes already prepared go on. It is slow,
  /// so call it off the render thread. Inputs that are not named keep their shapes. Only the first size
  /// needs no prepare(): the first submit() does it.
  Status prepare(const std::map<std::string, Shape>& input_shapes);
  /// The same for an image as the frame input.
  Status prepare(const ImageLayout& frame);

  /// Sets another input, or a parameter, for the frames that are submitted from now on.
  Status set_input(std::string_view name, const Tensor& tensor);
  Status set_input(std::string_view name, const ImageView& image);
  Status set_input(std::string_view name, const DeviceTensor& tensor);

  /// Offers a frame, which replaces one that is still waiting. Host memory is copied before this returns.
  /// GPU memory is copied by the next chunk, and work that follows that chunk may overwrite it.
  Status submit(const Tensor& frame, std::uint64_t tag = 0);
  Status submit(const ImageView& frame, std::uint64_t tag = 0);
  Status submit(const DeviceTensor& frame, std::uint64_t tag = 0);
  /// Offers the inputs as set_input() left them.
  Status submit(std::uint64_t tag = 0);

  /// Short for scheduler().advance(pace), so it advances every stream of that scheduler.
  Status advance(Pace pace);
  const Scheduler& scheduler() const;

  /// The newest result that the GPU has finished.
  std::optional<StreamResult> latest();
  /// The newest result for GPU work of your frame number `frame` that follows the latest chunk. The GPU
  /// may still be computing it. It is leased until Scheduler::frames_complete(frame).
  std::optional<StreamResult> latest(std::int64_t frame);

  /// Drops the frames that have no result yet.
  void cancel();
  /// The next run to start gets no feedback from earlier ones, as after a cut in a video.
  void reset_feedback();

  StreamStats stats() const;
  Result<Forecast> forecast(Pace pace) const;

 private:
  friend struct StreamAccess;
  explicit Stream(std::unique_ptr<class StreamState> state);

  std::unique_ptr<StreamState> state_;
};

}  // namespace vkc
#pragma GCC visibility pop

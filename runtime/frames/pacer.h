// Decides what goes into each chunk. It knows no device and no clock.
#pragma once

#include <optional>

#include "frames/cost_model.h"
#include "plan/plan.h"
#include "vkc/pace.h"

namespace vkc {

/// A stream's place in its run, and its claim on the budget.
class Job {
 public:
  explicit Job(int priority = 1) : priority_(priority) {}

  /// Stands ready at the start of a plan. Until is_started(), another may take its place.
  void load(CostModel& costs, std::span<const Jump> jumps);
  void stop() { state_ = State::idle; }
  bool is_started() const { return state_ != State::idle && frames_ > 0; }
  /// The jump whose condition it waits for.
  std::optional<std::size_t> awaited_jump() const;
  void resume_at(std::size_t segment);

 private:
  friend class Pacer;
  enum class State { idle, ready, awaiting };

  Position segment_end() const;

  int priority_;
  double debt_ms_ = 0;  ///< The time that it has had, over its priority, less that of the most served job.
  State state_ = State::idle;
  CostModel* costs_ = nullptr;
  std::span<const Jump> jumps_;
  std::size_t segment_ = 0;
  Position position_ = 0;
  std::int64_t frames_ = 0;
  bool served_ = false;  ///< In the chunk being planned.
};

/// Work of one job between two timestamps.
struct ChunkSlice {
  Job* job = nullptr;  ///< Valid only while the chunk is recorded.
  CostModel* costs = nullptr;
  Span span;
  bool starts_run = false, ends_run = false;
  std::optional<std::size_t> jump;  ///< It ends at this jump, whose condition the host must read.
  bool overruns = false;
};

/// The work of one frame.
struct Chunk {
  static constexpr std::size_t most_slices = 255;
  Chunk() { slices.reserve(most_slices); }

  std::vector<ChunkSlice> slices;
};

Status check_pace(Pace pace);

class Pacer {
 public:
  /// Fills `chunk` and moves the jobs past it. `spent_ms` of a budget has gone on other things.
  static void plan(std::span<Job* const> jobs, Pace pace, double spent_ms, Chunk& chunk);

  /// Learns from the milliseconds that each slice took.
  static void observe(const Chunk& chunk, std::span<const double> slice_ms);
  /// Learns what it can from knowing only that the whole chunk took between these times.
  static void observe_bounds(const Chunk& chunk, double least_ms, double most_ms);

 private:
  static Job* most_deserving(std::span<Job* const> jobs);
  static double serve(Job& job, Pace pace, double allowance_ms, bool is_first, Chunk& chunk);
  static bool pass_segment_end(Job& job, ChunkSlice& last);
};

/// The chunks of a run that has the pace to itself and passes through each segment once.
struct ForecastChunk {
  Span span;
  double ms = 0;
  bool overruns = false;
};
std::vector<ForecastChunk> forecast_chunks(CostModel costs, std::span<const Jump> jumps, Pace pace);

}  // namespace vkc

// Sessions that run through the frame scheduler, one chunk after another, and keep the time of each.
#pragma once

#include "frames/cost_model.h"
#include "session/engine.h"
#include "vkc/model.h"
#include "vkc/stream.h"

namespace vkc::cli {

struct TimedChunk {
  double start_ms = 0, ms = 0;
  std::vector<Timing> slices;  ///< Their times are 0 on a device without timestamps.
};
using TimedRun = std::vector<TimedChunk>;

class PacedEngine final : public Engine {
 public:
  static Result<Session> create_session(const Model& model, const Device& device,
                                        const SessionOptions& options, Pace pace);
  /// Null unless the session is paced.
  static PacedEngine* of(const Session& session);

  PacedEngine(Model model, Stream stream, Pace pace);

  Status prepare(std::span<const Shape> input_shapes) override;
  Status run(std::span<const Tensor> inputs, std::vector<Tensor>& outputs) override;
  const Plan* plan() const override;

  Pace pace() const { return pace_; }
  void set_pace(Pace pace) { pace_ = pace; }
  const Stream& stream() const { return stream_; }
  /// The chunks of the latest run.
  const TimedRun& latest_run() const { return chunks_; }

  /// Such as "12 Conv -> 1x8x65x65 (0-40%)": a line for each dispatch in the span. Needs prepare().
  std::vector<std::string> describe(Span span) const;
  /// Where the latest run could not keep to the pace.
  std::vector<std::string> shortfalls() const;

 private:
  Model model_;
  TimedRun chunks_;
  Stream stream_;
  Pace pace_;
  std::uint64_t runs_ = 0;
};

double total_ms(const TimedRun& run);
double longest_ms(const TimedRun& run);

/// For a paced session: how its latest run went, and warnings on standard error.
void print_pacing(const Session& session);
void print_shortfalls(const PacedEngine& engine);

}  // namespace vkc::cli

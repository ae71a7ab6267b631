// The scheduler's control logic, on a made-up device with a made-up clock.
#include "frames/pacer.h"

#include <doctest/doctest.h>

#include <cmath>
#include <deque>
#include <numeric>

#include "frames/clocks.h"
#include "gpu/timestamps.h"

namespace vkc {
namespace {

using namespace std::chrono_literals;
using Times = std::vector<double>;

/// A model that always has a frame waiting. Its guesses are off by up to `wrongness` either way.
struct FakeModel {
  explicit FakeModel(Times dispatch_ms, int priority = 1, std::int64_t parts = 256, double wrongness = 3)
      : true_ms(std::move(dispatch_ms)), costs(workloads(true_ms, parts, wrongness)), job(priority) {}

  static std::vector<Workload> workloads(const Times& times, std::int64_t parts, double wrongness) {
    std::vector<Workload> result;
    for (const double ms : times)
      result.push_back({ms * std::pow(wrongness, static_cast<double>(result.size() % 3) - 1), parts});
    return result;
  }

  double time_of(Span span) const {
    constexpr double launch_ms = 0.01;
    double ms = 0;
    costs.for_each_piece(span, [&](std::size_t dispatch, Span piece) {
      const Span whole = costs.span_of(dispatch);
      ms += launch_ms + true_ms[dispatch] * static_cast<double>(piece.to - piece.from) /
                            static_cast<double>(whole.to - whole.from);
    });
    return ms;
  }

  Times true_ms;
  CostModel costs;
  Job job;
  std::vector<Jump> jumps;
  Position reached = 0;
  int results = 0, overruns = 0;
  double served_ms = 0;
};

/// Timings come back three frames late, as they do to a renderer.
struct FakeDevice {
  /// Gives the time of each frame's chunk.
  Times run(int frames, Pace pace) {
    Times times;
    for (int frame = 0; frame < frames; ++frame) times.push_back(run_frame(pace));
    return times;
  }

  double run_frame(Pace pace) {
    std::vector<Job*> jobs;
    for (FakeModel* model : models) {
      if (!model->job.is_started()) model->job.load(model->costs, model->jumps);
      jobs.push_back(&model->job);
    }
    auto& [chunk, slice_ms] = in_flight.emplace_back();
    Pacer::plan(jobs, pace, 0, chunk);
    seed = seed * 1664525 + 1013904223;
    const double jitter = 1 + noise * (seed / 2147483648.0 - 1);
    for (const ChunkSlice& slice : chunk.slices) slice_ms.push_back(execute(slice, slowdown * jitter));
    const double total = std::accumulate(slice_ms.begin(), slice_ms.end(), 0.0);
    if (in_flight.size() == 3) report_oldest();
    return total;
  }

  double execute(const ChunkSlice& slice, double factor) {
    FakeModel& model = **std::ranges::find(models, slice.job, [](FakeModel* one) { return &one->job; });
    REQUIRE(slice.span.from == (slice.starts_run ? 0 : model.reached));
    REQUIRE(slice.ends_run == (slice.span.to == model.costs.end()));
    model.reached = slice.span.to;
    model.results += slice.ends_run;
    model.overruns += slice.overruns;
    model.served_ms += model.time_of(slice.span) * factor;
    return model.time_of(slice.span) * factor;
  }

  void report_oldest() {
    const auto& [chunk, slice_ms] = in_flight.front();
    const double total = std::accumulate(slice_ms.begin(), slice_ms.end(), 0.0);
    const double least = std::floor(total / poll_ms) * poll_ms;
    poll_ms > 0 ? Pacer::observe_bounds(chunk, least, least + poll_ms) : Pacer::observe(chunk, slice_ms);
    in_flight.pop_front();
  }

  std::vector<FakeModel*> models;
  double slowdown = 1, noise = 0;
  double poll_ms = 0;  ///< If set, there are no timestamps, and the host looks this often.
  std::uint32_t seed = 1;
  std::deque<std::pair<Chunk, Times>> in_flight;
};

/// 32 ms in all, with layers that differ a hundredfold.
Times uneven_layers() {
  Times times;
  for (int i = 0; i < 4; ++i) times.insert(times.end(), {0.1, 0.1, 1.5, 0.2, 0.1, 3});
  times.insert(times.begin() + 9, 12);
  return times;
}

double worst(const Times& times) { return *std::ranges::max_element(times); }
double mean(const Times& times) {
  return std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
}

TEST_CASE("chunks fill the budget and stay within it, however wrong the first guesses") {
  for (const double wrongness : {1.0, 3.0, 50.0}) {
    CAPTURE(wrongness);
    FakeModel model(uneven_layers(), 1, 256, wrongness);
    FakeDevice device = {{&model}};
    device.run(100, 4ms);
    const Times times = device.run(200, 4ms);
    CHECK(worst(times) <= 4.05);
    CHECK(mean(times) >= 3.5);
    CHECK(model.overruns == 0);
  }
}

TEST_CASE("chunks follow a device that halves its speed, and that recovers") {
  for (const Times& layers : {uneven_layers(), Times{32}}) {
    FakeModel model(layers);
    FakeDevice device = {{&model}};
    device.run(100, 4ms);
    device.slowdown = 2;
    CHECK(worst(device.run(5, 4ms)) > 7);
    const Times slow = device.run(200, 4ms);
    CHECK(worst(slow) <= 4.2);
    CHECK(mean(slow) >= 3.3);
    device.slowdown = 1;
    device.run(20, 4ms);
    const Times recovered = device.run(200, 4ms);
    CHECK(worst(recovered) <= 4.2);
    CHECK(mean(recovered) >= 3.3);
  }
}

TEST_CASE("one stalled chunk does not change the schedule") {
  FakeModel model(uneven_layers());
  FakeDevice device = {{&model}};
  device.run(100, 4ms);
  device.slowdown = 20;
  device.run(1, 4ms);
  device.slowdown = 1;
  const Times times = device.run(30, 4ms);
  CHECK(worst(times) <= 4.05);
  CHECK(mean(times) >= 3.1);
}

TEST_CASE("a noisy device gets room for its noise, and the costs do not drift") {
  FakeModel model(uneven_layers());
  FakeDevice device = {.models = {&model}, .noise = 0.3};
  device.run(20000, 4ms);
  Times times = device.run(1000, 4ms);
  std::ranges::sort(times);
  CHECK(times[989] <= 1.25 * 4);
  CHECK(mean(times) >= 2.5);
  CHECK(model.costs.slowdown() == doctest::Approx(1).epsilon(0.5));
}

TEST_CASE("without timestamps, chunks follow what polling shows of the device's speed") {
  FakeModel model(uneven_layers(), 1, 256, /*wrongness=*/1);
  FakeDevice device = {.models = {&model}, .poll_ms = 16};
  CHECK(worst(device.run(100, 4ms)) <= 4.05);
  device.poll_ms = 0.5;
  device.slowdown = 2;
  device.run(10, 4ms);
  CHECK(worst(device.run(100, 4ms)) <= 4.4);
  device.poll_ms = 16;
  device.slowdown = 1;
  device.run(200, 4ms);
  CHECK(mean(device.run(100, 4ms)) >= 3);
}

TEST_CASE("a result takes as many frames as were asked for, in chunks of like cost") {
  for (const int frames : {1, 2, 8, 64}) {
    CAPTURE(frames);
    FakeModel model(uneven_layers());
    FakeDevice device = {{&model}};
    device.run(8 * frames, Pace::frames_per_result(frames));
    CHECK(model.results == 8);
    const Times times = device.run(frames, Pace::frames_per_result(frames));
    CHECK(worst(times) <= 1.25 * mean(times));
  }
}

TEST_CASE("more frames than a plan has parts are clamped") {
  const FakeModel model({1, 50, 1}, 1, /*parts=*/2);
  CHECK(forecast_chunks(model.costs, {}, Pace::frames_per_result(64)).size() == 6);
  CHECK(forecast_chunks(FakeModel({}).costs, {}, Pace::frames_per_result(64)).size() == 1);
}

TEST_CASE("layers per frame counts dispatches, whatever they cost") {
  FakeModel model({1, 2, 3, 4, 5});
  FakeDevice device = {{&model}};
  const Times times = device.run(3, Pace::layers_per_frame(2));
  CHECK(times[0] == doctest::Approx(3.02));
  CHECK(times[1] == doctest::Approx(7.02));
  CHECK(model.results == 1);
}

TEST_CASE("a dispatch that cannot be split to fit runs alone, and is reported") {
  FakeModel model({1, 10, 1}, 1, /*parts=*/1, /*wrongness=*/1);
  FakeDevice device = {{&model}};
  CHECK(worst(device.run(30, 4ms)) == doctest::Approx(10.01));
  CHECK(model.results == 10);
  CHECK(model.overruns == 10);
}

TEST_CASE("a capture that leaves no room for work is reported as an overrun") {
  for (const double capture_ms : {1.0, 5.0}) {
    FakeModel model({8});
    model.job.load(model.costs, {});
    Chunk chunk;
    Pacer::plan(std::array{&model.job}, 4ms, capture_ms, chunk);
    CHECK(chunk.slices.at(0).overruns == (capture_ms > 4));
  }
}

TEST_CASE("timestamps may wrap, and a step back is no time") {
  Adapter adapter;
  adapter.nanoseconds_per_tick = 1e6;
  for (const std::uint32_t bits : {36, 64}) {
    adapter.timestamp_bits = bits;
    CHECK(Timestamps::interval_ms(adapter, (~std::uint64_t{0} >> (64 - bits)) - 1, 3) == 5);
    CHECK(Timestamps::interval_ms(adapter, 100, 99) == 0);
  }
}

TEST_CASE("a dispatch is not split finer than fills the device") {
  const CostModel costs(std::array{Workload{.guessed_ms = 100, .parts = 256, .grain = 64}});
  const std::vector<ForecastChunk> chunks = forecast_chunks(costs, {}, 1ms);
  CHECK(chunks.size() == 4);
  CHECK(std::ranges::all_of(chunks, &ForecastChunk::overruns));
}

TEST_CASE("a budget of zero starts nothing, and a pace below that is refused") {
  FakeModel model({1});
  CHECK(worst(FakeDevice{{&model}}.run(3, 0ms)) == 0);
  CHECK(check_pace(0ms).ok());
  for (const Pace pace :
       {Pace(-1ms), Pace(Milliseconds(NAN)), Pace::frames_per_result(0), Pace::layers_per_frame(-1)})
    CHECK(check_pace(pace).code() == StatusCode::invalid_argument);
}

TEST_CASE("busy models share one budget in proportion to their priorities") {
  for (const int priority : {1, 2, 4}) {
    CAPTURE(priority);
    FakeModel high(uneven_layers(), priority), low(uneven_layers());
    FakeDevice device = {{&low, &high}};
    device.run(1000, 4ms);
    CHECK(worst(device.run(1000, 4ms)) <= 4.05);
    CHECK(high.served_ms / low.served_ms == doctest::Approx(priority).epsilon(0.1));
  }
}

TEST_CASE("a light model runs in every frame, and a heavy one gets the rest") {
  FakeModel light({0.5, 0.5}), heavy(uneven_layers());
  FakeDevice device = {{&heavy, &light}};
  device.run(100, 4ms);
  const int before = light.results;
  CHECK(mean(device.run(100, 4ms)) >= 3.5);
  CHECK(light.results - before == 100);
}

TEST_CASE("a model that fits no budget is not starved by one that does") {
  FakeModel light({0.5}, 10), heavy({10}, 1, /*parts=*/1), empty({}, 10);
  FakeDevice{{&empty, &light, &heavy}}.run(1000, 4ms);
  CHECK(heavy.results >= 4);
  CHECK(light.results >= 900);
}

TEST_CASE("a chunk ends at a condition, and passes a jump that has none") {
  FakeModel model({1, 1, 1, 1}, 1, /*parts=*/1);
  // An If: dispatch 0, then 1 or 2, then 3.
  model.jumps = {{1, HostTensor(), 1, 2}, {2, std::nullopt, 3, 3}, {3, std::nullopt, 3, 3}};
  model.job.load(model.costs, model.jumps);
  const auto dispatches_of_next_chunk = [&] {
    Chunk chunk;
    Pacer::plan(std::array{&model.job}, 100ms, 0, chunk);
    std::vector<Position> dispatches;
    for (const ChunkSlice& slice : chunk.slices) dispatches.push_back(slice.span.from);
    return dispatches;
  };
  CHECK(dispatches_of_next_chunk() == std::vector<Position>{0});
  CHECK(model.job.awaited_jump() == 0);
  CHECK(dispatches_of_next_chunk().empty());
  model.job.resume_at(1);
  CHECK(dispatches_of_next_chunk() == std::vector<Position>{1, 3});
  CHECK_FALSE(model.job.is_started());
}

TEST_CASE("a rate is that of the latest ticks, and sinks when they stop") {
  RateMeter meter;
  CHECK(meter.per_second(0) == 0);
  for (int tick = 1; tick <= 100; ++tick) meter.tick(tick * 20.0);
  CHECK(meter.per_second(2010) == doctest::Approx(50));
  CHECK(meter.per_second(60000) < 1);
}

TEST_CASE("a chunk's time in the queue does not count as its own") {
  const Sightings before = {.submitted = 0, .last_busy = 16, .done = 32};
  const Sightings chunk = {.submitted = 16, .last_busy = 48, .done = 64};
  CHECK(chunk.least_ms(before) == 16);
  CHECK(chunk.most_ms(before) == 48);
}

}  // namespace
}  // namespace vkc

#include <doctest/doctest.h>

#include "builder/control_flow.h"
#include "frames/streams.h"
#include "support/vulkan_check.h"
#include "vkc/image.h"

namespace vkc {
namespace {

using namespace std::chrono_literals;
using doctest::Contains;

constexpr Pace in_halves = Pace::frames_per_result(2);

Stream open(const Model& model, const StreamOptions& options = {}) {
  return must(model.create_stream(validated_device(), options));
}

Tensor four(float a, float b, float c, float d) {
  return must(Tensor::from_values<float>({4}, {a, b, c, d}));
}

void check_refusal(const Status& status, const char* words) {
  CHECK(doctest::String(status.message().c_str()) == Contains(words));
}

TEST_CASE("one heavy convolution gives the same bits in any number of chunks") {
  std::mt19937 random;
  Builder builder;
  builder.output("y", conv(builder.input("x", f32, {1, 16, 130, 130}),
                           builder.constant(random_tensor({16, 16, 3, 3}, {}, random))));
  const Model model = must(compile(builder));
  Session whole = must(model.create_session(validated_device()));
  Stream stream = open(model);
  for (const int chunks : {2, 8, 64}) {
    const Tensor x = random_tensor({1, 16, 130, 130}, {}, random);
    must(whole.set_input("x", x));
    must(whole.run());
    const auto [result, frames] = run_frame(stream, x, Pace::frames_per_result(chunks));
    CHECK(frames == chunks);
    CHECK(same_bits(must(result.read("y")), must(whole.output("y"))));
  }
}

TEST_CASE("a chunk count above what a model can be split into is clamped") {
  Stream stream = open(scaler(4));
  CHECK(run_frame(stream, filled(1, {4}), Pace::frames_per_result(64)).frames == 1);
  CHECK(must(stream.forecast(Pace::frames_per_result(64))).frames_per_result == 1);
}

TEST_CASE("a dispatch that cannot be split to fit the budget is reported") {
  Stream stream = open(scaler(4));
  CHECK(must(stream.forecast(1h)).too_heavy.empty());
  CHECK(must(stream.forecast(1ns)).too_heavy.size() == 1);
  run_frame(stream, filled(1, {4}), 1ns);
  CHECK(stream.stats().overruns == 1);
}

TEST_CASE("a budget is kept by measured costs, with timestamps or without") {
  for (const bool use_timestamps : {true, false}) {
    const Scheduler scheduler =
        must(Scheduler::create(validated_device(), {.use_timestamps = use_timestamps}));
    Stream stream = must(scaler(1 << 18).create_stream(scheduler, {}));
    const Milliseconds first_estimate = must(stream.forecast(at_once)).gpu_time;
    for (int run = 0; run < 4; ++run) CHECK(run_frame(stream, filled(1, {1 << 18}), 1h).frames == 1);
    const Milliseconds measured = must(stream.forecast(at_once)).gpu_time;
    if (use_timestamps) CHECK(measured != first_estimate);
    const auto [result, frames] = run_frame(stream, filled(3, {1 << 18}), measured / 4);
    CHECK(frames > 1);
    CHECK(same_bits(must(result.read("y")), filled(6, {1 << 18})));
  }
}

TEST_CASE("the newest frame wins, and a run is never interrupted") {
  Stream stream = open(scaler());
  CHECK_FALSE(step(stream));
  for (const int tag : {1, 2}) must(stream.submit(filled(tag), tag));
  CHECK_FALSE(step(stream, in_halves));
  for (const int tag : {3, 4}) must(stream.submit(filled(tag), tag));
  CHECK(step(stream, in_halves) == 4);
  CHECK(stream.latest()->tag() == 2);
  CHECK(step(stream) == 8);
  CHECK(stream.latest()->tag() == 4);
  const StreamStats stats = stream.stats();
  CHECK(std::array{stats.submitted, stats.results, stats.dropped} == std::array<std::uint64_t, 3>{4, 2, 2});
  CHECK(stats.display_rate > 0);
  CHECK(stats.result_rate > 0);
  CHECK(stats.delay > 0ms);
  CHECK(stream.latest()->age() > 0ms);
}

TEST_CASE("a frame is captured once, so its source may be overwritten") {
  Stream stream = open(scaler());
  Tensor on_host = filled(1);
  must(stream.submit(on_host));
  on_host.mutable_values<float>()[0] = 100;
  step(stream, in_halves);

  const DeviceTensor camera = must(DeviceTensor::upload(validated_device(), filled(5)));
  must(stream.submit(camera));
  CHECK(step(stream, in_halves) == 2);
  must(camera.write(filled(100)));
  CHECK(step(stream) == 10);
  CHECK(same_bits(must(must(stream.latest()->input("x")).read()), filled(5)));
}

TEST_CASE("an image is taken as pixels, in any layout, from the host or the GPU") {
  Builder builder;
  builder.output("y", cast(builder.image_input("photo"), f32));
  Stream stream = open(must(compile(builder)));
  std::array<std::uint8_t, 8> pixels = {10, 20, 30, 40, 50, 60, 70, 80};
  const auto as = [&](PixelFormat format, int64_t width = 2) {
    return ImageView{{format, width, 1}, std::as_bytes(std::span(pixels))};
  };
  must(stream.submit(as(PixelFormat::bgra8)));
  pixels[0] = 11;
  pixels[2] = 33;
  CHECK(step(stream) == 30);
  must(stream.submit(must(DeviceTensor::upload(validated_device(), as(PixelFormat::rgb8)))));
  CHECK(step(stream) == 11);
  must(stream.prepare(as(PixelFormat::r8, 1).layout));
  must(stream.set_input("photo", as(PixelFormat::bgr8, 1)));
  pixels[2] = 0;
  must(stream.submit());
  CHECK(step(stream) == 33);
}

TEST_CASE("a parameter goes with the frames that are submitted after it is set") {
  Stream stream = open(scaler());
  must(stream.submit(filled(1)));
  must(stream.set_input("gain", filled(3, {})));
  CHECK(step(stream) == 2);
  for (int frame = 0; frame < 4; ++frame) {
    must(stream.submit(filled(1)));
    CHECK(step(stream) == 3);
  }
  must(stream.set_input("gain", must(DeviceTensor::upload(validated_device(), filled(7, {})))));
  must(stream.submit(filled(1)));
  CHECK(step(stream) == 7);
}

TEST_CASE("a value that is refused leaves the last one in place") {
  Stream stream = open(scaler());
  check_refusal(stream.set_input("gain", filled(3, {2})), "expected shape");
  must(stream.submit(filled(1)));
  CHECK(step(stream) == 2);
}

TEST_CASE("a size that follows from the inputs is not taken for a count") {
  Builder builder;
  const Value x = builder.input("x", f32, {Dim::symbol("n"), 4});
  const Value twice = concat({x, x}, 0);
  builder.output("y", twice);
  builder.output("kept", compress(twice, greater(sum(x, {0}), 0), 1));
  Stream stream = open(must(compile(builder)), {.draws = {{"kept"}}});
  must(stream.submit(must(Tensor::from_values<float>({1, 4}, {1, 0, 2, 3}))));
  must(stream.advance(at_once));
  const StreamResult result = *stream.latest(0);
  CHECK(must(result.shape("y"))[0] == 2);
  CHECK(must(must(result.draw_arguments("kept")).read()).values<uint32_t>()[1] == 3);
}

TEST_CASE("a result is not overwritten while it is held or leased, and work is dropped instead") {
  for (const bool is_leased : {false, true}) {
    Stream stream = open(scaler(), {.slots = 2});
    run_frame(stream, filled(1));
    std::optional<StreamResult> held = is_leased ? stream.latest(7) : stream.latest();
    const DeviceTensor first = must(held->output("y"));
    if (is_leased) held.reset();
    run_frame(stream, filled(2));
    stream.scheduler().frames_complete(6);
    must(stream.submit(filled(3)));
    CHECK(step(stream) == 4);
    CHECK(stream.stats().dropped == 1);
    CHECK(same_bits(must(first.read()), filled(2)));

    held.reset();
    stream.scheduler().frames_complete(7);
    must(stream.submit(filled(4)));
    CHECK(step(stream) == 8);
  }
}

TEST_CASE("nothing is read back unless it is asked for") {
  Stream stream = open(selector());
  const std::uint64_t before = validated_device().transfers().readbacks;
  const StreamResult result = run_frame(stream, four(1, 0, 2, 0)).result;
  CHECK(must(result.shape("y"))[0] == 2);
  CHECK(validated_device().transfers().readbacks == before);
  CHECK(must(result.read("y")).shape() == Shape{2});
  CHECK(validated_device().transfers().readbacks == before + 1);
}

TEST_CASE("cancelling drops the waiting and the running frame, and keeps the latest result") {
  Stream stream = open(scaler());
  run_frame(stream, filled(1));
  must(stream.submit(filled(2)));
  step(stream, in_halves);
  must(stream.submit(filled(3)));
  stream.cancel();
  CHECK(step(stream) == 2);
  CHECK(stream.stats().dropped == 2);
  CHECK(same_bits(must(run_frame(stream, filled(4), in_halves).result.read("y")), filled(8)));
}

TEST_CASE("an output feeds the next run until it is reset, and a cancelled run feeds nothing") {
  Builder builder;
  const Value past = builder.parameter("past", filled(100));
  builder.output("y", builder.input("x", f32, {4096}) + past);
  Stream stream = open(must(compile(builder)), {.feedback = {{"y", "past"}}});
  const auto add = [&](float x) {
    must(stream.submit(filled(x)));
    return step(stream);
  };
  CHECK(add(1) == 101);
  CHECK(add(2) == 103);
  must(stream.submit(filled(50)));
  step(stream, in_halves);
  stream.cancel();
  CHECK(add(3) == 106);
  stream.reset_feedback();
  CHECK(add(4) == 104);
  check_refusal(stream.set_input("past", filled(0)), "takes feedback");
}

TEST_CASE("feedback with no default starts from zeros, in the size of the frame") {
  Builder builder;
  const Value past = builder.input("past", f32, {Dim::symbol("n")});
  builder.output("y", builder.input("x", f32, {Dim::symbol("n")}) + past);
  Stream stream = open(must(compile(builder)), {.feedback = {{"y", "past"}}});
  run_frame(stream, filled(1, {3}));
  CHECK(same_bits(must(run_frame(stream, filled(1, {3})).result.read("y")), filled(2, {3})));
  must(stream.prepare({{"x", {5}}}));
  CHECK(same_bits(must(run_frame(stream, filled(1, {5})).result.read("y")), filled(1, {5})));
}

TEST_CASE("a count reaches the result, and the arguments of an indirect draw") {
  Stream stream = open(selector(), {.draws = {{"y", 6}, {"count", 24}}});
  for (const uint32_t count : {3, 0, 1}) {
    const StreamResult result = run_frame(stream, four(count > 0, 0, count > 1, count > 2), in_halves).result;
    CHECK(same_bits(must(result.read("y")), filled(1, {count})));
    CHECK(must(result.output("y")).shape() == Shape{4});
    for (const auto& [name, vertices] : {std::pair("y", 6U), std::pair("count", 24U)}) {
      CHECK(same_bits(must(must(result.draw_arguments(name)).read()),
                      must(Tensor::from_values<uint32_t>({5}, {vertices, count, 0, 0, 0}))));
    }
  }
}

TEST_CASE("a fault in the data reaches its result, and no other") {
  Builder builder;
  const Value x = builder.input("x", f32, {4});
  builder.output("y", first_along(x, 0, counted_size(cast(sum(x, {0}), i64), 4)));
  Stream stream = open(must(compile(builder)), {.draws = {{"y"}}});
  const StreamResult spoilt = run_frame(stream, four(9, 0, 0, 0)).result;
  const StreamResult sound = run_frame(stream, four(2, 0, 0, 0)).result;
  CHECK(spoilt.status().code() == StatusCode::invalid_argument);
  CHECK_FALSE(spoilt.read("y").ok());
  CHECK(must(must(spoilt.draw_arguments("y")).read()).values<uint32_t>()[1] <= 4);
  CHECK(must(sound.read("y")).shape() == Shape{2});
}

TEST_CASE("a count below zero draws nothing") {
  Builder builder;
  const Value x = builder.input("x", f32, {4});
  const Value count = cast(sum(x, {0}), i32);
  builder.output("count", count - 2);
  builder.output("y", arange(builder, counted_size(count, 4) - 2));
  Stream stream = open(must(compile(builder)), {.draws = {{"count"}, {"y"}}});
  for (const auto& [total, instances] : {std::pair(1.0F, 0U), std::pair(3.0F, 1U)}) {
    const StreamResult result = run_frame(stream, four(total, 0, 0, 0)).result;
    for (const char* name : {"count", "y"})
      CHECK(must(must(result.draw_arguments(name)).read()).values<uint32_t>()[1] == instances);
  }
}

TEST_CASE("a loop takes a frame for each turn, and a branch follows its condition") {
  Stream loop = open(doubler());
  const auto [result, frames] = run_frame(loop, filled(4, {4}), 1h);
  CHECK(same_bits(must(result.read("y")), filled(32, {4})));
  CHECK(frames == 5);

  Builder builder;
  const Value x = builder.input("x", f32, {4096});
  builder.output(
      "y", choose(
               greater(sum(x, {0}), 0), [&] { return Values{x * 2}; }, [&] { return Values{x - 1}; })[0]);
  Stream branch = open(must(compile(builder)));
  for (const Pace pace : {Pace(1h), Pace::frames_per_result(8), Pace::layers_per_frame(1)}) {
    CHECK(same_bits(must(run_frame(branch, filled(3), pace).result.read("y")), filled(6)));
    CHECK(same_bits(must(run_frame(branch, filled(-3), pace).result.read("y")), filled(-4)));
  }
}

TEST_CASE("streams share a scheduler, and one may go with its work in flight") {
  const Scheduler scheduler = must(Scheduler::create(validated_device()));
  Stream first = must(scaler().create_stream(scheduler, {.priority = 3}));
  std::optional<Stream> second = must(scaler().create_stream(scheduler, {}));
  must(first.submit(filled(1)));
  must(second->submit(filled(10)));
  CHECK(step(first, 1h) == 2);
  must(first.submit(must(second->latest()->output("y"))));
  must(second->submit(filled(0)));
  must(scheduler.advance(in_halves));
  second.reset();
  CHECK(step(first) == 40);
}

TEST_CASE("a wrong option or frame is refused by name") {
  const auto creating = [](const Model& model, const StreamOptions& options) {
    return model.create_stream(validated_device(), options).status();
  };
  check_refusal(creating(scaler(), {.frame_input = "z"}), "no input named \"z\"");
  check_refusal(creating(scaler(), {.priority = 0}), "priority from 1");
  check_refusal(creating(scaler(), {.slots = 1}), "from 2 to");
  check_refusal(creating(scaler(), {.feedback = {{"y", "gain"}}}), "must agree");
  check_refusal(creating(selector(), {.feedback = {{"y", "x"}}}), "a size that the data decides");
  check_refusal(creating(scaler(), {.draws = {{"boxes"}}}), "no output named \"boxes\"");
  check_refusal(Scheduler::create(validated_device(), {.frames_in_flight = 0}).status(), "frames in flight");

  Stream stream = open(scaler());
  check_refusal(stream.submit(), "\"x\" has no value");
  check_refusal(stream.submit(filled(1, {3})), "expected shape");
  check_refusal(stream.submit(must(Tensor::zeros(i32, {4096}))), "expected float32");
  check_refusal(stream.submit(ImageView()), "found an image");
  check_refusal(stream.submit(DeviceTensor()), "empty handle");
  check_refusal(stream.advance(-1ms), "budget");
  check_refusal(run_frame(stream, filled(1)).result.draw_arguments("y").status(), "StreamOptions::draws");
}

}  // namespace
}  // namespace vkc

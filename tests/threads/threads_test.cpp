// What docs/api.md says that threads may share. The tsan preset runs these under ThreadSanitizer.
#include <doctest/doctest.h>

#include <latch>
#include <thread>

#include "core/errors.h"
#include "frames/streams.h"
#include "support/compare.h"
#include "support/vulkan_check.h"
#include "vkc/eager.h"
#include "vkc/tune.h"

namespace vkc {
namespace {

using namespace std::chrono_literals;

/// The validation layer checks Vulkan's rules for threads, but ThreadSanitizer cannot see into it.
const Device& shared_device() {
#ifdef VKC_THREAD_SANITIZER
  static const Device device = must(Device::create());
  return device;
#else
  return validated_device();
#endif
}

/// Starts them together, and gives each its number.
void on_threads(int count, const std::function<void(int)>& work) {
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) {
    threads.emplace_back([&, number] {
      start.arrive_and_wait();
      const Status status = without_exceptions([&] { return work(number), Status(); });
      CHECK_MESSAGE(status.ok(), status.message());
    });
  }
}

float as_float(std::uint64_t number) { return static_cast<float>(number); }

TEST_CASE("threads plan and run sessions of one model, on one device and on the CPU") {
  const Model model = scaler(Dim::symbol("n"));
  const Device& device = shared_device();
  const Tensor gain = filled(3, {});
  on_threads(4, [&](int number) {
    Session session = must(number == 0 ? model.create_cpu_session() : model.create_session(device));
    must(session.set_input("gain", gain));
    for (int64_t size = 8; size > 0; --size) {
      must(session.set_input("x", filled(as_float(number), {size})));
      must(session.run());
      CHECK(same_bits(must(session.output("y")), filled(3 * as_float(number), {size})));
    }
  });
}

TEST_CASE("threads build on one model, each with a builder of its own") {
  const Model model = scaler(Dim::symbol("n"));
  on_threads(3, [&](int number) {
    Builder builder;
    builder.output("z", builder.call(model, {builder.input("x", f32, {2})})[0] + number);
    Session session = must(must(compile(builder)).create_cpu_session());
    must(session.set_input("x", filled(1, {2})));
    must(session.run());
    CHECK(same_bits(must(session.output("z")), filled(as_float(2 + number), {2})));
  });
}

TEST_CASE("an output stays as it is on another thread while its session runs on") {
  Session session = must(scaler().create_session(shared_device()));
  std::vector<std::jthread> readers;
  for (int round = 1; round <= 10; ++round) {
    must(session.set_input("x", filled(as_float(round))));
    must(session.run());
    readers.emplace_back([round, output = must(session.output("y"))]() mutable {
      CHECK(same_bits(std::exchange(output, {}), filled(2 * as_float(round))));
    });
  }
}

TEST_CASE("threads write, read and compute on one device tensor") {
  const Device& device = shared_device();
  const DeviceTensor shared = must(DeviceTensor::upload(device, filled(1)));
  const Readback first = must(shared.read_later());
  std::atomic<int> callbacks = 0;
  const auto is_whole = [](const Tensor& tensor) {
    return same_bits(tensor, filled(tensor.values<float>()[0]));
  };
  on_threads(3, [&](int number) {
    Eager eager(device);
    for (int round = 0; round < 20; ++round) {
      must(shared.write(filled(as_float(number + round))));
      CHECK(is_whole(must(must(eager.run([](const Value& x) { return x * 2; }, shared)).read())));
      must(shared.read_later(
          [&](const Result<Tensor>& result) { callbacks += result && is_whole(*result) ? 1 : 0; }));
      CHECK(same_bits(must(first.get()), filled(1)));
      device.poll();
    }
  });
  must(device.wait());
  CHECK(callbacks == 60);
  CHECK(device.transfers().readbacks > 120);
}

TEST_CASE("the cache may be saved and loaded while sessions are prepared") {
  const Device& device = shared_device();
  const Model model = selector();
  const std::filesystem::path path = VKC_SCRATCH_DIR "/threads.cache";
  on_threads(4, [&](int number) {
    if (number < 2) return must(must(model.create_session(device)).prepare());
    for (int round = 0; round < 5; ++round) {
      must(save_cache(device, path));
      CHECK(must(load_cache(device, path)));
    }
  });
}

TEST_CASE("another size needs prepare(), which may run beside the frames") {
  Stream stream = must(scaler(Dim::symbol("n")).create_stream(shared_device()));
  const StreamResult first = run_frame(stream, filled(1, {8})).result;
  CHECK(stream.submit(filled(1, {9})).message().find("call prepare()") != std::string::npos);
  std::atomic<bool> prepared = false;
  std::jthread preparing([&] {
    for (int64_t size = 9; size < 16; ++size) CHECK(stream.prepare({{"x", {size}}}).ok());
    prepared = true;
  });
  while (!prepared)
    CHECK(same_bits(must(run_frame(stream, filled(2, {8})).result.read("y")), filled(4, {8})));
  CHECK(same_bits(must(run_frame(stream, filled(3, {15})).result.read("y")), filled(6, {15})));
  CHECK(same_bits(must(first.read("y")), filled(2, {8})));
}

TEST_CASE("a camera, a renderer, a reader and a settings page each use a stream from a thread of their own") {
  const Device& device = shared_device();
  const Model model = scaler();
  const Scheduler scheduler = must(Scheduler::create(device));
  Stream stream = must(model.create_stream(scheduler, {.slots = 6}));
  const std::array<std::function<void(int)>, 5> roles = {
      [&](int tag) {
        const Tensor frame = filled(as_float(tag));
        must(tag % 2 == 0 ? stream.submit(frame, tag)
                          : stream.submit(must(DeviceTensor::upload(device, frame)), tag));
      },
      [&](int frame) {
        must(scheduler.advance(Pace::frames_per_result(2)));
        std::ignore = stream.latest(frame);
        must(scheduler.wait());
        scheduler.frames_complete(frame);
      },
      [&](int /*round*/) {
        if (const std::optional<StreamResult> result = stream.latest())
          CHECK(same_bits(must(result->read("y")), filled(as_float(2 * result->tag()))));
      },
      [&](int round) {
        must(stream.set_input("gain", filled(2, {})));
        must(stream.forecast(4ms));
        if (round % 16 == 0) stream.cancel();
      },
      // Other streams come and go.
      [&](int /*round*/) { must(must(model.create_stream(scheduler, {})).submit(filled(1))); }};
  std::atomic<bool> has_failed = false;
  on_threads(roles.size(), [&](int role) {
    for (int round = 1; stream.stats().results < 50 && !has_failed; ++round) {
      const Status status = without_exceptions([&] { return roles[role](round), Status(); });
      if (!status) has_failed = true;
      must(status);
      std::this_thread::sleep_for(500us);
    }
  });
}

}  // namespace
}  // namespace vkc

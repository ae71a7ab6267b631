// Memory stays flat over long runs. VKC_LONG_SOAK makes them 50 times as long.
#include <doctest/doctest.h>
#include <malloc.h>

#include "blob/blob.h"
#include "faults/faulty_driver.h"
#include "frames/streams.h"
#include "model/model_access.h"

// NOLINTNEXTLINE(*-reserved-identifier, *-identifier-naming): a sanitizer's, whose heap is not the C
// library's
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace vkc {
namespace {

struct MemoryUse {
  std::int64_t process_bytes;  ///< All that malloc has given out, to the driver too.
  std::int64_t heap_blocks;    ///< vkc's own.
  std::int64_t device_bytes, vulkan_objects;

  static MemoryUse now(const Device& device) {
    must(device.wait());
    const struct mallinfo2 heap = mallinfo2();
    const std::size_t bytes = __sanitizer_get_current_allocated_bytes != nullptr
                                  ? __sanitizer_get_current_allocated_bytes()
                                  : heap.uordblks + heap.hblkhd;
    return {static_cast<int64_t>(bytes), static_cast<int64_t>(WatchedHeap::live_blocks()),
            static_cast<int64_t>(FaultyDriver::live_bytes()), FaultyDriver::live_objects()};
  }
};

/// The driver frees a submission's memory on a thread of its own, and queues grow a block at a time.
constexpr int64_t slack_bytes = 64 << 10, slack_blocks = 2;

using Round = std::function<void(int number)>;

MemoryUse growth_over(const Device& device, int rounds, const Round& round) {
  const auto repeat = [&](int count) {
    const WatchedHeap watched;
    for (int number = 0; number < count; ++number) round(number);
  };
  repeat(20);
  const MemoryUse before = MemoryUse::now(device);
  repeat(rounds);
  const MemoryUse after = MemoryUse::now(device);
  return {after.process_bytes - before.process_bytes, after.heap_blocks - before.heap_blocks,
          after.device_bytes - before.device_bytes, after.vulkan_objects - before.vulkan_objects};
}

/// The control does the same, but keeps one tensor of each round, and every measure must show that.
void check_flat(const Device& device, int short_rounds, const Round& round) {
  const int rounds = short_rounds * (std::getenv("VKC_LONG_SOAK") != nullptr ? 50 : 1);
  const MemoryUse growth = growth_over(device, rounds, round);
  MESSAGE(rounds, " rounds added ", growth.process_bytes, " bytes of heap, ", growth.heap_blocks, " blocks, ",
          growth.device_bytes, " bytes of device memory and ", growth.vulkan_objects, " Vulkan objects");
  CHECK(growth.process_bytes <= slack_bytes);
  CHECK(growth.heap_blocks <= slack_blocks);
  CHECK(growth.device_bytes == 0);
  CHECK(growth.vulkan_objects == 0);

  std::vector<std::pair<Tensor, DeviceTensor>> leaked;
  const MemoryUse control = growth_over(device, 10, [&](int number) {
    round(number);
    leaked.emplace_back(filled(0), must(DeviceTensor::zeros(device, f32, {1})));
  });
  CHECK(control.process_bytes > slack_bytes);
  CHECK(control.heap_blocks > slack_blocks);
  CHECK(control.device_bytes > 0);
  CHECK(control.vulkan_objects > 0);
}

/// Two convolutions and a parameter.
Model small_network() {
  Builder builder;
  const Value weights = builder.constant(filled(0.25F, {4, 4, 1, 1}));
  const Value features = relu(conv(builder.input("x", f32, {1, 4, 8, 8}), weights));
  builder.output("y", conv(features, weights) * builder.parameter("gain", 2));
  return must(compile(builder));
}

TEST_CASE("soak: streamed frames leave memory flat") {
  const FaultyDriver driver;
  const Device device = must(FaultyDriver::open());
  Stream stream = must(small_network().create_stream(device));
  const Tensor frame = filled(1, {1, 4, 8, 8}), expected = filled(2, frame.shape());
  const DeviceTensor camera = must(DeviceTensor::upload(device, frame));
  // Each slot makes a buffer for readbacks when it is first read.
  std::vector<StreamResult> held;
  for (int slot = 0; slot < StreamOptions().slots; ++slot)
    must(held.emplace_back(run_frame(stream, frame).result).read("y"));
  held.clear();

  int64_t frames = 0, wrong = 0;
  check_flat(device, 2000, [&](int number) {
    must(number % 2 == 0 ? stream.submit(frame) : stream.submit(camera));
    must(stream.advance(Pace::frames_per_result(1 + number % 3)));
    std::ignore = stream.latest(++frames);
    must(stream.scheduler().wait());
    stream.scheduler().frames_complete(frames - 1);
    if (number % 5 == 0) wrong += same_bits(must(stream.latest()->read("y")), expected) ? 0 : 1;
  });
  CHECK(wrong == 0);
  CHECK(stream.stats().results > frames / 4);
}

TEST_CASE("soak: loading, running and destroying a model leaves memory flat") {
  const FaultyDriver driver;
  const Device device = must(FaultyDriver::open());
  const std::vector<std::byte> blob = must(write_blob(ModelAccess::graph(small_network())));
  const Tensor frame = filled(1, {1, 4, 8, 8}), expected = filled(2, frame.shape());
  int wrong = 0;
  check_flat(device, 20, [&](int /*number*/) {
    const Model model = must(Model::load_from_memory(blob));
    Session session = must(model.create_session(device));
    must(session.set_input("x", frame));
    must(session.run());
    wrong += same_bits(must(session.output("y")), expected) ? 0 : 1;
    Stream stream = must(model.create_stream(device));
    must(stream.submit(frame));
    must(stream.advance(at_once));
  });
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace vkc

// Single faults, awkward drivers, and the order of destruction.
#include <doctest/doctest.h>

#include <numeric>

#include "faults/faulty_driver.h"
#include "frames/streams.h"
#include "model/model_access.h"
#include "model/vulkan_session.h"
#include "session/engine.h"
#include "support/compare.h"
#include "vkc/eager.h"
#include "vkc/stream_vulkan.h"
#include "vkc/tune.h"

namespace vkc {
namespace {

CallersVulkan& app_below() { return *CallersVulkan::integrated_and_discrete()[0]; }
Device faulty_device() { return must(adopt_device(FaultyDriver::handles())); }

Result<Tensor> scale_on(const Model& model, const Device& device) {
  VKC_ASSIGN(Session session, model.create_session(device));
  VKC_TRY(session.set_input("x", filled(3)));
  VKC_TRY(session.run());
  return session.output("y");
}

TEST_CASE("after a loss everything on the device says so, and a new device runs the same model") {
  const FaultyDriver driver(app_below());
  const Model model = scaler();
  const Device lost = faulty_device();
  Stream stream = must(model.create_stream(lost));
  const DeviceTensor tensor = must(DeviceTensor::zeros(lost, f32, {4}));
  arm({Fault::Kind::loss, 1, true});
  CHECK(scale_on(model, lost).status().code() == StatusCode::device_lost);
  arm({});
  for (const Status& status :
       {scale_on(model, lost).status(), stream.advance(at_once), stream.scheduler().wait(),
        tensor.read().status(), tensor.write(filled(1, {4})), lost.wait()})
    CHECK(status.code() == StatusCode::device_lost);
  CHECK(same_bits(must(scale_on(model, faulty_device())), filled(6)));
}

TEST_CASE("tuning stops at a timeout, and does not go on to the next variant") {
  const FaultyDriver driver(app_below());
  const Device device = faulty_device();
  const std::vector<Tensor> inputs = {filled(2, {}), filled(3)};
  // The untuned model takes fewer waits than this.
  arm({Fault::Kind::timeout, 20});
  const Status status = tune(scaler(), device, inputs, {.time_limit = std::chrono::hours(1)}).status();
  arm({});
  CHECK(status.code() == StatusCode::timed_out);
}

TEST_CASE("a submission that used the caller's semaphores but could not signal the fence counts as a loss") {
  const FaultyDriver driver(app_below());
  const Vulkan& vulkan = app_below().vulkan();
  const auto fence = must(vulkan.create(vulkan.vkCreateFence, vulkan.vkDestroyFence,
                                        {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence"));
  const Device device = faulty_device();
  const Scheduler scheduler = must(Scheduler::create(device));
  must(advance(scheduler, at_once, {}));
  must(device.wait());
  // The calls are to reset a fence, to submit, and to submit the caller's fence.
  arm({Fault::Kind::driver_memory, 2});
  CHECK(advance(scheduler, at_once, {.fence = *fence}).code() == StatusCode::out_of_memory);
  arm({Fault::Kind::driver_memory, 3});
  CHECK(advance(scheduler, at_once, {.fence = *fence}).code() == StatusCode::device_lost);
}

TEST_CASE("the awkward driver spoils results if flushes or invalidations go missing") {
  const FaultyDriver driver(app_below());
  const Model model = scaler();
  CHECK(same_bits(must(scale_on(model, faulty_device())), filled(6)));
  FaultyDriver::quirks() = {.ignores_flushes = true};
  CHECK_FALSE(same_bits(must(scale_on(model, faulty_device())), filled(6)));
  FaultyDriver::quirks() = {.ignores_invalidations = true};
  CHECK_FALSE(same_bits(must(scale_on(model, faulty_device())), filled(6)));
}

TEST_CASE("in memory that is not coherent, a new value of one input leaves the others as they are") {
  const FaultyDriver driver(app_below());
  Session session = must(scaler(3).create_session(faulty_device()));
  must(session.set_input("x", filled(1, {3})));
  must(session.submit());
  // The GPU is busy, so this one is written by the GPU, and the host's view of it is stale.
  must(session.set_input("gain", filled(5, {})));
  must(session.run());
  must(session.set_input("x", filled(2, {3})));
  must(session.run());
  CHECK(same_bits(must(session.output("y")), filled(10, {3})));
}

TEST_CASE("a device of the portability subset is asked for with its extension") {
  const FaultyDriver driver(app_below());
  const VulkanDevice handles = FaultyDriver::handles();
  for (const bool is_subset : {false, true}) {
    FaultyDriver::quirks() = {.is_portability_subset = is_subset};
    const VulkanWishes wishes =
        must(vulkan_wishes(handles.get_instance_proc_addr, handles.instance, handles.physical_device));
    CHECK(std::ranges::count(wishes.extensions, std::string_view("VK_KHR_portability_subset")) ==
          (is_subset ? 1 : 0));
  }
}

TEST_CASE("images get an arena of their own unless a type of the device's memory also holds buffers") {
  const FaultyDriver driver(app_below());
  Example e;
  e.output(e.conv(softmax(e.conv(e.conv(e.input({1, 4, 5, 5}), 8), 8), 3), 4));
  const Model model = ModelAccess::create(e.graph());
  const Tensor expected = run_on_cpu(e.graph(), e.inputs())[0];
  for (const auto& [for_images, is_apart] : {std::pair(0b011U, false), {0b010U, true}, {0b110U, true}}) {
    FaultyDriver::quirks() = {.memory_types = {{0b101, for_images}}};
    Session session =
        must(create_session_with(model, faulty_device(), {}, PlanChoices{{.planes = Storage::image}}));
    must(session.set_input(model.inputs()[0].name, e.inputs()[0]));
    must(session.run());
    CHECK(mismatch(must(session.output(model.outputs()[0].name)), expected) == "");
    CHECK((SessionAccess::engine(session).plan()->image_bytes > 0) == is_apart);
  }
}

/// On a driver that does no work, the host never sees a loop's condition become false.
void check_stops_and_recovers(const std::function<Result<Tensor>()>& run_doubler) {
  must(run_doubler());
  FaultyDriver::quirks() = {.does_no_work = true};
  CHECK(run_doubler().status().message().c_str() == doctest::Contains("after 1000000 iterations in all"));
  FaultyDriver::quirks() = {};
  // One for each slot of a stream.
  for (int run = 0; run < 2; ++run) CHECK(same_bits(must(run_doubler()), filled(32, {4})));
}

TEST_CASE("a session's run ends at the limit for all its loops, and the next starts afresh") {
  const FaultyDriver driver(app_below());
  Session session = must(doubler().create_session(faulty_device()));
  check_stops_and_recovers([&]() -> Result<Tensor> {
    VKC_TRY(session.set_input("x", filled(1, {4})));
    VKC_TRY(session.run());
    return session.output("y");
  });
}

TEST_CASE("a stream's run ends at the limit for all its loops, and the next starts afresh") {
  const FaultyDriver driver(app_below());
  const Scheduler scheduler = must(Scheduler::create(faulty_device(), {.use_timestamps = false}));
  Stream stream = must(doubler().create_stream(scheduler, {.slots = 2}));
  std::uint64_t tag = 0;
  check_stops_and_recovers([&]() -> Result<Tensor> {
    VKC_TRY(stream.submit(filled(1, {4}), ++tag));
    for (int frames = 0; frames < 2'000'000; ++frames) {
      VKC_TRY(stream.advance(at_once));
      VKC_TRY(scheduler.wait());
      if (const auto result = stream.latest(); result && result->tag() == tag) return result->read("y");
    }
    return invalid("there was no result");
  });
}

TEST_CASE("an Eager that found no memory for itself says so when it is called") {
  const Device& device = app_below().device();
  const DeviceTensor x = must(DeviceTensor::zeros(device, f32, {1}));
  std::optional<Eager> eager;
  arm({Fault::Kind::heap, 1});
  {
    const WatchedHeap watched;
    eager.emplace(device);
  }
  arm({});
  CHECK(eager->run([](const Value& value) { return -value; }, x).status().code() ==
        StatusCode::out_of_memory);
}

/// One of each thing that an app holds, all with work in flight.
std::vector<std::shared_ptr<void>> busy_objects() {
  const auto boxed = []<class T>(T object) { return std::make_shared<T>(std::move(object)); };
  const auto model = boxed(scaler());
  const auto device = boxed(faulty_device());
  const auto scheduler = boxed(must(Scheduler::create(*device)));
  const auto stream = boxed(must(model->create_stream(*scheduler, {})));
  const auto session = boxed(must(model->create_session(*device)));
  const auto eager = boxed(Eager(*device));
  const auto input = boxed(must(DeviceTensor::upload(*device, filled(1))));
  must(session->set_input("x", *input));
  const auto output = boxed(must(session->create_output("y")));
  must(eager->run_into(
      *input, [](const Value& x) { return x * 2; }, *output));

  must(session->submit());
  must(stream->submit(*output));
  must(scheduler->advance(at_once));
  const auto result = boxed(stream->latest(0).value());
  must(stream->submit(filled(2)));
  must(scheduler->advance(Pace::frames_per_result(2)));
  must(output->read_later([](const Result<Tensor>& read) { CHECK(read.ok()); }));
  return {model, device, scheduler, stream, session,
          eager, input,  output,    result, boxed(must(output->read_later()))};
}

TEST_CASE("objects with work in flight may be destroyed in any order") {
  const FaultyDriver driver(app_below());
  std::mt19937 random(1);
  for (size_t round = 0; round < 40; ++round) {
    std::vector<std::shared_ptr<void>> objects = busy_objects();
    // Each is the last to go in some round.
    std::swap(objects[round % objects.size()], objects.back());
    std::shuffle(objects.begin(), objects.end() - 1, random);
    for (std::shared_ptr<void>& object : objects) object.reset();
    CHECK(FaultyDriver::live_objects() == 0);
  }
}

TEST_CASE("a callback may drop the last handle to the device that is being polled") {
  const FaultyDriver driver(app_below());
  std::optional<Device> device = faulty_device();
  must(must(DeviceTensor::zeros(*device, f32, {1})).read_later([&](const Result<Tensor>&) {
    device.reset();
  }));
  must(device->wait());
  CHECK(FaultyDriver::live_objects() == 0);
}

}  // namespace
}  // namespace vkc

// Streams under a renderer that owns its device and has three frames in flight.
#include <doctest/doctest.h>

#include "frames/scheduler_state.h"
#include "frames/streams.h"
#include "gpu/tensor_storage.h"
#include "support/callers_vulkan.h"
#include "vkc/image.h"
#include "vkc/stream_vulkan.h"

namespace vkc {
namespace {

using namespace std::chrono_literals;

enum class Issue { submitted, with_semaphores, recorded };

/// Discrete, so that what the host reads and writes is staged.
CallersVulkan& app() { return *CallersVulkan::integrated_and_discrete()[1]; }

struct Counts {
  void add(const Watch& watch) {
    heap_allocations += watch.heap_allocations;
    vulkan_allocations += watch.vulkan_allocations;
    waits += watch.waits;
    submissions += watch.submissions;
  }

  int heap_allocations = 0, vulkan_allocations = 0, waits = 0, submissions = 0;
};

class Renderer {
 public:
  static constexpr int64_t frames_in_flight = 3;

  Renderer(CallersVulkan& gpu, Issue issue)
      : scheduler(must(Scheduler::create(gpu.device()))),
        vulkan_(gpu.vulkan()),
        queue_(gpu.handles().queue),
        issue_(issue),
        pool_(must(create_command_pool(vulkan_, gpu.handles().queue_family,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT))) {
    for (Frame& frame : frames_) {
      frame.commands = must(allocate_commands(vulkan_, *pool_));
      frame.fence = must(vulkan_.create(
          vulkan_.vkCreateFence, vulkan_.vkDestroyFence,
          {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT},
          "create a fence"));
      frame.chunk_done = gpu.create_semaphore();
    }
  }
  ~Renderer() { finish(); }

  /// `feed` comes before the chunk, and `draw` after it. Only they and the calls to vkc are counted.
  template <class Feed, class Draw>
  void render(Pace pace, const Feed& feed, const Draw& draw) {
    const Frame& frame = frames_[number % frames_in_flight];
    wait_for(frame);
    vulkan_.vkResetFences(vulkan_.device, 1, frame.fence.address());
    must(record_commands(vulkan_, frame.commands, 0, [&](VkCommandBuffer commands) {
      Watch watch;
      scheduler.frames_complete(number - frames_in_flight);
      feed();
      must(issue_ == Issue::recorded    ? record(scheduler, pace, commands, number)
           : issue_ == Issue::submitted ? scheduler.advance(pace)
                                        : advance(scheduler, pace, {.signal = {&frame.chunk_done, 1}}));
      draw(commands);
      counts.add(watch);
    }));
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .waitSemaphoreCount = issue_ == Issue::with_semaphores,
                               .pWaitSemaphores = &frame.chunk_done,
                               .pWaitDstStageMask = &stage,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &frame.commands};
    must(check(vulkan_.vkQueueSubmit(queue_, 1, &info, *frame.fence), "submit a frame"));
    ++number;
  }

  void finish() {
    for (const Frame& frame : frames_) wait_for(frame);
    scheduler.frames_complete(number - 1);
  }

  Scheduler scheduler;
  int64_t number = 0;
  Counts counts;

 private:
  struct Frame {
    VkCommandBuffer commands;
    Owned<VkFence> fence;
    VkSemaphore chunk_done;
  };

  void wait_for(const Frame& frame) const {
    vulkan_.vkWaitForFences(vulkan_.device, 1, frame.fence.address(), VK_TRUE, UINT64_MAX);
  }

  const Vulkan& vulkan_;
  VkQueue queue_;
  Issue issue_;
  Owned<VkCommandPool> pool_;
  std::array<Frame, frames_in_flight> frames_;
};

/// With an image, a parameter, feedback and a count.
Model camera_model() {
  Builder builder;
  const Value pixels = reshape(cast(builder.image_input("photo"), f32), {-1});
  const Value x =
      slice(pixels, 0, 0, 1024) + builder.input("past", f32, {1024}) * builder.parameter("keep", 0.5);
  builder.output("y", x);
  builder.output("bright", compress(x, greater(x, 100), 0));
  return must(compile(builder));
}

TEST_CASE("after warm-up a frame makes no allocation and no wait inside vkc") {
  CallersVulkan& gpu = app();
  const std::vector<std::byte> pixels(size_t{64} * 64 * 4, std::byte{80});
  const ImageView on_host = {{PixelFormat::nv21, 64, 64}, pixels};
  const DeviceTensor on_gpu = must(DeviceTensor::upload(gpu.device(), on_host));
  const VulkanBuffer buffer = gpu.create_buffer(pixels.size(), VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
  const DeviceTensor wrapped = must(wrap_image_input(gpu.device(), buffer, on_host.layout));
  const Tensor keep = filled(0.25, {}), seed = filled(30, {4});
  for (const Issue issue : {Issue::submitted, Issue::with_semaphores, Issue::recorded}) {
    CAPTURE(issue);
    Renderer renderer(gpu, issue);
    Stream camera = must(camera_model().create_stream(renderer.scheduler,
                                                      {.feedback = {{"y", "past"}}, .draws = {{"bright"}}}));
    Stream loop = must(doubler().create_stream(renderer.scheduler, {}));
    const auto feed = [&] {
      must(camera.set_input("keep", keep));
      must(renderer.number % 3 == 0 ? camera.submit(on_host)
                                    : camera.submit(renderer.number % 3 == 1 ? on_gpu : wrapped));
      must(loop.submit(seed));
      if (renderer.number == 40) camera.cancel();
      if (renderer.number == 50) camera.reset_feedback();
    };
    const auto draw = [&](VkCommandBuffer) {
      if (const std::optional<StreamResult> result = camera.latest(renderer.number)) {
        must(vulkan_buffer(must(result->draw_arguments("bright"))));
        must(result->output("y"));
        must(result->status());
      }
      if (const std::optional<StreamResult> result = camera.latest()) must(result->shape("bright"));
      camera.stats();
    };
    renderer.render(0ms, feed, draw);
    renderer.counts = {};
    for (const Pace pace :
         {Pace(1h), Pace(1ms), Pace(0ms), Pace::frames_per_result(3), Pace::layers_per_frame(5)}) {
      for (int frame = 0; frame < 20; ++frame) renderer.render(pace, feed, draw);
    }
    renderer.finish();
    CHECK(renderer.counts.heap_allocations == 0);
    CHECK(renderer.counts.vulkan_allocations == 0);
    CHECK(renderer.counts.waits == 0);
    CHECK((renderer.counts.submissions == 0) == (issue == Issue::recorded));
    CHECK(camera.stats().results >= 10);
    CHECK(same_bits(must(loop.latest()->read("y")), seed));
  }
}

TEST_CASE("the first frame of a size that was prepared makes no allocation") {
  Stream stream = must(scaler(Dim::symbol("n")).create_stream(app().device()));
  run_frame(stream, filled(1, {8}));
  must(stream.prepare({{"x", {9}}}));
  const Tensor frame = filled(2, {9});
  Counts counts;
  {
    const Watch watch;
    must(stream.submit(frame));
    must(stream.advance(at_once));
    counts.add(watch);
  }
  CHECK(counts.heap_allocations == 0);
  CHECK(counts.vulkan_allocations == 0);
  CHECK(step(stream) == 4);
}

TEST_CASE("a timed chunk in the middle of a run does not hide behind the caller's drawing") {
  Stream stream = must(scaler().create_stream(app().device()));
  must(stream.submit(filled(1)));
  step(stream, Pace::frames_per_result(3));
  const Watch watch;
  CHECK_FALSE(step(stream, Pace::frames_per_result(3)));
  CHECK(watch.full_barriers == 1);
}

TEST_CASE("a lease outlasts its stream, and ends with its frame") {
  const Scheduler scheduler = must(Scheduler::create(app().device()));
  std::optional<Stream> stream = must(scaler().create_stream(scheduler, {}));
  run_frame(*stream, filled(1));
  const std::weak_ptr<const TensorStorage> output =
      DeviceTensorAccess::storage(must(stream->latest(0)->output("y")));
  stream.reset();
  scheduler.frames_complete(-1);
  CHECK_FALSE(output.expired());
  scheduler.frames_complete(0);
  CHECK(output.expired());
}

TEST_CASE("the counts see what vkc does when it is asked to allocate and to wait") {
  Stream stream = must(scaler().create_stream(app().device()));
  const StreamResult result = run_frame(stream, filled(1)).result;
  Counts counts;
  {
    Watch watch;
    watch.gpu_is_stalled = true;
    must(result.read("y"));
    counts.add(watch);
  }
  CHECK(counts.heap_allocations > 0);
  CHECK(counts.vulkan_allocations > 0);
  CHECK(counts.waits > 0);
}

TEST_CASE("a GPU that falls behind is given no more work, and is not waited for") {
  Stream stream = must(scaler().create_stream(app().device(), {.slots = 8}));
  const DeviceTensor camera = must(DeviceTensor::upload(app().device(), filled(1)));
  must(app().device().wait());
  const auto run_frames = [&](const auto& frame) {
    for (int number = 0; number < 200; ++number) {
      must(stream.submit(frame));
      must(stream.advance(at_once));
    }
  };
  {
    Watch watch;
    watch.gpu_is_stalled = true;
    run_frames(filled(1));
    CHECK(watch.submissions == 3);
    run_frames(camera);
    CHECK(watch.submissions == 8);
    CHECK(watch.waits == 0);
    CHECK_FALSE(stream.latest());
  }
  must(stream.scheduler().wait());
  CHECK(same_bits(must(run_frame(stream, filled(2)).result.read("y")), filled(4)));
}

TEST_CASE("a lost device gives an error, and no result") {
  const CallersVulkan doomed({});
  Stream stream = must(scaler().create_stream(doomed.device()));
  must(stream.submit(filled(1)));
  must(stream.advance(at_once));
  doomed.run([](VkCommandBuffer) {});
  Watch watch;
  watch.device_is_lost = true;
  CHECK_FALSE(stream.latest());
  CHECK(stream.advance(at_once).code() == StatusCode::device_lost);
}

TEST_CASE("each frame draws the result that it leased, before the host knows it to be finished") {
  constexpr int64_t frames = 24;
  CallersVulkan& gpu = app();
  for (const Issue issue : {Issue::with_semaphores, Issue::recorded}) {
    const DeviceTensor screen = must(DeviceTensor::zeros(gpu.device(), f32, {frames}));
    Renderer renderer(gpu, issue);
    Stream stream = must(scaler().create_stream(renderer.scheduler, {}));
    std::vector<float> expected(frames);
    const auto feed = [&] { must(stream.submit(filled(renderer.number + 1), renderer.number + 1)); };
    const auto draw = [&](VkCommandBuffer commands) {
      const std::optional<StreamResult> result = stream.latest(renderer.number);
      if (!result) return;
      if (issue == Issue::recorded && renderer.number % 2 == 1) CHECK_FALSE(result->finished());
      expected[renderer.number] = 2.0F * static_cast<float>(result->tag());
      const VulkanBuffer from = must(vulkan_buffer(must(result->output("y")))),
                         to = must(vulkan_buffer(screen));
      const VkBufferCopy last_word = {from.offset + from.bytes - 4, to.offset + 4 * renderer.number, 4};
      gpu.vulkan().vkCmdCopyBuffer(commands, from.buffer, to.buffer, 1, &last_word);
    };
    while (renderer.number < frames) renderer.render(Pace::frames_per_result(2), feed, draw);
    renderer.finish();
    CHECK(stream.stats().results == frames / 2);
    CHECK(expected.back() == 2 * (frames - 1));
    CHECK(same_bits(must(screen.read()), must(Tensor::from_values({frames}, expected))));
  }
}

TEST_CASE("a frame that was reported complete cannot be recorded") {
  CallersVulkan& gpu = app();
  Renderer renderer(gpu, Issue::recorded);
  renderer.render(
      1ms, [] {},
      [&](VkCommandBuffer commands) {
        CHECK(record(renderer.scheduler, 1ms, commands, -3).code() == StatusCode::invalid_argument);
      });
}

void VKAPI_CALL get_properties_without_period(VkPhysicalDevice device,
                                              VkPhysicalDeviceProperties* properties) {
  app().instance().vkGetPhysicalDeviceProperties(device, properties);
  properties->limits.timestampPeriod = 0;
}

PFN_vkVoidFunction VKAPI_CALL get_function_without_period(VkInstance instance, const char* name) {
  if (std::string_view(name) != "vkGetPhysicalDeviceProperties") return app().instance().get(instance, name);
  return reinterpret_cast<PFN_vkVoidFunction>(get_properties_without_period);
}

TEST_CASE("a device whose timestamp period is 0 is timed from the host") {
  VulkanDevice handles = app().handles();
  handles.get_instance_proc_addr = get_function_without_period;
  Stream stream = must(scaler().create_stream(must(adopt_device(handles))));
  CHECK_FALSE(StreamAccess::state(stream.scheduler()).has_timestamps());
  CHECK(same_bits(must(run_frame(stream, filled(1), 4ms).result.read("y")), filled(2)));
  CHECK(must(stream.forecast(4ms)).gpu_time > 1us);
}

}  // namespace
}  // namespace vkc

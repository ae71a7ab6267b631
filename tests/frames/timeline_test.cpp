// Timeline semaphores, which also let a test hold back a real queue.
#include <doctest/doctest.h>

#include <thread>

#include "frames/streams.h"
#include "support/callers_vulkan.h"
#include "vkc/stream_vulkan.h"

namespace vkc {
namespace {

/// An app's device with timeline semaphores, and none of the features that vkc wishes for.
class TimelineApp {
 public:
  explicit TimelineApp(std::optional<std::chrono::milliseconds> timeout = {}) {
    const CallersVulkan& app = *CallersVulkan::integrated_and_discrete()[1];
    VulkanDevice handles = app.handles();
    handles.enabled = {};
    handles.timeout = timeout;
    handles.device = create_device(app);
    must(vulkan_.load(app.instance(), handles.device));
    vulkan_.vkGetDeviceQueue(handles.device, handles.queue_family, 0, &handles.queue);
    device_ = must(adopt_device(handles));
    signal_ = VKC_FIND(app, vkSignalSemaphoreKHR);
    get_value_ = VKC_FIND(app, vkGetSemaphoreCounterValueKHR);
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    for (Owned<VkSemaphore>* semaphore : {&start_, &done_}) {
      *semaphore = must(vulkan_.create(VKC_FIND(app, vkCreateSemaphore), VKC_FIND(app, vkDestroySemaphore),
                                       {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type},
                                       "create a semaphore"));
    }
  }
  TimelineApp(const TimelineApp&) = delete;
  TimelineApp& operator=(const TimelineApp&) = delete;
  ~TimelineApp() {
    device_.reset();
    start_ = {};
    done_ = {};
    vulkan_.vkDestroyDevice(vulkan_.device, nullptr);
  }

  const Device& device() const { return *device_; }
  /// Waits for start(number), and then makes done() that number.
  VulkanSync sync(const std::uint64_t& number) const {
    return {.wait = {start_.address(), 1},
            .signal = {done_.address(), 1},
            .wait_values = {&number, 1},
            .signal_values = {&number, 1}};
  }
  void start(std::uint64_t number) const {
    const VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, *start_, number};
    must(check(signal_(vulkan_.device, &info), "signal a semaphore"));
  }
  std::uint64_t done() const {
    std::uint64_t number = 0;
    must(check(get_value_(vulkan_.device, *done_, &number), "read a semaphore"));
    return number;
  }
  /// Lavapipe may show the value a moment after it has signalled the submission's fence.
  bool reaches(std::uint64_t number) const {
    for (int tries = 0; tries < 10000 && done() < number; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return done() == number;
  }

 private:
  static VkDevice create_device(const CallersVulkan& app) {
    const VkPhysicalDeviceTimelineSemaphoreFeatures features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
    const char* const extension = VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = app.handles().queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = 1,
                                     .ppEnabledExtensionNames = &extension};
    VkDevice device = VK_NULL_HANDLE;
    must(check(app.instance().vkCreateDevice(app.handles().physical_device, &info, nullptr, &device),
               "open a device"));
    return device;
  }

  Vulkan vulkan_;
  std::optional<Device> device_;
  Owned<VkSemaphore> start_, done_;
  PFN_vkSignalSemaphoreKHR signal_ = nullptr;
  PFN_vkGetSemaphoreCounterValueKHR get_value_ = nullptr;
};

TEST_CASE("chunks wait for a timeline value that comes later, and signal theirs with work or without") {
  const TimelineApp app;
  Stream stream = must(scaler().create_stream(app.device(), {.slots = 8}));
  for (std::uint64_t frame = 1; frame <= 6; ++frame) {
    must(stream.submit(filled(static_cast<float>(frame)), frame));
    must(advance(stream.scheduler(), at_once, app.sync(frame)));
  }
  CHECK_FALSE(stream.latest());
  CHECK(app.done() == 0);
  app.start(6);
  must(app.device().wait());
  CHECK(app.reaches(6));
  CHECK(same_bits(must(stream.latest()->read("y")), filled(6)));
  CHECK(step(stream) == 12);
}

TEST_CASE("a session waits for a timeline value before its first segment, and signals after its last") {
  const TimelineApp app;
  Session session = must(doubler().create_session(app.device()));
  must(session.set_input("x", filled(4, {4})));
  const DeviceTensor y = must(session.create_output("y"));
  const std::uint64_t number = 5;
  app.start(number);
  must(submit(session, app.sync(number)));
  CHECK(same_bits(must(y.read()), filled(32, {4})));
  CHECK(app.reaches(number));
}

TEST_CASE("a wait for a queue that is held up times out, and the work goes on once it is let go") {
  const TimelineApp app(std::chrono::milliseconds(10));
  const auto patiently = [](const auto& call) {
    auto outcome = call();
    while (status_of(outcome).code() == StatusCode::timed_out) outcome = call();
    return must(std::move(outcome));
  };
  Session session = must(scaler().create_session(app.device()));
  must(session.set_input("x", filled(4)));
  const DeviceTensor y = patiently([&] { return session.create_output("y"); });
  const std::uint64_t number = 1;
  must(submit(session, app.sync(number)));
  const Readback readback = must(y.read_later());
  for (const Status& status : {session.wait(), readback.get().status(), app.device().wait(), session.run()})
    CHECK(status.code() == StatusCode::timed_out);
  app.start(number);
  patiently([&] { return session.wait(); });
  CHECK(same_bits(patiently([&] { return readback.get(); }), filled(8)));
}

TEST_CASE("advance() does not wait for a queue that is full") {
  const TimelineApp app;
  Stream stream = must(scaler().create_stream(app.device()));
  constexpr std::uint64_t frames = Queue::most_in_flight + 20;
  for (std::uint64_t frame = 1; frame <= frames; ++frame) {
    if (frame == frames) must(stream.submit(filled(1)));
    must(advance(stream.scheduler(), at_once, app.sync(frame)));
  }
  app.start(frames);
  must(app.device().wait());
  CHECK(app.reaches(frames));
  CHECK(step(stream) == 2);
}

TEST_CASE("values that do not match their semaphores are refused, and the frame goes on afterwards") {
  Stream stream = must(scaler().create_stream(CallersVulkan::integrated_and_discrete()[1]->device()));
  must(stream.submit(filled(1)));
  const std::uint64_t value = 1;
  CHECK(advance(stream.scheduler(), at_once, {.signal_values = {&value, 1}}).code() ==
        StatusCode::invalid_argument);
  CHECK(step(stream) == 2);
}

}  // namespace
}  // namespace vkc

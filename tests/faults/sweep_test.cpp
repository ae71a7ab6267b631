// Each call that could fail does, in turn, in every way that it could.
#include <doctest/doctest.h>

#include "blob/blob.h"
#include "faults/faulty_driver.h"
#include "frames/streams.h"
#include "model/model_access.h"
#include "model/vulkan_session.h"
#include "support/compare.h"
#include "vkc/eager.h"
#include "vkc/stream_vulkan.h"
#include "vkc/tune.h"

namespace vkc {
namespace {

using Kind = Fault::Kind;

/// An app that meets one fault. If that passes it makes the call again, and must get right results. If it
/// lasts, the app gives up and destroys all that it has, with the fault still there.
class Trial {
 public:
  struct GaveUp {};

  Trial(const Fault& fault, std::optional<Device>& kept) : fault_(fault), kept_(kept) {}

  /// The fault counts calls from here.
  void start() const { arm(fault_); }

  template <class Function>
  auto attempt(const Function& call) {
    auto outcome = call();
    if (!outcome.ok()) {
      meet(status_of(outcome));
      outcome = call();
      const Unwatched unwatched;
      must(status_of(outcome));
    }
    if constexpr (!std::is_same_v<decltype(outcome), Status>) return *std::move(outcome);
  }

  /// One that has its fences and pipelines from earlier trials, unless the fault needs a new one.
  Device warm_device() {
    const bool is_shared = fault_.kind != Kind::loss && fault_.kind != Kind::pipeline;
    if (is_shared && kept_) return *kept_;
    Device device = attempt([] { return adopt_device(FaultyDriver::handles()); });
    attempt([&] { return GpuContext::of(device)->queue().run_and_wait({}); });
    if (is_shared) kept_ = device;
    return device;
  }

  static void expect(const Tensor& found, const Tensor& expected) {
    const Unwatched unwatched;
    CHECK(mismatch(found, expected) == "");
  }

  bool has_met_it() const { return has_met_it_; }

 private:
  void meet(const Status& status) {
    const Unwatched unwatched;
    INFO(status.message());
    CHECK(has_struck());
    CHECK(status.code() == code_for(fault_.kind));
    has_met_it_ = true;
    if (fault_.lasts) throw GaveUp();
  }

  Fault fault_;
  std::optional<Device>& kept_;
  bool has_met_it_ = false;
};

#define VKC_ATTEMPT(...) trial.attempt([&] { return __VA_ARGS__; })

using Scenario = std::function<void(Trial&)>;

struct Outcome {
  bool struck, reported;
};

Outcome run_trial(const Scenario& scenario, const Fault& fault, std::optional<Device>& kept) {
  INFO("fault of kind ", static_cast<int>(fault.kind), " at call ", fault.at, ", lasting: ", fault.lasts);
  const int objects = FaultyDriver::live_objects();
  Trial trial(fault, kept);
  try {
    const WatchedHeap watched;
    scenario(trial);
  } catch (const Trial::GaveUp&) {
    // The objects have been destroyed on the way here.
  }
  const bool struck = has_struck();
  arm({});
  if (kept) must(kept->wait());
  if (fault.kind != Kind::none) REQUIRE(FaultyDriver::live_objects() == objects);
  return {struck, trial.has_met_it()};
}

/// Short of VKC_EVERY_CALL, most scenarios try only one Vulkan call in this many.
constexpr int usual_stride = 7;

/// The heap is called so often that only a sample of its calls fail.
int next_call(Kind kind, int call, int stride) {
  static const bool is_thorough = std::getenv("VKC_EVERY_CALL") != nullptr;
  if (kind == Kind::heap) return call + 1 + call / (is_thorough ? 8 : 2);
  return call + (is_thorough ? 1 : stride);
}

void sweep_calls(const Scenario& scenario, Kind kind, bool lasts, int stride, std::optional<Device>& kept) {
  int trials = 0;
  int reports = 0;
  for (int call = 1;; call = next_call(kind, call, stride), ++trials) {
    const Outcome outcome = run_trial(scenario, {kind, call, lasts}, kept);
    if (!outcome.struck) break;
    reports += outcome.reported ? 1 : 0;
  }
  // The rest were ridden out, as by building a kernel again, or struck a destructor.
  MESSAGE("kind ", static_cast<int>(kind), ", lasting: ", lasts, ": ", reports, " of ", trials, " reported");
  CHECK((lasts ? reports : trials) > 0);
}

constexpr std::array every_kind = {Kind::driver_memory, Kind::heap, Kind::loss, Kind::timeout,
                                   Kind::pipeline};
constexpr std::span<const Kind> all_but_pipelines = std::span(every_kind).first(4);
constexpr std::span<const Kind> all_but_waits_and_pipelines = std::span(every_kind).first(3);

void sweep(const Scenario& scenario, std::span<const Kind> kinds = every_kind, int stride = usual_stride) {
  std::optional<Device> kept;
  // This fills what statics there are.
  run_trial(scenario, {}, kept);
  kept.reset();
  const size_t blocks = WatchedHeap::live_blocks();
  run_trial(scenario, {}, kept);
  for (const Kind kind : kinds) {
    if (kind != Kind::loss) sweep_calls(scenario, kind, false, stride, kept);
    sweep_calls(scenario, kind, true, stride, kept);
  }
  kept.reset();
  CHECK(FaultyDriver::live_objects() == 0);
  CHECK(WatchedHeap::live_blocks() == blocks);
}

/// A convolution, with an input and its right output.
struct Network {
  Network() {
    Example e;
    e.output(e.relu(e.conv(e.input({1, 4, 3, 3}), 4)));
    blob = must(write_blob(e.graph()));
    input = e.inputs()[0];
    output = run_on_cpu(e.graph(), e.inputs())[0];
  }

  void run(Trial& trial, const Model& model, Session& session) const {
    VKC_ATTEMPT(session.set_input(model.inputs()[0].name, copy_of(input)));
    VKC_ATTEMPT(session.run());
    Trial::expect(VKC_ATTEMPT(session.output(model.outputs()[0].name)), output);
  }

  std::vector<std::byte> blob;
  Tensor input, output;
};

CallersVulkan& integrated() { return *CallersVulkan::integrated_and_discrete()[0]; }
CallersVulkan& discrete() { return *CallersVulkan::integrated_and_discrete()[1]; }

/// Offers the frame again if a fault has cost the last one.
template <class Frame>
StreamResult result_for(Trial& trial, Stream& stream, const Frame& frame, std::uint64_t tag) {
  for (int frames = 0; frames < 50; ++frames) {
    if (frames % 25 == 0) VKC_ATTEMPT(stream.submit(frame, tag));
    VKC_ATTEMPT(stream.advance(Pace::frames_per_result(2)));
    VKC_ATTEMPT(stream.scheduler().wait());
    if (const auto result = stream.latest(); result && result->tag() == tag) return *result;
  }
  const Unwatched unwatched;
  throw std::runtime_error("the stream gave no result");
}

TEST_CASE("faults while a device is created") {
  const FaultyDriver driver;
  sweep(
      [](Trial& trial) {
        trial.start();
        VKC_ATTEMPT(FaultyDriver::open());
      },
      all_but_waits_and_pipelines, 1);
}

TEST_CASE("faults while a device is adopted, and a model is loaded and run") {
  const FaultyDriver driver(integrated());
  const Network network;
  sweep(
      [&](Trial& trial) {
        trial.start();
        const Device device = VKC_ATTEMPT(adopt_device(FaultyDriver::handles()));
        const Model model = VKC_ATTEMPT(Model::load_from_memory(network.blob));
        Session session = VKC_ATTEMPT(model.create_session(device));
        network.run(trial, model, session);
      },
      every_kind, 1);
}

TEST_CASE("faults in a session on images and staged memory, and in the device's cache") {
  const FaultyDriver driver(discrete());
  const Network network;
  const Model model = must(Model::load_from_memory(network.blob));
  const std::filesystem::path cache = VKC_SCRATCH_DIR "/faults.cache";
  const std::optional<PlanChoices> images = PlanChoices{{.planes = Storage::image}};
  sweep([&](Trial& trial) {
    const Device device = trial.warm_device();
    trial.start();
    Session session = VKC_ATTEMPT(create_session_with(model, device, {}, images));
    network.run(trial, model, session);
    VKC_ATTEMPT(save_cache(device, cache));
    VKC_ATTEMPT(load_cache(device, cache));
  });
}

TEST_CASE("faults while a model is tuned") {
  const FaultyDriver driver(integrated());
  const Network network;
  const Model model = must(Model::load_from_memory(network.blob));
  sweep(
      [&](Trial& trial) {
        const Device device = VKC_ATTEMPT(adopt_device(FaultyDriver::handles()));
        trial.start();
        VKC_ATTEMPT(tune(model, device, {&network.input, 1}, {.time_limit = {}}));
        Session session = VKC_ATTEMPT(model.create_session(device));
        network.run(trial, model, session);
      },
      every_kind, 4 * usual_stride + 1);
}

TEST_CASE("faults with device tensors, a loop and every kind of readback") {
  const FaultyDriver driver(integrated());
  const Model model = doubler();
  const Tensor first = filled(1, {4}), second = filled(15, {4}), expected = filled(30, {4});
  sweep(
      [&](Trial& trial) {
        const Device device = trial.warm_device();
        Session session = VKC_ATTEMPT(model.create_session(device));
        VKC_ATTEMPT(session.prepare());
        trial.start();
        const DeviceTensor x = VKC_ATTEMPT(DeviceTensor::upload(device, first));
        VKC_ATTEMPT(x.write(second));
        VKC_ATTEMPT(session.set_input("x", x));
        const DeviceTensor y = VKC_ATTEMPT(session.create_output("y"));
        VKC_ATTEMPT(session.submit());
        VKC_ATTEMPT(session.wait());
        Trial::expect(VKC_ATTEMPT(y.read()), expected);
        const Readback polled = VKC_ATTEMPT(y.read_later());
        Trial::expect(VKC_ATTEMPT(polled.get()), expected);
        VKC_ATTEMPT(y.read_later([&](const Result<Tensor>& result) {
          if (result) Trial::expect(*result, expected);
        }));
      },
      all_but_pipelines);
}

TEST_CASE("faults in eager calls") {
  const FaultyDriver driver(integrated());
  const Tensor input = filled(3, {4}), expected = filled(81, {4});
  const auto square = [](const Value& x) { return x * x; };
  sweep([&](Trial& trial) {
    const Device device = trial.warm_device();
    const DeviceTensor x = VKC_ATTEMPT(DeviceTensor::upload(device, input));
    Eager eager(device);
    trial.start();
    const DeviceTensor y = VKC_ATTEMPT(eager.run(square, x));
    VKC_ATTEMPT(eager.run_into(x, square, y));
    Trial::expect(VKC_ATTEMPT(x.read()), expected);
  });
}

TEST_CASE("faults in a stream, with timestamps and without") {
  const FaultyDriver driver(discrete());
  const Model model = scaler(64);
  const Tensor first = filled(1, {64}), second = filled(2, {64}), third = filled(4, {64});
  for (const bool use_timestamps : {true, false}) {
    sweep([&](Trial& trial) {
      const Device device = trial.warm_device();
      trial.start();
      const Scheduler scheduler = VKC_ATTEMPT(Scheduler::create(device, {1, use_timestamps}));
      Stream stream = VKC_ATTEMPT(model.create_stream(scheduler, {.slots = 2}));
      const DeviceTensor doubled = [&] {
        const StreamResult result = result_for(trial, stream, first, 1);
        Trial::expect(VKC_ATTEMPT(result.read("y")), second);
        return VKC_ATTEMPT(result.output("y"));
      }();
      const StreamResult result = result_for(trial, stream, doubled, 2);
      Trial::expect(VKC_ATTEMPT(result.read("y")), third);
      VKC_ATTEMPT(stream.forecast(at_once));
    });
  }
}

TEST_CASE("faults in a stream that loops") {
  const FaultyDriver driver(integrated());
  const Model model = doubler();
  const Tensor input = filled(15, {4}), expected = filled(30, {4});
  sweep(
      [&](Trial& trial) {
        Stream stream = VKC_ATTEMPT(model.create_stream(trial.warm_device(), {.slots = 2}));
        trial.start();
        const StreamResult result = result_for(trial, stream, input, 1);
        Trial::expect(VKC_ATTEMPT(result.read("y")), expected);
      },
      all_but_pipelines);
}

TEST_CASE("faults with the caller's images") {
  CallersVulkan& app = integrated();
  const FaultyDriver driver(app);
  const VulkanImage image = app.create_image(VK_FORMAT_R8G8B8A8_UNORM, 2, 2);
  const Tensor pixels = tensor_of(u8, {2, 2, 4}, Floats(16, 7));
  sweep([&](Trial& trial) {
    const Device device = trial.warm_device();
    trial.start();
    const DeviceTensor written = VKC_ATTEMPT(wrap_image_output(device, image));
    const DeviceTensor sampled = VKC_ATTEMPT(wrap_image_input(device, image));
    VKC_ATTEMPT(written.write(pixels));
    Trial::expect(VKC_ATTEMPT(sampled.read()), pixels);
  });
}

}  // namespace
}  // namespace vkc

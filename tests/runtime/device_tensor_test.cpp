#include "vkc/device_tensor.h"

#include <doctest/doctest.h>

#include <numeric>

#include "builder/control_flow.h"
#include "core/elements.h"
#include "gpu/executable.h"
#include "gpu/tensor_storage.h"
#include "lower/lower.h"
#include "support/callers_vulkan.h"
#include "support/compare.h"
#include "support/example.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

Tensor floats(const Floats& values) { return tensor_of(f32, {std::ssize(values)}, values); }
Floats values_of(const Result<Tensor>& tensor) { return to_doubles(must(tensor)); }

/// "y" = "x" * "gain" + 1, for any length.
Model affine() {
  Builder b;
  b.output("y", b.input("x", f32, {Dim::symbol("n")}) * b.parameter("gain", 2) + 1);
  return must(compile(b));
}

template <class Test>
void on_both_kinds(const Test& test) {
  for (const CallersVulkan* app : CallersVulkan::integrated_and_discrete()) {
    INFO(app->device().info().kind);
    test(app->device());
  }
}

TEST_CASE("a device tensor gives back what was written, in every type and in the order of the calls") {
  on_both_kinds([](const Device& device) {
    for (const DType dtype : {f32, f16, f64, i8, i64, u8, u32, boolean}) {
      const Tensor first = tensor_of(dtype, {2, 3}, {1, 0, 1, 1, 0, 0});
      const Tensor second = tensor_of(dtype, {2, 3}, {0, 1, 0, 0, 1, 1});
      const DeviceTensor tensor = must(DeviceTensor::upload(device, first));
      const Readback earlier = must(tensor.read_later());
      must(tensor.write(second));
      CHECK(mismatch(must(must(tensor.reshaped({6})).read()), must(second.reshaped({6}))) == "");
      CHECK(mismatch(must(earlier.get()), first) == "");
    }
    CHECK(values_of(must(DeviceTensor::zeros(device, f32, {2})).read()) == Floats{0, 0});
    CHECK(must(must(DeviceTensor::zeros(device, f32, {0, 3})).read()).shape() == Shape{0, 3});
  });
}

TEST_CASE("a polled readback and a callback never wait") {
  const Device& device = CallersVulkan::integrated_and_discrete()[1]->device();
  const DeviceTensor tensor = must(DeviceTensor::upload(device, floats({4, 5})));
  Floats called_with;
  Watch watch;
  watch.gpu_is_stalled = true;
  const Readback polled = must(tensor.read_later());
  must(tensor.read_later([&](const Result<Tensor>& result) { called_with = values_of(result); }));
  device.poll();
  CHECK(!polled.is_ready());
  CHECK(called_with.empty());
  watch.gpu_is_stalled = false;
  while (called_with.empty()) device.poll();
  CHECK(polled.is_ready());
  CHECK(values_of(polled.get()) == Floats{4, 5});
  CHECK(called_with == Floats{4, 5});
  CHECK(watch.waits == 0);
}

TEST_CASE("a callback that nobody polled for is called when the device goes") {
  Floats called_with;
  must(must(DeviceTensor::upload(must(Device::create()), floats({7})))
           .read_later([&](const Result<Tensor>& result) { called_with = values_of(result); }));
  CHECK(called_with == Floats{7});
}

TEST_CASE("two models in a row cost one upload and one readback") {
  on_both_kinds([](const Device& device) {
    Session first = must(affine().create_session(device));
    Session second = must(affine().create_session(device));
    const Transfers before = device.transfers();
    must(first.set_input("x", floats({1, 2, 3})));
    must(second.set_input("x", must(first.create_output("y"))));
    must(first.submit());
    must(second.run());
    CHECK(values_of(second.output("y")) == Floats{7, 11, 15});
    CHECK(device.transfers().uploads == before.uploads + 1);
    CHECK(device.transfers().readbacks == before.readbacks + 1);
  });
}

TEST_CASE("an input is uploaded again only when it is set again, or to another plan") {
  on_both_kinds([](const Device& device) {
    Session session = must(affine().create_session(device));
    const auto uploads_of_run = [&](const Floats& expected) {
      const std::uint64_t before = device.transfers().uploads;
      must(session.run());
      CHECK(values_of(session.output("y")) == expected);
      return device.transfers().uploads - before;
    };
    must(session.set_input("x", floats({1, 2})));
    CHECK(uploads_of_run({3, 5}) == 1);
    CHECK(uploads_of_run({3, 5}) == 0);
    must(session.set_input("gain", tensor_of(f32, {}, {10})));
    CHECK(uploads_of_run({11, 21}) == 1);
    must(session.set_input("x", floats({3})));
    CHECK(uploads_of_run({31}) == 2);
  });
}

TEST_CASE("submits on tensors seen before allocate nothing and never wait, though a parameter changes") {
  on_both_kinds([](const Device& device) {
    Session session = must(affine().create_session(device));
    const std::array tensors = {must(DeviceTensor::upload(device, floats({0, 1}))),
                                must(DeviceTensor::zeros(device, f32, {2}))};
    std::vector<Tensor> gains;
    for (const double gain : {1, 1, 2, 3, 4, 5}) gains.push_back(tensor_of(f32, {}, {gain}));
    const auto step = [&](size_t i) {
      must(session.set_input("gain", std::move(gains[i])));
      must(session.set_input("x", tensors[i % 2]));
      must(session.set_output("y", tensors[1 - i % 2]));
      must(session.submit());
    };
    step(0);
    step(1);
    must(device.wait());
    const Transfers before = device.transfers();
    {
      Watch watch;
      watch.gpu_is_stalled = true;
      for (size_t i = 2; i < gains.size(); ++i) step(i);
      const std::array counts = {watch.heap_allocations, watch.vulkan_allocations, watch.waits,
                                 watch.submissions};
      CHECK(counts == std::array{0, 0, 0, 4});
    }
    CHECK(device.transfers().readbacks == before.readbacks);
    CHECK(values_of(tensors[0].read()) == Floats{326, 446});
  });
}

TEST_CASE("more submits than the queue holds wait their turn, as does a large host input") {
  on_both_kinds([](const Device& device) {
    Session session = must(affine().create_session(device));
    const DeviceTensor counter = must(DeviceTensor::zeros(device, f32, {1}));
    must(session.set_input("gain", tensor_of(f32, {}, {1})));
    must(session.set_input("x", counter));
    must(session.set_output("y", counter));
    Watch watch;
    watch.gpu_is_stalled = true;
    for (size_t i = 0; i < Queue::most_in_flight + 3; ++i) must(session.submit());
    CHECK(values_of(counter.read()) == Floats{Queue::most_in_flight + 3});

    std::vector<DeviceTensor> results;
    for (const double value : {1, 2, 3}) {
      must(session.set_input("x", floats(Floats(20000, value))));
      results.push_back(must(session.create_output("y")));
      must(session.submit());
    }
    for (size_t i = 0; i < results.size(); ++i) CHECK(values_of(results[i].read()) == Floats(20000, i + 2));
  });
}

TEST_CASE("work in flight keeps alive the tensors and the session that were dropped") {
  on_both_kinds([](const Device& device) {
    Watch watch;
    watch.gpu_is_stalled = true;
    DeviceTensor result;
    {
      Session session = must(affine().create_session(device));
      for (const double value : {1, 2}) {
        must(session.set_input("x", must(DeviceTensor::upload(device, floats({value})))));
        result = must(session.create_output("y"));
        watch.waits = 0;
        must(session.submit());
      }
    }
    CHECK(watch.waits == 0);
    CHECK(values_of(result.read()) == Floats{5});
  });
}

TEST_CASE("outputs that are an input, each other or a part of a tensor are right however ports are bound") {
  Builder b;
  const Value x = b.input("x", f32, {4});
  const Value y = x * 2;
  const std::vector<std::pair<Value, Floats>> outputs = {{x, {1, 2, 3, 4}},
                                                         {y, {2, 4, 6, 8}},
                                                         {y, {2, 4, 6, 8}},
                                                         {y[Slice{1, 3}], {4, 6}},
                                                         {x[Slice{3, 4}], {4}}};
  for (size_t i = 0; i < outputs.size(); ++i) b.output(std::to_string(i), outputs[i].first);
  const Model model = must(compile(b));
  on_both_kinds([&](const Device& device) {
    Session session = must(model.create_session(device));
    for (unsigned bound = 0; bound < 2U << outputs.size(); ++bound) {
      INFO("ports bound: ", bound);
      const auto is_bound = [&](size_t port) { return (bound >> port & 1) != 0; };
      // A run on other data first, so that nothing is right by being left over.
      must(session.set_input("x", floats({9, 9, 9, 9})));
      for (size_t i = 0; i < outputs.size(); ++i) must(session.set_output(std::to_string(i), {}));
      must(session.run());

      const Tensor input = floats({1, 2, 3, 4});
      must(is_bound(outputs.size()) ? session.set_input("x", must(DeviceTensor::upload(device, input)))
                                    : session.set_input("x", input));
      std::vector<DeviceTensor> tensors;
      for (size_t i = 0; i < outputs.size(); ++i)
        tensors.push_back(is_bound(i) ? must(session.create_output(std::to_string(i))) : DeviceTensor());
      must(session.run());
      for (size_t i = 0; i < outputs.size(); ++i)
        CHECK(values_of(tensors[i] ? tensors[i].read() : session.output(std::to_string(i))) ==
              outputs[i].second);
    }
  });
}

TEST_CASE("outputs may overwrite the inputs, even crosswise") {
  Builder b;
  const Value p = b.input("p", f32, {300});
  b.output("p2", b.input("q", f32, {300}));
  b.output("q2", p[Slice{299, -301, -1}] + 1);
  Session session = must(must(compile(b)).create_session(validated_device()));
  Floats ramp(300);
  std::iota(ramp.begin(), ramp.end(), 0);
  const DeviceTensor first = must(DeviceTensor::upload(validated_device(), floats(ramp)));
  const DeviceTensor second = must(DeviceTensor::upload(validated_device(), floats(Floats(300, -1))));
  must(session.set_input("p", first));
  must(session.set_input("q", second));
  must(session.set_output("p2", first));
  must(session.set_output("q2", second));
  must(session.submit());
  std::iota(ramp.rbegin(), ramp.rend(), 1);
  CHECK(values_of(first.read()) == Floats(300, -1));
  CHECK(values_of(second.read()) == ramp);
}

TEST_CASE("a branch on a device tensor is submitted, and refused for one command buffer") {
  Builder b;
  const Value x = b.input("x", f32, {2});
  b.output("y",
           choose(
               b.input("c", boolean, {}), [&] { return Values{x + 10}; }, [&] { return Values{x * 3}; })[0]);
  const Model model = must(compile(b));
  for (const CallersVulkan* app : CallersVulkan::integrated_and_discrete()) {
    Session session = must(model.create_session(app->device()));
    const DeviceTensor condition = must(DeviceTensor::zeros(app->device(), boolean, {}));
    const DeviceTensor state = must(DeviceTensor::upload(app->device(), floats({1, 2})));
    must(session.set_input("c", condition));
    must(session.set_input("x", state));
    must(session.set_output("y", state));
    for (const double holds : {0, 1, 0}) {
      must(condition.write(tensor_of(boolean, {}, {holds})));
      must(session.submit());
    }
    CHECK(values_of(state.read()) == Floats{39, 48});
    app->run([&](VkCommandBuffer commands) {
      CHECK(record(session, commands).code() == StatusCode::unsupported);
    });
  }
}

TEST_CASE("an output of a size that the data decides has room for any result, and wait() reports a fault") {
  Builder b;
  const Value x = b.input("x", f32, {4});
  const Value found = compress(x, greater(x, 0), 0);
  b.output("found", found);
  b.output("last", take(found, b.scalar(-1, i64), 0));
  const Model model = must(compile(b));
  on_both_kinds([&](const Device& device) {
    Session session = must(model.create_session(device));
    const DeviceTensor room = must(session.create_output("found"));
    must(session.set_input("x", floats({0, 7, 0, 8})));
    must(session.submit());
    must(session.wait());
    const Floats values = values_of(room.read());
    REQUIRE(values.size() == 4);
    CHECK(Floats{values[0], values[1]} == Floats{7, 8});
    must(session.set_input("x", floats({0, 0, 0, 0})));
    must(session.submit());
    const Status fault = session.wait();
    CHECK(fault.code() == StatusCode::invalid_argument);
    CHECK(fault.message() == session.run().message());
  });
}

TEST_CASE("any cut of a dispatch's workgroups gives the whole, though they are folded into rows") {
  Example e;
  e.output(e.input({65536 * 4 + 3 * 4096}) + 1);
  LowerOptions options;
  options.tuning.group_size = 1;
  const auto executable =
      must(Executable::create(GpuContext::of(validated_device()), must(lower(e.graph(), options))));
  const Dispatch& dispatch = executable->plan().dispatches.at(0);
  REQUIRE(dispatch.groups[1] > 1);
  const DeviceTensor input = must(DeviceTensor::upload(validated_device(), e.inputs()[0]));
  const DeviceTensor output = must(DeviceTensor::zeros(validated_device(), f32, input.shape()));
  const Wiring wiring = must(Wiring::create(*executable, {{DeviceTensorAccess::storage(input)->range()},
                                                          {DeviceTensorAccess::storage(output)->range()}}));
  const auto run_groups = [&](int64_t first, int64_t end) {
    must(executable->context().queue().run_and_wait(
        [&](VkCommandBuffer commands) { wiring.record_groups(commands, 0, first, end); }));
    const Floats values = values_of(output.read());
    return std::ssize(values) - std::count(values.begin(), values.end(), 0);
  };
  const int64_t per_group = run_groups(5, 6);
  CHECK(run_groups(6, 3 * 4096 + 7) == (3 * 4096 + 2) * per_group);
  run_groups(0, 5);
  run_groups(3 * 4096 + 7, group_count(dispatch));
  CHECK(mismatch(must(output.read()), run_on_cpu(e.graph(), e.inputs())[0]) == "");
}

TEST_CASE("mistakes with device tensors name the way out") {
  const Device& device = validated_device();
  const DeviceTensor pair = must(DeviceTensor::zeros(device, f32, {2}));
  const DeviceTensor grey = must(DeviceTensor::image(device, PixelFormat::r8, 2, 2));
  Session session = must(affine().create_session(device));
  Session on_cpu = must(affine().create_cpu_session());
  must(session.set_input("x", pair));
  must(session.set_output("y", must(DeviceTensor::zeros(device, f32, {3}))));
  Builder b;
  const Value x = b.input("x", f32, {2});
  b.output("a", x + 1);
  b.output("b", x + 2);
  Session twice = must(must(compile(b)).create_session(device));
  must(twice.set_input("x", pair));
  must(twice.set_output("a", must(twice.create_output("b"))));

  const std::vector<std::pair<Status, std::string>> cases = {
      {session.submit(), "output \"y\": expected a tensor of shape 2, found 3; create_output()"},
      {session.output("y").status(), "goes to a device tensor; call read()"},
      {session.set_input("x", DeviceTensor()),
       "input \"x\": expected a device tensor, found an empty handle"},
      {session.set_input("x", must(DeviceTensor::zeros(device, i32, {2}))),
       "expected float32 elements, found int32"},
      {session.set_input("x", grey), "expected a tensor, found an image"},
      {session.set_output("y", grey), "expected a tensor, found an image"},
      {session.set_output("z", pair), "no output named \"z\"; use \"y\""},
      {session.set_input(
           "x", must(DeviceTensor::zeros(CallersVulkan::integrated_and_discrete()[0]->device(), f32, {2}))),
       "belongs to another Device"},
      {twice.submit(), "output \"a\" and output \"b\" share memory"},
      {on_cpu.set_input("x", pair), "a CPU session has only host tensors"},
      {on_cpu.submit(), "a CPU session has only host tensors"},
      {pair.write(floats({1})), "expected float32 2 to write, found float32 1"},
      {pair.reshaped({3}).status(), "cannot reshape 2 to 3"},
      {DeviceTensor().read().status(), "an empty handle"},
      {DeviceTensor::zeros(device, f32, {-1}).status(), "negative"},
      {DeviceTensor::image(device, PixelFormat::nv12, 2, 2).status(), "rgba8, r8, r32f or rgba16f"},
  };
  for (const auto& [status, text] : cases) {
    const std::string& message = status.message();
    const bool says_it = message.find(text) != std::string::npos;
    CHECK_MESSAGE(says_it, message);
  }
}

}  // namespace
}  // namespace vkc

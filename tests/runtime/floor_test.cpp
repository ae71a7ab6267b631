// Small devices: the floor mode, what checks it, and tensors above a binding limit.
#include "gpu/floor.h"

#include <doctest/doctest.h>

#include "core/elements.h"
#include "gpu/executable.h"
#include "lower/lower.h"
#include "lower/tuning_variants.h"
#include "model/model_access.h"
#include "session/outputs.h"
#include "support/callers_vulkan.h"
#include "support/compare.h"
#include "support/example.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

Device floor_device() {
  VulkanDevice handles = CallersVulkan::integrated_and_discrete()[0]->handles();
  handles.floor = true;
  return must(adopt_device(handles));
}

void check_says(const Status& status, std::string_view words) {
  CHECK_MESSAGE(status.message().find(words) != std::string::npos, status.message(), " lacks: ", words);
}

Dispatch& dispatch_of(Plan& plan, std::string_view kernel) {
  const auto found =
      std::ranges::find(plan.dispatches, kernel, [](const Dispatch& one) { return one.kernel->name; });
  REQUIRE(found != plan.dispatches.end());
  return *found;
}

TEST_CASE("a floor device plans for the floor, runs right, and refuses a plan that is beyond it") {
  const Device device = floor_device();
  const Adapter& adapter = GpuContext::of(device)->adapter();
  CHECK(device.info().name.ends_with(" (floor)"));
  CHECK(adapter.timestamp_bits == 0);
  CHECK_FALSE((adapter.features.shader_float16 || adapter.traits.fp16_arithmetic ||
               adapter.traits.subgroup_arithmetic));

  // More pixels than a texel buffer of the floor holds.
  Example e;
  e.output(e.conv(e.input({1, 4, 257, 257}), 1));
  const Model model = ModelAccess::create(e.graph());
  Session session = must(model.create_session(device));
  must(session.set_input(model.inputs()[0].name, e.inputs()[0]));
  must(session.run());
  CHECK(mismatch(must(session.output(model.outputs()[0].name)), run_on_cpu(e.graph(), e.inputs())[0]) == "");

  Plan plan = must(lower(e.graph(), {{.max_texels = 1 << 20}, {.planes = Storage::texel_buffer}}));
  check_says(Executable::create(GpuContext::of(device), std::move(plan)).status(), "at most 65536 texels");
}

TEST_CASE("the check of the floor sees each row being passed") {
  Example e;
  e.output(e.conv(e.input({1, 64, 4, 4}), 8, 3));
  const Plan within = must(lower(e.graph(), {.tuning = {.planes = Storage::image}}));
  must(check_within_floor(within));
  const auto check_spoilt = [&](std::string_view words, const auto& spoil) {
    Plan plan = within;
    Dispatch& conv = dispatch_of(plan, "conv");
    Kernel kernel = *conv.kernel;
    conv.kernel = &kernel;
    spoil(plan, conv, kernel);
    check_says(check_within_floor(plan), words);
  };
  check_spoilt("65535 workgroups", [](Plan&, Dispatch& conv, Kernel&) { conv.groups[0] = 65536; });
  check_spoilt("128 invocations", [](Plan&, Dispatch& conv, Kernel&) { conv.specialization[0] = 256; });
  check_spoilt("128 bytes of push", [](Plan&, Dispatch&, Kernel& kernel) { kernel.push_bytes = 132; });
  const auto resize_result = [](ImageExtent extent) {
    return [=](Plan& plan, Dispatch& conv, Kernel&) {
      plan.resources[conv.bindings[0].resource].image = extent;
    };
  };
  check_spoilt("4096 pixels", resize_result({1, 4097, 1}));
  check_spoilt("256 layers", resize_result({1, 1, 257}));

  const std::vector<std::tuple<Binding, bool, size_t, std::string_view>> bindings = {
      {{0, 0, (128 << 20) + 4, Storage::buffer}, false, 1, "134217728 bytes in a storage buffer"},
      {{0, 0, (16 << 10) + 4, Storage::uniform}, false, 1, "16384 bytes in a uniform buffer"},
      {{0, 0, int64_t{16} * 65537, Storage::texel_buffer}, false, 1, "65536 texels"},
      {{0, 64, 4, Storage::buffer}, false, 1, "aligned offset"},
      {{0, 0, 4, Storage::buffer}, false, 5, "4 storage buffers"},
      {{0, 0, 4, Storage::uniform}, false, 13, "12 uniform buffers"},
      {{0, 0, 4, Storage::image}, true, 5, "4 storage images"},
      {{0, 0, 4, Storage::image}, false, 17, "16 sampled images"}};
  for (const auto& row : bindings) {
    const std::vector<KernelBinding> slots(std::get<size_t>(row), {Storage::buffer, std::get<bool>(row)});
    check_spoilt(std::get<std::string_view>(row), [&](Plan&, Dispatch& conv, Kernel& kernel) {
      conv.bindings.assign(slots.size(), std::get<Binding>(row));
      kernel.bindings = slots;
    });
  }
}

TEST_CASE("the check of the floor reads shared memory and capabilities from a kernel") {
  Example e;
  e.output(e.conv(e.conv(e.conv(e.input({1, 8, 4, 4}), 8), 8), 8));
  Plan plan = must(lower(e.graph(), {.tuning = {.group_size = 128}}));
  // As shaders/conv/dense_tile.glsl numbers them. Each invocation shares a vector for each of its sums.
  constexpr size_t tile_pixels = 30, tile_slices = 31, depth_lanes = 37;
  std::vector<uint32_t>& constants = dispatch_of(plan, "conv").specialization;
  constants[depth_lanes] = 2;
  constants[tile_slices] = 1;
  constants[tile_pixels] = 8;
  must(check_within_floor(plan));
  constants[tile_pixels] = 9;
  check_says(check_within_floor(plan), "16384 bytes of shared memory on the floor, found 18432");

  const LowerOptions in_halves = {{.fp16_arithmetic = true}, {.half_arithmetic = true}, false, true};
  check_says(check_within_floor(must(lower(e.graph(), in_halves))), "optional SPIR-V capabilities");
}

TEST_CASE("every GPU's tuning, and each variant of it, stays within the floor") {
  Example e;
  const Value features = e.conv(e.conv(e.conv(e.input({1, 128, 16, 16}), 128, 3), 128, 3, 128), 128);
  e.output(softmax(mean(e.conv(max_pool(features, {8, 8}, {{.strides = {8, 8}}}), 256), {2, 3}), 1));
  for (const GpuFamily family : {GpuFamily::generic, GpuFamily::adreno, GpuFamily::mali, GpuFamily::nvidia}) {
    for (const Tuning& tuning : tuning_variants({.family = family}))
      must(check_within_floor(must(lower(e.graph(), {{.family = family}, tuning}))));
  }
}

TEST_CASE("allocations are counted against the device's limit, and given back") {
  const Device device = must(Device::create({.floor = true}));
  std::vector<Buffer> buffers;
  const auto allocate = [&] {
    return Buffer::create(*GpuContext::of(device), 4, Buffer::Access::device_only);
  };
  while (buffers.size() < 4096) buffers.push_back(must(allocate()));
  const Status refused = DeviceTensor::zeros(device, f32, {1}).status();
  CHECK(refused.code() == StatusCode::out_of_memory);
  check_says(refused, "allows 4096 memory allocations");
  buffers.pop_back();
  CHECK(allocate().ok());
}

TEST_CASE("what is too large for one allocation is refused before the driver is asked") {
  const Device device = floor_device();
  const Watch watch;
  const Status refused = DeviceTensor::zeros(device, f32, {(1 << 28) + 1}).status();
  CHECK(watch.vulkan_allocations == 0);
  CHECK(refused.code() == StatusCode::unsupported);
  check_says(refused, "this device allows 1073741824");
}

TEST_CASE("weights above the binding limit are split") {
  const std::vector<std::function<Value(Example&)>> layers = {
      [](Example& e) {
        return e.relu(e.conv(e.input({1, 8, 3, 3}), 62, 3));
      },
      [](Example& e) {
        return conv_transpose(e.input({1, 16, 2, 2}), e.constant({16, 70, 2, 2}),
                              {{.strides = {2, 2}}, 1, e.constant({70})});
      },
      [](Example& e) {
        return matmul(e.input({2, 50}), e.constant({50, 101}));
      },
      [](Example& e) {
        return matmul(e.input({3, 2, 30}), e.constant({3, 30, 50}));
      },
      [](Example& e) {
        return matmul(e.constant({101, 50}), e.input({50, 2}));
      }};
  for (const auto& layer : layers) {
    Example e;
    e.output(layer(e));
    constexpr int64_t limit = 16 << 10;
    const DeviceTraits& real = GpuContext::of(validated_device())->adapter().traits;
    Plan plan = must(lower(e.graph(), {{.max_buffer_bytes = limit}, default_tuning(real.family)}));
    CHECK(plan.constant_bytes > limit);
    const auto executable = must(Executable::create(GpuContext::of(validated_device()), std::move(plan)));
    must(to_gpu_words(e.inputs()[0], executable->words(executable->plan().inputs[0])));
    must(executable->run());
    Tensors outputs(1);
    must(read_outputs(*executable, outputs));
    CHECK(mismatch(outputs[0], run_on_cpu(e.graph(), e.inputs())[0]) == "");
  }
}

TEST_CASE("another tensor above the limit is refused with its name, the limit and the way out") {
  const auto refusal = [](const auto& build) {
    Builder builder;
    builder.output("y", build(builder));
    return must(must(compile(builder)).create_session(floor_device())).prepare();
  };
  const Status input = refusal([](Builder& b) { return sum(b.input("photo", f32, {6000, 6000}), {0}); });
  CHECK(input.code() == StatusCode::unsupported);
  check_says(input, "input \"photo\" takes 144000000 bytes, and this device binds at most 134217728; ");
  const Status result = refusal([](Builder& b) {
    return b.input("a", f32, {6000, 1}) + b.input("b", f32, {6000});
  });
  check_says(result, "the result of add -> 6000x6000 takes 144000000 bytes");
  check_says(result, "smaller");
}

}  // namespace
}  // namespace vkc

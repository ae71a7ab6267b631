#include "support/vulkan_check.h"

#include <doctest/doctest.h>

#include "core/elements.h"
#include "gpu/executable.h"
#include "lower/lower.h"
#include "session/outputs.h"
#include "support/compare.h"

namespace vkc {
namespace {

/// A NaN, so that it also shows in any result that was read from memory that nothing wrote.
constexpr uint32_t poison = 0x7fdead01;

struct Variant {
  std::string name;
  LowerOptions options;
  bool staged = false;
};

std::vector<Variant> variants(const DeviceTraits& device) {
  const DeviceTraits floor = {.family = device.family, .max_loop_iterations = device.max_loop_iterations};
  const Tuning small_tiles = {.planes = Storage::buffer,
                              .weights = Storage::texel_buffer,
                              .subgroups = true,
                              .group_size = 32,
                              .max_team = 32,
                              .busy_invocations = 1 << 20,
                              .conv_pixels = 1,
                              .conv_slices = 1,
                              .conv_depth = 4,
                              .conv_touches_source = true,
                              .separable_slices = 64,
                              .depthwise_x = 1,
                              .depthwise_y = 1,
                              .pool_rows = 1,
                              .pixel_slices = 1,
                              .matmul_rows = 1,
                              .matmul_quads = 1};
  const Tuning odd_tiles = {.planes = Storage::image,
                            .weights = Storage::uniform,
                            .freezes_sizes = true,
                            .group_size = 128,
                            .max_team = 128,
                            .busy_invocations = 1,
                            .conv_pixels = 3,
                            .conv_slices = 2,
                            .conv_depth = 2,
                            .conv_unroll = 2,
                            .conv_exact = true,
                            .winograd_channels = 4,
                            .winograd_band = 7,
                            .depthwise_x = 2,
                            .depthwise_y = 3,
                            .pool_rows = 3,
                            .pixel_slices = 3,
                            .matmul_rows = 3,
                            .matmul_quads = 2};
  return {{"the device's own tuning", {device, default_tuning(device.family), true}},
          {"buffers and the smallest tiles", {device, small_tiles, true}},
          // Without guards memory is shared, which is what tests the barriers.
          {"images and odd tiles within the floor's limits", {floor, odd_tiles, false}, true}};
}

Result<Tensors> run(const Graph& graph, TensorSpan inputs, const Variant& variant) {
  VKC_ASSIGN(Plan plan, lower(graph, variant.options));
  VKC_ASSIGN(const auto executable,
             Executable::create(GpuContext::of(validated_device()), std::move(plan), variant.staged));
  poison_host_memory(*executable);
  for (size_t i = 0; i < inputs.size(); ++i) {
    VKC_TRY(to_gpu_words(inputs[i], executable->words(executable->plan().inputs[i])));
  }
  VKC_TRY(executable->run());
  check_guards(*executable);
  Tensors outputs(graph.outputs().size());
  VKC_TRY(read_outputs(*executable, outputs));
  return outputs;
}

void check_variant(const Graph& graph, TensorSpan inputs, const Tensors& expected, const Variant& variant) {
  INFO("with ", variant.name);
  const Result<Tensors> outputs = run(graph, inputs, variant);
  CHECK_MESSAGE(outputs.ok(), outputs.status().message());
  for (size_t i = 0; outputs.ok() && i < expected.size(); ++i) {
    const std::string difference = mismatch((*outputs)[i], expected[i]);
    CHECK_MESSAGE(difference.empty(), "output ", i, ": ", difference);
  }
}

const DeviceTraits& device_traits() { return GpuContext::of(validated_device())->adapter().traits; }

}  // namespace

const Device& validated_device() {
  const auto fail_test = [](std::string_view message) { FAIL_CHECK(std::string(message)); };
  static const Result<Device> device = Device::create({.on_validation_message = fail_test});
  REQUIRE_MESSAGE(device.ok(), device.status().message());
  return *device;
}

void poison_host_memory(const Executable& executable) {
  for (const Resource& resource : executable.plan().resources) {
    if (resource.role == Resource::Role::host)
      std::fill_n(executable.words(resource).data(), resource.bytes / sizeof(poison), poison);
  }
}

void check_guards(const Executable& executable) {
  for (const Resource& resource : executable.plan().resources) {
    if (resource.guard_bytes == 0) continue;
    const std::span<const uint32_t> words = executable.words(resource);
    const size_t count = resource.guard_bytes / sizeof(uint32_t);
    for (const std::span<const uint32_t> guard : {words.first(count), words.last(count)}) {
      CHECK_MESSAGE(std::count(guard.begin(), guard.end(), poison) == count,
                    "a kernel wrote outside its result");
    }
  }
}

void check_on_vulkan(const Graph& graph, TensorSpan inputs, const Tensors& expected) {
  for (const Variant& variant : variants(device_traits())) check_variant(graph, inputs, expected, variant);
}

void check_with_tuning(const Graph& graph, TensorSpan inputs, const Tensors& expected, const Tuning& tuning) {
  check_variant(graph, inputs, expected, {"the given tuning", {device_traits(), tuning, true}});
}

void check_with_every_family(const Graph& graph, TensorSpan inputs, const Tensors& expected) {
  for (int family = 0; family <= static_cast<int>(GpuFamily::swiftshader); ++family) {
    const LowerOptions options = {device_traits(), default_tuning(static_cast<GpuFamily>(family))};
    check_variant(graph, inputs, expected, {fmt::format("the tuning of family {}", family), options});
  }
}

}  // namespace vkc

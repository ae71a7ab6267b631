// vkc on an app's own device, buffers and images.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "core/elements.h"
#include "image/image_port.h"
#include "support/callers_vulkan.h"
#include "support/compare.h"
#include "support/example.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

constexpr VkBufferUsageFlags storage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
constexpr VkBufferUsageFlags copies = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

CallersVulkan& the_app() { return *CallersVulkan::integrated_and_discrete()[1]; }

/// "y" = "x" * "gain", of three floats.
Session scaling(const Device& device) {
  Builder b;
  b.output("y", b.input("x", f32, {3}) * b.parameter("gain", 2));
  return must(must(compile(b)).create_session(device));
}

Floats floats_in(std::span<const std::byte> bytes) {
  return to_doubles(must(Tensor::from_bytes(f32, {std::ssize(bytes) / 4}, bytes)));
}

VulkanBuffer buffer_of(CallersVulkan& app, std::span<const std::byte> bytes) {
  const VulkanBuffer buffer = app.create_buffer(bytes.size(), storage | copies);
  std::copy(bytes.begin(), bytes.end(), app.bytes_of(buffer).begin());
  return buffer;
}

Tensor random_bytes(const Shape& shape, double low = 0, double high = 255) {
  Example e;
  e.input(shape, {u8, low, high});
  return e.inputs()[0];
}

/// Of 16x6 pixels, within the limited range: below it, Vulkan does not hold luma at black as vkc does.
Tensor camera_planes() { return random_bytes({16 * 6 * 3 / 2}, 16, 235); }

double largest_difference(const Tensor& a, const Tensor& b) {
  REQUIRE(a.shape() == b.shape());
  const Floats first = to_doubles(a);
  const Floats second = to_doubles(b);
  double largest = 0;
  for (size_t i = 0; i < first.size(); ++i) largest = std::max(largest, std::abs(first[i] - second[i]));
  return largest;
}

/// An image filled from dense planes. The second and third have half the size.
VulkanImage image_of(CallersVulkan& app, VkFormat format, uint32_t width, uint32_t height,
                     const Tensor& pixels, uint32_t planes = 1,
                     VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL) {
  VulkanImage image = app.create_image(format, width, height);
  image.layout = layout;
  const VulkanBuffer source = buffer_of(app, pixels.bytes());
  app.run([&](VkCommandBuffer commands) {
    constexpr VkImageLayout filling = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    record_transition(app.vulkan(), commands, image.image,
                      {by_copies, by_copies, VK_IMAGE_LAYOUT_UNDEFINED, filling});
    for (uint32_t plane = 0; plane < planes; ++plane) {
      const uint32_t step = plane == 0 ? 1 : 2;
      const VkImageAspectFlags aspect = planes == 1 ? 1 : VK_IMAGE_ASPECT_PLANE_0_BIT << plane;
      const VkBufferImageCopy region = {.bufferOffset = plane == 0 ? 0 : width * height * (3 + plane) / 4,
                                        .imageSubresource = {aspect, 0, 0, 1},
                                        .imageExtent = {width / step, height / step, 1}};
      app.vulkan().vkCmdCopyBufferToImage(commands, source.buffer, image.image, filling, 1, &region);
      record_barrier(app.vulkan(), commands, by_copies, by_copies);
    }
    record_transition(app.vulkan(), commands, image.image, {by_copies, by_anything, filling, layout});
  });
  return image;
}

/// What a model's image input sees.
Tensor seen_by_a_model(const DeviceTensor& image) {
  Builder b;
  b.output("seen", cast(b.image_input("photo"), f32));
  Session session = must(must(compile(b)).create_session(image.device()));
  must(session.set_input("photo", image));
  must(session.run());
  return must(session.output("seen"));
}

/// As BT.601 of limited range, which is not what the rest of the ImageSampling says.
Tensor seen_through_own_sampler(const CallersVulkan& app, const VulkanImage& image) {
  const Vulkan& vulkan = app.vulkan();
  const auto conversion =
      must(vulkan.create(vulkan.vkCreateSamplerYcbcrConversion, vulkan.vkDestroySamplerYcbcrConversion,
                         {.sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
                          .format = image.format,
                          .ycbcrModel = VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_601,
                          .ycbcrRange = VK_SAMPLER_YCBCR_RANGE_ITU_NARROW},
                         "convert"));
  const VkSamplerYcbcrConversionInfo link = {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
                                             *conversion};
  constexpr VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  const auto sampler = must(vulkan.create(vulkan.vkCreateSampler, vulkan.vkDestroySampler,
                                          {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                           .pNext = &link,
                                           .addressModeU = edge,
                                           .addressModeV = edge,
                                           .addressModeW = edge},
                                          "sample"));
  return seen_by_a_model(must(wrap_image_input(
      app.device(), image, {.range = YuvRange::full, .conversion = *conversion, .sampler = *sampler})));
}

TEST_CASE("a device with no optional feature is enough, and only what is enabled is planned with") {
  const CallersVulkan plain({.has_features = false});
  const DeviceTraits& traits = GpuContext::of(plain.device())->adapter().traits;
  CHECK(!traits.fp16_arithmetic);
  CHECK(traits.matrix_side == 0);
  CHECK(GpuContext::of(the_app().device())->adapter().traits.fp16_arithmetic ==
        the_app().handles().enabled.shader_float16);
  Session session = scaling(plain.device());
  must(session.set_input("x", tensor_of(f32, {3}, {1, 2, 3})));
  must(session.run());
  CHECK(to_doubles(must(session.output("y"))) == Floats{2, 4, 6});
}

TEST_CASE("the queue is used only under the caller's lock") {
  VulkanDevice handles = the_app().handles();
  Watch watch;
  int under_lock = 0;
  handles.lock_queue = [&] { under_lock -= watch.submissions; };
  handles.unlock_queue = [&] { under_lock += watch.submissions; };
  Session session = scaling(must(adopt_device(handles)));
  must(session.set_input("x", tensor_of(f32, {3}, {1, 2, 3})));
  must(session.run());
  CHECK(under_lock > 0);
  CHECK(under_lock == watch.submissions);
}

TEST_CASE("the caller's buffers are used in place where they can be, and copied where not") {
  struct Case {
    VkBufferUsageFlags usage;
    VkDeviceSize offset;
    int copy_count;
  };
  const Adapter& adapter = GpuContext::of(the_app().device())->adapter();
  const int if_unaligned = adapter.properties.limits.minStorageBufferOffsetAlignment > 1 ? 2 : 0;
  for (const auto [usage, offset, copy_count] :
       {Case{storage, 256, 0}, {storage | copies, 257, if_unaligned}, {copies, 0, 2}}) {
    const VulkanBuffer whole = the_app().create_buffer(1024, usage);
    const VulkanBuffer in = {whole.buffer, offset, 12, usage};
    const VulkanBuffer out = {whole.buffer, offset + 512, 16, usage};
    const Tensor input = tensor_of(f32, {3}, {1, 2, 3});
    std::memset(the_app().bytes_of(whole).data(), 0, whole.bytes);
    std::memcpy(the_app().bytes_of(in).data(), input.bytes().data(), in.bytes);
    Session session = scaling(the_app().device());
    must(session.set_input("x", must(wrap_buffer(the_app().device(), in, f32, {3}))));
    must(session.set_output("y", must(wrap_buffer(the_app().device(), out, f32, {3}))));
    must(session.prepare());
    const Watch watch;
    the_app().run([&](VkCommandBuffer commands) { must(record(session, commands)); });
    CHECK(watch.copies == copy_count);
    CHECK(floats_in(the_app().bytes_of(out)) == Floats{2, 4, 6, 0});
  }
}

TEST_CASE(
    "runs recorded among the caller's commands need no barrier of theirs, and keep their own parameters") {
  for (CallersVulkan* app : CallersVulkan::integrated_and_discrete()) {
    Session session = scaling(app->device());
    const DeviceTensor input = must(DeviceTensor::zeros(app->device(), f32, {3}));
    must(session.set_input("x", input));
    const VulkanBuffer result = must(vulkan_buffer(must(session.create_output("y"))));
    CHECK((result.usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT) != 0);
    CHECK((result.usage & VK_BUFFER_USAGE_VERTEX_BUFFER_BIT) != 0);
    const VulkanBuffer kept = app->create_buffer(24, copies);
    app->run([&](VkCommandBuffer commands) {
      for (const int frame : {0, 1}) {
        app->vulkan().vkCmdFillBuffer(commands, must(vulkan_buffer(input)).buffer, 0, 12,
                                      std::bit_cast<uint32_t>(1.0F + frame));
        must(session.set_input("gain", tensor_of(f32, {}, {5.0 + frame})));
        const Watch watch;
        must(record(session, commands));
        if (frame > 0)
          CHECK(watch.heap_allocations + watch.vulkan_allocations + watch.waits + watch.submissions == 0);
        const VkBufferCopy region = {result.offset, frame * result.bytes, result.bytes};
        app->vulkan().vkCmdCopyBuffer(commands, result.buffer, kept.buffer, 1, &region);
      }
    });
    CHECK(floats_in(app->bytes_of(kept)) == Floats{5, 5, 5, 12, 12, 12});
    must(session.set_output("y", {}));
    must(session.run());
    CHECK(to_doubles(must(session.output("y"))) == Floats{12, 12, 12});
  }
}

TEST_CASE("recorded runs keep their plans and images while host images of other sizes are set") {
  Builder b;
  b.output("total", sum(cast(b.image_input("photo"), f32), {0, 1, 2}));
  Session session = must(must(compile(b)).create_session(the_app().device()));
  const std::vector<std::byte> ones(24, std::byte{1});
  std::vector<DeviceTensor> totals;
  the_app().run([&](VkCommandBuffer commands) {
    for (int64_t width = 1; width <= 6; ++width) {
      must(session.set_input("photo", ImageView{{PixelFormat::rgba8, width, 1}, ones}));
      totals.push_back(must(session.create_output("total")));
      must(record(session, commands));
    }
  });
  for (size_t i = 0; i < totals.size(); ++i) CHECK(to_doubles(must(totals[i].read()))[0] == 4 * (i + 1));
}

TEST_CASE("an image of an external owner is acquired and released for each use") {
  const Tensor pixels = random_bytes({2, 3, 4});
  VulkanImage image = image_of(the_app(), VK_FORMAT_R8G8B8A8_UNORM, 3, 2, pixels, 1, VK_IMAGE_LAYOUT_GENERAL);
  image.owner = VK_QUEUE_FAMILY_EXTERNAL;
  the_app().run([&](VkCommandBuffer commands) {
    record_transition(the_app().vulkan(), commands, image.image,
                      {by_anything, by_anything, image.layout, image.layout, whole_image,
                       the_app().handles().queue_family, image.owner});
  });
  const DeviceTensor wrapped = must(wrap_image_input(the_app().device(), image));
  const Watch watch;
  for (int use = 0; use < 2; ++use) CHECK(mismatch(must(wrapped.read()), pixels) == "");
  CHECK(watch.changes_of_owner == 4);
}

TEST_CASE("a submit waits for and signals the caller's semaphores and fence") {
  CallersVulkan& app = the_app();
  const Vulkan& vulkan = app.vulkan();
  const std::array ready = {app.create_semaphore()};
  const std::array done = {app.create_semaphore()};
  const auto fence = must(vulkan.create(vulkan.vkCreateFence, vulkan.vkDestroyFence,
                                        {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence"));
  Session session = scaling(app.device());
  must(session.set_input("x", tensor_of(f32, {3}, {1, 2, 3})));
  const DeviceTensor result = must(session.create_output("y"));
  // Validation objects to a second signal of a semaphore that nothing waited for.
  for (const bool with_fence : {false, true}) {
    app.run([](VkCommandBuffer) {}, {}, ready);
    must(submit(session, {.wait = ready, .signal = done, .fence = with_fence ? *fence : VK_NULL_HANDLE}));
    app.run([](VkCommandBuffer) {}, done);
  }
  CHECK(vulkan.vkWaitForFences(vulkan.device, 1, fence.address(), VK_TRUE, 10'000'000'000) == VK_SUCCESS);
  CHECK(to_doubles(must(result.read())) == Floats{2, 4, 6});
}

TEST_CASE("an image is sampled as its bytes in any layout, unless a transfer curve is asked for") {
  using enum ImageSampling::Colours;
  const auto same = [](double level) { return level; };
  const auto decoded = [](double v) { return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4); };
  const auto encoded = [](double v) {
    return v <= 0.0031308 ? v * 12.92 : 1.055 * std::pow(v, 1 / 2.4) - 0.055;
  };
  struct Case {
    VkFormat format;
    PixelFormat bytes;
    ImageSampling::Colours colours;
    double (*curve)(double);
    VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  };
  for (const Case& c :
       {Case{VK_FORMAT_R8G8B8A8_UNORM, PixelFormat::rgba8, as_stored, same},
        {VK_FORMAT_B8G8R8A8_UNORM, PixelFormat::bgra8, as_stored, same, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL},
        {VK_FORMAT_R8_UNORM, PixelFormat::r8, as_stored, same, VK_IMAGE_LAYOUT_GENERAL},
        {VK_FORMAT_R8G8B8A8_SRGB, PixelFormat::rgba8, as_stored, same},
        {VK_FORMAT_R8G8B8A8_SRGB, PixelFormat::rgba8, to_srgb, same},
        {VK_FORMAT_B8G8R8A8_SRGB, PixelFormat::bgra8, to_linear, decoded},
        {VK_FORMAT_R8G8B8A8_UNORM, PixelFormat::rgba8, to_linear, decoded},
        {VK_FORMAT_R8G8B8A8_UNORM, PixelFormat::rgba8, to_srgb, encoded}}) {
    INFO("VkFormat ", c.format, ", colours ", static_cast<int>(c.colours));
    const Tensor pixels = random_bytes({int64_t{5} * 67 * bytes_per_pixel(c.bytes)});
    const VulkanImage image = image_of(the_app(), c.format, 67, 5, pixels, 1, c.layout);
    Floats expected = to_doubles(must(to_rgba({{c.bytes, 67, 5}, pixels.bytes()})));
    for (size_t i = 0; i < expected.size(); ++i) {
      if (i % 4 != 3) expected[i] = 255 * c.curve(expected[i] / 255);
    }
    const DeviceTensor wrapped = must(wrap_image_input(the_app().device(), image, {.colours = c.colours}));
    const bool is_exact = c.colours == as_stored && c.format != VK_FORMAT_R8G8B8A8_SRGB;
    CHECK(largest_difference(seen_by_a_model(wrapped), tensor_of(f32, {5, 67, 4}, expected)) <=
          (is_exact ? 0 : 1));
  }
}

TEST_CASE("a float image feeds a tensor input unchanged") {
  const Tensor motion = tensor_of(f16, {2, 2, 2}, {-300, 0.5, 2, 3, -4, 5, 6, 1000});
  const VulkanImage image = image_of(the_app(), VK_FORMAT_R16G16_SFLOAT, 2, 2, motion);
  const auto read = [&](int channels) {
    return must(must(wrap_image_input(the_app().device(), image, {.float_channels = channels})).read());
  };
  CHECK(mismatch(read(2), must(cast_tensor(motion, f32))) == "");
  CHECK(mismatch(read(1), tensor_of(f32, {2, 2}, {-300, 2, -4, 6})) == "");
}

TEST_CASE("camera frames look the same from an image, a buffer and the host") {
  CallersVulkan& app = the_app();
  const Tensor planes = camera_planes();
  for (const ImageLayout& layout : {ImageLayout{PixelFormat::nv12, 16, 6},
                                    {PixelFormat::nv21, 16, 6, {}, YuvMatrix::bt709, YuvRange::full},
                                    {PixelFormat::i420, 16, 6, {}, YuvMatrix::bt709}}) {
    INFO("PixelFormat ", static_cast<int>(layout.format));
    const ImageView view = {layout, planes.bytes()};
    const Tensor expected = seen_by_a_model(must(DeviceTensor::upload(app.device(), view)));
    CHECK(largest_difference(expected, must(to_rgba(view))) <= 1);
    CHECK(largest_difference(
              seen_by_a_model(must(wrap_image_input(app.device(), buffer_of(app, view.bytes), layout))),
              expected) == 0);

    const bool is_planar = layout.format == PixelFormat::i420;
    const VkFormat format =
        is_planar ? VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM : VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    if (!app.handles().enabled.sampler_ycbcr_conversion) continue;
    const VulkanImage image = image_of(app, format, 16, 6, planes, is_planar ? 3 : 2);
    const ImageSampling sampling = {.matrix = layout.matrix,
                                    .range = layout.range,
                                    .red_chroma_first = layout.format == PixelFormat::nv21};
    CHECK(largest_difference(seen_by_a_model(must(wrap_image_input(app.device(), image, sampling))),
                             expected) <= 1);
  }
}

TEST_CASE("the caller's YCbCr conversion and sampler are used in place of vkc's, if the device can") {
  if (!the_app().handles().enabled.sampler_ycbcr_conversion) {
    VulkanImage stand_in = the_app().create_image(VK_FORMAT_R8_UNORM, 16, 6);
    stand_in.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    const Status refusal = wrap_image_input(the_app().device(), stand_in).status();
    CHECK(refusal.message().starts_with("a YCbCr image needs samplerYcbcrConversion"));
    return;
  }
  // One colour, since how their sampler finds chroma is their choice.
  Tensor planes = camera_planes();
  const std::span<std::uint8_t> chroma = planes.mutable_values<std::uint8_t>().subspan(size_t{16} * 6);
  for (size_t i = 0; i < chroma.size(); ++i) chroma[i] = i % 2 == 0 ? 100 : 170;
  const VulkanImage image = image_of(the_app(), VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, 16, 6, planes, 2);
  const Tensor expected = must(to_rgba({{PixelFormat::nv12, 16, 6}, planes.bytes()}));
  CHECK(largest_difference(seen_through_own_sampler(the_app(), image), expected) <= 1);
}

TEST_CASE("an image output reaches the caller's image or buffer in each format") {
  CallersVulkan& app = the_app();
  const std::vector<std::tuple<VkFormat, PixelFormat, DType, Shape>> cases = {
      {VK_FORMAT_R8G8B8A8_UNORM, PixelFormat::rgba8, u8, {3, 5, 4}},
      {VK_FORMAT_R8_UNORM, PixelFormat::r8, u8, {3, 5}},
      {VK_FORMAT_R32_SFLOAT, PixelFormat::r32f, f32, {3, 5}},
      {VK_FORMAT_R16G16B16A16_SFLOAT, PixelFormat::rgba16f, f16, {3, 5, 4}}};
  for (const auto& [vulkan_format, own_format, dtype, shape] : cases) {
    // Clang 14 lets no lambda name a structured binding.
    const VkFormat format = vulkan_format;
    const PixelFormat pixel_format = own_format;
    INFO("VkFormat ", format);
    const Tensor input = random_bytes(shape);
    const Tensor expected = must(cast_tensor(input, dtype));
    Builder b;
    b.image_output("image", cast(b.input("x", u8, to_dims(shape)), dtype));
    Session session = must(must(compile(b)).create_session(app.device()));
    must(session.set_input("x", input));

    VulkanImage image = app.create_image(format, 5, 3);
    image.layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    const DeviceTensor in_image = must(wrap_image_output(app.device(), image));
    const std::array buffers = {app.create_buffer(128, copies), app.create_buffer(128, storage)};
    app.run([&](VkCommandBuffer commands) {
      must(session.set_output("image", in_image));
      must(record(session, commands));
      const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                        .imageExtent = {5, 3, 1}};
      VKC_FIND(app, vkCmdCopyImageToBuffer)
      (commands, image.image, image.layout, buffers[0].buffer, 1, &region);
      must(
          session.set_output("image", must(wrap_image_output(app.device(), buffers[1], pixel_format, 5, 3))));
      must(record(session, commands));
    });
    for (const VulkanBuffer& buffer : buffers)
      CHECK(mismatch(
                must(Tensor::from_bytes(dtype, shape, app.bytes_of(buffer).first(expected.bytes().size()))),
                expected) == "");
    CHECK(mismatch(must(in_image.read()), expected) == "");
    if (pixel_format == PixelFormat::rgba8)
      CHECK(largest_difference(seen_by_a_model(in_image), expected) == 0);
  }
}

TEST_CASE("a lost device is reported by whatever waits or polls") {
  const Device device = must(adopt_device(the_app().handles()));
  const DeviceTensor tensor = must(DeviceTensor::zeros(device, f32, {3}));
  Watch watch;
  watch.gpu_is_stalled = true;
  const Readback readback = must(tensor.read_later());
  the_app().run([](VkCommandBuffer) {});
  watch.device_is_lost = true;
  CHECK(readback.is_ready());
  for (const Status& status : {readback.get().status(), tensor.read().status(), device.wait()})
    CHECK(status.message().ends_with("the device was lost; create a new one"));
}

TEST_CASE("mistakes with the caller's objects name the way out") {
  CallersVulkan& app = the_app();
  const Device& device = app.device();
  const auto adopt_with = [&](const auto& change) {
    VulkanDevice handles = app.handles();
    change(handles);
    return adopt_device(handles).status();
  };
  const VulkanBuffer small = app.create_buffer(12, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
  const DeviceTensor unusable = must(wrap_buffer(device, small, f32, {3}));
  const VulkanImage image = app.create_image(VK_FORMAT_B8G8R8A8_UNORM, 2, 2);
  Session session = scaling(device);
  must(session.set_input("x", unusable));
  const std::vector<std::pair<Status, std::string>> cases = {
      {adopt_with([](VulkanDevice& d) { d.queue = nullptr; }), "VulkanDevice::queue"},
      {adopt_with([](VulkanDevice& d) { d.lock_queue = [] {}; }), "VulkanDevice::unlock_queue"},
      {adopt_with([](VulkanDevice& d) { d.queue_family = 99; }),
       "VK_QUEUE_COMPUTE_BIT, found none at index 99"},
      {wrap_buffer(device, small, u8, {4}).status(),
       "uint8 4 takes 16 bytes on the GPU, in 32-bit words, but the buffer has 12"},
      {wrap_buffer(device, {small.buffer, 0, VK_WHOLE_SIZE, storage}, f32, {3}).status(), "VK_WHOLE_SIZE"},
      {wrap_buffer(device, {small.buffer, 0, 12}, f32, {3}).status(), "set VulkanBuffer::usage"},
      {session.run(),
       "input \"x\" needs a copy, which the buffer does not allow; create it with "
       "VK_BUFFER_USAGE_TRANSFER_SRC_BIT"},
      {unusable.write(tensor_of(f32, {3}, {1, 2, 3})), "VK_BUFFER_USAGE_TRANSFER_DST_BIT"},
      {wrap_image_output(device, image).status(), "expected an output image of R8G8B8A8"},
      {wrap_image_input(device, {image.image, image.format}).status(), "set its width and height"},
      {wrap_image_input(device, {image.image, image.format, 2, 2, VK_IMAGE_LAYOUT_UNDEFINED}).status(),
       "set VulkanImage::layout"},
      {wrap_image_input(device, {image.image, VK_FORMAT_R8_UINT, 2, 2}).status(), "blit the image"},
      {session.set_output("y", must(wrap_image_input(device, image))), "use wrap_image_output"},
      {record(session, VK_NULL_HANDLE), "expected a command buffer"},
  };
  for (const auto& [status, text] : cases) {
    const std::string& message = status.message();
    const bool says_it = message.find(text) != std::string::npos;
    CHECK_MESSAGE(says_it, message);
  }
}

}  // namespace
}  // namespace vkc

#include "gpu/pixels.h"

#include "gpu/movement.h"
#include "image/image_port.h"
#include "shaders/pack_pixels.h"
#include "shaders/unpack_pixels.h"

namespace vkc {
namespace {

constexpr int64_t header_words = sizeof(ImageHeader) / sizeof(uint32_t);

View upload_rgba_header(PlanBuilder& plan, int64_t width) {
  const ImageHeader header = rgba_header(width);
  GpuWords words(header_words);
  std::memcpy(words.data(), &header, sizeof(header));
  return plan.upload({header_words}, std::move(words));
}

}  // namespace

int64_t dense_words(const GpuTensor& tensor) {
  return div_up(element_count(tensor.shape) * static_cast<int64_t>(size_of(tensor.dtype)), 4);
}

View allocate_image_input(PlanBuilder& plan, GpuTensor& image) {
  View port = plan.allocate(Shape{image_input_bytes(image.shape[1], image.shape[0]) / 4});
  image.pixels =
      Pixels{port.sliced(0, image_header_bytes / 4, dense_words(image)), port.sliced(0, 0, header_words)};
  return port;
}

View allocate_pixels(PlanBuilder& plan, GpuTensor& image) {
  image.pixels = Pixels{plan.allocate(Shape{dense_words(image)})};
  return image.pixels->words;
}

View dense_pixels_of(PlanBuilder& plan, GpuTensor& image) {
  if (image.pixels && !image.pixels->header) return image.pixels->words;
  const View source = contiguous_view_of(plan, image);
  View result = allocate_pixels(plan, image);
  const shaders::PackPixels launch = {.bindings = {.result = result.resource, .source = source.resource},
                                      .constants = {.halves = image.dtype == f16},
                                      .push = {.result_start = narrow(result.start),
                                               .source_start = narrow(source.start),
                                               .elements = narrow(element_count(image.shape))}};
  plan.dispatch(launch, result.shape[0]);
  return result;
}

void unpack_pixels(PlanBuilder& plan, GpuTensor& image, const View& result) {
  const auto& [words, header] = *image.pixels;
  const int64_t elements = element_count(image.shape);
  shaders::UnpackPixels launch = {.bindings = {.result = result.resource, .source = words.resource},
                                  .constants = {.decodes = header.has_value(), .halves = image.dtype == f16},
                                  .push = {.result_start = narrow(result.start),
                                           .source_start = narrow(words.start),
                                           .elements = narrow(elements)}};
  (header ? PixelBindings::of(plan, image) : PixelBindings::none(plan, 1, 1)).bind(launch);
  plan.dispatch(launch, div_up(elements, 4));
}

ResourceId as_uniform(PlanBuilder& plan, GpuTensor& tensor) {
  View view = contiguous_view_of(plan, tensor);
  if (view.start % (resource_alignment / 4) != 0) {
    const View aligned = plan.allocate(tensor.shape);
    copy(plan, view, aligned);
    view = aligned;
  }
  return plan.window(view, 0, element_count(tensor.shape)).resource;
}

PixelBindings PixelBindings::of(PlanBuilder& plan, GpuTensor& image) {
  const int64_t height = image.shape[0];
  const int64_t width = image.shape[1];
  if (!image.pixels) dense_pixels_of(plan, image);
  const auto& [words, own_header] = *image.pixels;
  const View header = own_header ? *own_header : upload_rgba_header(plan, width);
  const int64_t count = width * height;
  const int64_t split = std::min(count, plan.max_window_words());
  if (count > 2 * split) {
    plan.fail(
        unsupported("a {}x{} image has more than the {} pixels that this device can read; shrink it first",
                    width, height, 2 * split));
  }
  const View first = plan.window(words, 0, split);
  return {first, split == count ? first : plan.window(words, split, count - split),
          plan.window(header, 0, header_words).resource, width, height};
}

PixelBindings PixelBindings::none(PlanBuilder& plan, int64_t width, int64_t height) {
  const View header = upload_rgba_header(plan, width);
  return {header, header, header.resource, width, height};
}

}  // namespace vkc

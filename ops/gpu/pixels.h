// Images on the GPU, as dense bytes and not a word for each element; see runtime/image/image_port.h.
#pragma once

#include "gpu/gpu_tensor.h"

namespace vkc {

/// How many words the dense form of `tensor` takes.
int64_t dense_words(const GpuTensor& tensor);

/// Makes room for an image input, and gives all of its words.
View allocate_image_input(PlanBuilder& plan, GpuTensor& image);
/// Makes room for the dense form of a result.
View allocate_pixels(PlanBuilder& plan, GpuTensor& image);
/// The dense form of a uint8 or float16 tensor.
View dense_pixels_of(PlanBuilder& plan, GpuTensor& image);
void unpack_pixels(PlanBuilder& plan, GpuTensor& image, const View& result);

/// A few words as a uniform buffer, which leaves the four storage buffers to larger things.
ResourceId as_uniform(PlanBuilder& plan, GpuTensor& tensor);

/// What shaders/image/pixels.glsl reads.
struct PixelBindings {
  View words, more_words;
  ResourceId header;
  int64_t width, height;

  /// Of a uint8 [H, W, 4] image.
  static PixelBindings of(PlanBuilder& plan, GpuTensor& image);
  /// For a kernel that will read no pixel.
  static PixelBindings none(PlanBuilder& plan, int64_t width, int64_t height);

  template <class Launch>
  void bind(Launch& launch) const {
    launch.bindings.pixels = words.resource;
    launch.bindings.more_pixels = more_words.resource;
    launch.bindings.header = header;
    launch.constants.pixels_are_split = words.resource != more_words.resource;
    launch.push.image = {.width = narrow(width),
                         .height = narrow(height),
                         .start = narrow(words.start),
                         .split = narrow(words.shape[0]),
                         .more_start = narrow(more_words.start)};
  }
};

}  // namespace vkc

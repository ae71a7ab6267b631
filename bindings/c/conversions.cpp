#include "conversions.h"

#include <cmath>

#include "arguments.h"

namespace vkc::c {
namespace {

Pace budget_of(double milliseconds) { return Milliseconds(milliseconds); }

template <Pace (*make)(int)>
Pace counted(double amount) {
  if (!(std::abs(amount) <= INT32_MAX) || amount != std::trunc(amount))
    refuse("amount", "a whole number", std::to_string(amount));
  return make(static_cast<int>(amount));
}

}  // namespace

Shape to_c(const Dims& dims) {
  Shape shape;
  for (const Dim& dim : dims) shape.push_back(dim.is_static() ? dim.value() : std::int64_t{VKC_ANY_SIZE});
  return shape;
}

std::optional<std::chrono::milliseconds> timeout_from(std::int32_t milliseconds) {
  if (not_negative(milliseconds, "timeout_ms") == 0) return std::nullopt;
  return std::chrono::milliseconds(milliseconds);
}

SessionOptions session_from(vkc_precision precision) {
  static constexpr std::array precisions = {Precision::fp32, Precision::fp16, Precision::automatic};
  return {.precision = pick(precisions, precision, "precision")};
}

Pace pace_from(vkc_pace pace, double amount) {
  static constexpr std::array paces = {budget_of, counted<Pace::frames_per_result>,
                                       counted<Pace::layers_per_frame>};
  return pick(paces, pace, "pace")(amount);
}

PixelFormat format_from(vkc_pixel_format format) {
  using enum PixelFormat;
  static constexpr std::array formats = {rgba8, bgra8, rgb8, bgr8, r8, nv12, nv21, i420, r32f, rgba16f};
  return pick(formats, format, "format");
}

YuvMatrix matrix_from(vkc_yuv_matrix matrix) {
  static constexpr std::array matrices = {YuvMatrix::bt601, YuvMatrix::bt709};
  return pick(matrices, matrix, "matrix");
}

YuvRange range_from(vkc_bool is_full) { return is_full != 0 ? YuvRange::full : YuvRange::limited; }

ImageView image_from(const vkc_image* image) {
  const vkc_image given = read_struct(image, "image");
  ImageView view = {.layout = {.format = format_from(given.format),
                               .width = given.width,
                               .height = given.height,
                               .matrix = matrix_from(given.matrix),
                               .range = range_from(given.is_full_range)}};
  for (std::size_t i = 0; i < view.layout.planes.size(); ++i) {
    const vkc_plane& plane = given.planes[i];
    if (plane.data != nullptr && plane.bytes == 0) refuse("a plane's bytes", "the size of its data", "0");
    (i == 0 ? view.bytes : view.chroma_bytes[i - 1]) = bytes_from(plane.data, plane.bytes, "a plane's data");
    view.layout.planes[i] = {plane.offset != 0 ? std::optional(plane.offset) : std::nullopt, plane.row_stride,
                             plane.pixel_stride};
  }
  return view;
}

}  // namespace vkc::c

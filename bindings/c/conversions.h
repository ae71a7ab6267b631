// The C API's plain values that several parts take, as those of the C++ API.
#pragma once

#include <chrono>
#include <optional>

#include "vkc/c/stream.h"
#include "vkc/image.h"
#include "vkc/model.h"
#include "vkc/pace.h"

namespace vkc::c {

/// With VKC_ANY_SIZE for each size that is no number.
Shape to_c(const Dims& dims);

std::optional<std::chrono::milliseconds> timeout_from(std::int32_t milliseconds);
SessionOptions session_from(vkc_precision precision);
Pace pace_from(vkc_pace pace, double amount);

PixelFormat format_from(vkc_pixel_format format);
YuvMatrix matrix_from(vkc_yuv_matrix matrix);
YuvRange range_from(vkc_bool is_full);
ImageView image_from(const vkc_image* image);

}  // namespace vkc::c

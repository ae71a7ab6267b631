#include "gpu/tensor_storage.h"

#include <bit>

#include "core/shapes.h"
#include "core/sole_owner.h"
#include "image/image_port.h"

namespace vkc {

BufferRange TensorStorage::elements() const {
  return has_header() ? range_.part(image_header_bytes, range_.bytes - image_header_bytes) : range_;
}

Status TensorStorage::check_input(const TensorInfo& input) const {
  if (input.is_image && !has_header()) {
    return invalid(
        "expected an image that can be an input, found other memory; use DeviceTensor::upload with an "
        "ImageView, or wrap_image_input");
  }
  if (!input.is_image && holds_ != Holds::words)
    return invalid("expected a tensor, found an image; give the model an image input");
  return {};
}

Status TensorStorage::check_output(const TensorInfo& output) const {
  VKC_TRY(check_writable());
  const bool wants_pixels = output.is_image && output.type.dtype != f32;
  if (holds_ != Holds::image_input && wants_pixels == (holds_ != Holds::words)) return {};
  return invalid("expected {}, found {}; create_output() makes one that fits",
                 wants_pixels ? "an image" : "a tensor",
                 holds_ == Holds::words         ? "a tensor"
                 : holds_ == Holds::image_input ? "an uploaded image"
                                                : "an image");
}

Result<std::shared_ptr<Buffer>> TensorStorage::borrow_staging(GpuContext& context,
                                                              Direction direction) const {
  // Enough for a copy in each frame that a renderer has in flight.
  constexpr size_t most_kept = 4;
  context.queue().free_retired();
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Buffer>>& pool = staging_[static_cast<size_t>(direction)];
  for (const std::shared_ptr<Buffer>& staging : pool) {
    if (is_sole_owner(staging)) return staging;
  }
  VKC_ASSIGN(Buffer buffer, Buffer::create(context, range_.bytes, Buffer::Access::mapped));
  auto staging = std::make_shared<Buffer>(std::move(buffer));
  if (pool.size() < most_kept) pool.push_back(staging);
  return staging;
}

Result<std::pair<DType, Shape>> image_type(PixelFormat format, int64_t width, int64_t height) {
  if (width < 1 || height < 1)
    return invalid("expected an image of at least 1x1 pixels, found {}x{}", width, height);
  VKC_TRY(check_dims({height, width, 4}));
  switch (format) {
    case PixelFormat::rgba8: return std::pair(u8, Shape{height, width, 4});
    case PixelFormat::r8: return std::pair(u8, Shape{height, width});
    case PixelFormat::r32f: return std::pair(f32, Shape{height, width});
    case PixelFormat::rgba16f: return std::pair(f16, Shape{height, width, 4});
    default: return invalid("expected the format of an image output: rgba8, r8, r32f or rgba16f");
  }
}

int64_t storage_bytes(TensorStorage::Holds holds, DType dtype, const Shape& shape) {
  using enum TensorStorage::Holds;
  if (holds == words) return element_count(shape) * word_bytes;
  if (holds == pixels)
    return round_up(element_count(shape) * static_cast<int64_t>(size_of(dtype)), word_bytes);
  return image_input_bytes(shape[1], shape[0]);
}

TensorStorage::Holds holds_for_image_output(DType dtype, const Shape& shape) {
  using enum TensorStorage::Holds;
  if (dtype == f32) return words;
  return dtype == u8 && shape.size() == 3 ? rgba_input : pixels;
}

void record_header(const Vulkan& vulkan, VkCommandBuffer commands, const ImageHeader& header,
                   const BufferRange& range) {
  using Words = std::array<uint32_t, sizeof(ImageHeader) / word_bytes>;
  record_write(vulkan, commands, std::bit_cast<Words>(header), range);
}

}  // namespace vkc

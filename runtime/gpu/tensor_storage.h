// What a DeviceTensor is inside.
#pragma once

#include "gpu/memory.h"
#include "image/image_port.h"
#include "vkc/device_tensor.h"

namespace vkc {

/// The memory that a DeviceTensor and its reshaped forms share: vkc's own, or the caller's buffer or image.
/// It does not own the device.
class TensorStorage {
 public:
  enum class Holds : std::uint8_t {
    words,
    pixels,       ///< An image output's dense rows. For r32f those are `words`.
    rgba_input,   ///< An image input's header, and then dense rgba8 rows, which can be an output too.
    image_input,  ///< An image input, in whatever format its header says.
  };

  TensorStorage(Holds holds, const BufferRange& callers) : holds_(holds), range_(callers) {}
  TensorStorage(Holds holds, Buffer own) : holds_(holds), owned_(std::move(own)), range_(owned_.range()) {}
  virtual ~TensorStorage() = default;

  Holds holds() const { return holds_; }
  /// What to bind to an input, or to copy to one.
  const BufferRange& range() const { return range_; }
  /// What to bind to an output: the same, less any header.
  BufferRange elements() const;

  /// The caller's image is mirrored in range(). Record the first before reading the range, and the second
  /// after writing it. Each brings its own barriers, and allocates nothing.
  virtual void record_before_read(VkCommandBuffer /*commands*/) const {}
  virtual void record_after_write(VkCommandBuffer /*commands*/) const {}
  virtual Status check_writable() const { return {}; }

  /// Each also refuses a tensor where an image is expected, and the other way round.
  Status check_input(const TensorInfo& input) const;
  Status check_output(const TensorInfo& output) const;

  /// A buffer serves only one, or what a failed upload left in the host's cache could spoil a readback.
  enum class Direction : std::uint8_t { upload, readback };
  /// A mapped buffer of the range's size that neither the GPU nor anyone else is using.
  Result<std::shared_ptr<Buffer>> borrow_staging(GpuContext& context, Direction direction) const;

 protected:
  static Status only_an_input() {
    return invalid("this image was wrapped as an input; use wrap_image_output to write one");
  }

 private:
  bool has_header() const { return holds_ == Holds::rgba_input || holds_ == Holds::image_input; }

  Holds holds_;
  Buffer owned_;
  BufferRange range_;
  mutable std::mutex mutex_;
  mutable std::array<std::vector<std::shared_ptr<Buffer>>, 2> staging_;  ///< By direction.
};

/// The type of an image of this format and size, which must be one that outputs have.
Result<std::pair<DType, Shape>> image_type(PixelFormat format, std::int64_t width, std::int64_t height);
/// The bytes of storage for a tensor of this type.
std::int64_t storage_bytes(TensorStorage::Holds holds, DType dtype, const Shape& shape);
TensorStorage::Holds holds_for_image_output(DType dtype, const Shape& shape);
/// Writes the header of the image input in `range`. Records no barrier.
void record_header(const Vulkan& vulkan, VkCommandBuffer commands, const ImageHeader& header,
                   const BufferRange& range);

struct DeviceTensorAccess {
  /// The storage is retired to the device's queue when its last handle goes.
  static DeviceTensor create(const Device& device, DType dtype, Shape shape,
                             std::unique_ptr<TensorStorage> storage);
  /// Fills a new tensor that owns its buffer with zeros, as dense rgba8 rows if it has a header.
  static Status clear(const DeviceTensor& tensor);
  /// With memory of its own, full of zeros, that fits this port of a plan.
  static Result<DeviceTensor> for_input(const Device& device, const HostTensor& port);
  static Result<DeviceTensor> for_output(const Device& device, const HostTensor& port);
  /// Needs a tensor. Keep the pointer only beside the device.
  static const std::shared_ptr<const TensorStorage>& storage(const DeviceTensor& tensor);
  /// Refuses an empty handle, and a tensor of another device.
  static Status check_on(const GpuContext& context, const DeviceTensor& tensor);
};

}  // namespace vkc

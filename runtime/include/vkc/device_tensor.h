#pragma once

#include <functional>
#include <memory>

#include "vkc/device.h"
#include "vkc/image.h"
#include "vkc/tensor.h"

#pragma GCC visibility push(default)
namespace vkc {

/// A copy from the GPU that is under way. Any threads may use it at once.
class Readback {
 public:
  /// Never blocks.
  bool is_ready() const;
  /// Waits if it is not ready.
  Result<Tensor> get() const;

 private:
  friend class DeviceTensor;
  struct State;
  explicit Readback(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// A dense row-major array in GPU memory, with one 32-bit word for each element whatever its type; or an
/// image, which holds pixels as they come and fits only a model's image inputs and outputs. Copies of the
/// handle share the memory, which lasts until the work submitted on it is done. Writes, runs and reads take
/// effect in the order in which they were called. Any threads may use it at once.
class DeviceTensor {
 public:
  /// A handle to nothing, on which whatever can fail does.
  DeviceTensor() = default;

  static Result<DeviceTensor> zeros(const Device& device, DType dtype, Shape shape);
  static Result<DeviceTensor> upload(const Device& device, const Tensor& tensor);
  /// Storage for an image output, full of zeros. An rgba8 one can also be an image input.
  static Result<DeviceTensor> image(const Device& device, PixelFormat format, std::int64_t width,
                                    std::int64_t height);
  /// Pixels for image inputs, which see them as uint8 [H, W, 4]. They cannot be read back or be an output.
  static Result<DeviceTensor> upload(const Device& device, const ImageView& image);

  explicit operator bool() const { return state_ != nullptr; }
  /// Needs a tensor.
  const Device& device() const;
  DType dtype() const;
  const Shape& shape() const;

  /// The same memory under another shape of the same size.
  Result<DeviceTensor> reshaped(Shape shape) const;

  /// Uploads a tensor of this type and shape. Does not wait.
  Status write(const Tensor& tensor) const;
  /// The same for an image that was uploaded: the size must stay, and the rest of the layout may change.
  Status write(const ImageView& image) const;

  /// Reads it back and waits.
  Result<Tensor> read() const;
  /// Starts reading it back, to be polled.
  Result<Readback> read_later() const;
  /// Starts reading it back. The first Device::poll() after that is done calls `callback`.
  Status read_later(std::function<void(Result<Tensor>)> callback) const;

 private:
  friend struct DeviceTensorAccess;
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace vkc
#pragma GCC visibility pop

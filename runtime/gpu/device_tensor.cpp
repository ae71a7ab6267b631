#include "vkc/device_tensor.h"

#include "core/elements.h"
#include "gpu/tensor_storage.h"
#include "image/image_port.h"

namespace vkc {
namespace {

using Holds = TensorStorage::Holds;
using Direction = TensorStorage::Direction;

Status no_tensor() { return invalid("expected a device tensor, found an empty handle"); }

/// A copy to the host that was submitted. It does not own the device.
struct Download {
  Queue* queue;
  Ticket ticket;
  std::shared_ptr<const Buffer> staging;
  DType dtype;
  Shape shape;
  bool has_pixels;

  Result<Tensor> get() const {
    VKC_TRY(queue->wait(ticket));
    VKC_TRY(staging->invalidate());
    VKC_ASSIGN(Tensor tensor, Tensor::zeros(dtype, shape));
    if (has_pixels) {
      const std::span<std::byte> pixels = tensor.mutable_bytes();
      std::copy_n(std::as_bytes(staging->words()).begin(), pixels.size(), pixels.begin());
    } else {
      from_gpu_words(staging->words().first(tensor.size()), tensor);
    }
    return tensor;
  }
};

/// Keeps `staging` until the copy is done, which even a failure may leave pending.
Result<Ticket> submit_copy(Queue& queue, const std::shared_ptr<Buffer>& staging, Recorder record) {
  Result<Ticket> ticket = queue.submit(record);
  queue.retire(staging);
  return ticket;
}

Result<Download> start_download(const DeviceTensor& tensor) {
  if (!tensor) return no_tensor();
  GpuContext& context = *GpuContext::of(tensor.device());
  const TensorStorage& storage = *DeviceTensorAccess::storage(tensor);
  if (storage.holds() == Holds::image_input)
    return unsupported("an image input stays in the format that it came in, and cannot be read back");
  VKC_TRY(check_copy_usage(storage.range(), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, "a readback"));
  VKC_ASSIGN(const std::shared_ptr<Buffer> staging, storage.borrow_staging(context, Direction::readback));
  VKC_ASSIGN(const Ticket ticket, submit_copy(context.queue(), staging, [&](VkCommandBuffer commands) {
               storage.record_before_read(commands);
               record_barrier(context.vulkan(), commands, by_anything, by_copies);
               record_copy(context.vulkan(), commands, storage.elements(), staging->range());
               record_barrier(context.vulkan(), commands, by_copies, by_anything | by_host);
             }));
  context.count_readback();
  return Download{&context.queue(), ticket,         staging,
                  tensor.dtype(),   tensor.shape(), storage.holds() != Holds::words};
}

Result<DeviceTensor> allocate(const Device& device, Holds holds, DType dtype, Shape shape) {
  VKC_TRY(check_dims(to_dims(shape)));
  VKC_ASSIGN(Buffer buffer, Buffer::create(*GpuContext::of(device), storage_bytes(holds, dtype, shape),
                                           Buffer::Access::device_only));
  return DeviceTensorAccess::create(device, dtype, std::move(shape),
                                    std::make_unique<TensorStorage>(holds, std::move(buffer)));
}

Result<DeviceTensor> allocate_zeros(const Device& device, Holds holds, DType dtype, Shape shape) {
  VKC_ASSIGN(DeviceTensor tensor, allocate(device, holds, dtype, std::move(shape)));
  VKC_TRY(DeviceTensorAccess::clear(tensor));
  return tensor;
}

/// Copies the start of `staging` to `range`, which is in `target`.
Status upload_from(const std::shared_ptr<Buffer>& staging, const DeviceTensor& target,
                   const BufferRange& range) {
  GpuContext& context = *GpuContext::of(target.device());
  VKC_TRY(staging->flush());
  VKC_TRY(submit_copy(context.queue(), staging, [&](VkCommandBuffer commands) {
    record_barrier(context.vulkan(), commands, by_anything, by_copies);
    record_copy(context.vulkan(), commands, staging->range(), range);
    record_barrier(context.vulkan(), commands, by_copies, by_anything);
    DeviceTensorAccess::storage(target)->record_after_write(commands);
  }));
  context.count_upload();
  return {};
}

Status upload_through(const std::shared_ptr<Buffer>& staging, const Tensor& source,
                      const DeviceTensor& target) {
  const TensorStorage& storage = *DeviceTensorAccess::storage(target);
  if (storage.holds() == Holds::words) {
    VKC_TRY(to_gpu_words(source, staging->words().first(source.size())));
  } else {
    std::copy(source.bytes().begin(), source.bytes().end(), std::as_writable_bytes(staging->words()).begin());
  }
  return upload_from(staging, target, storage.elements());
}

}  // namespace

struct DeviceTensor::State {
  Device device;  ///< First, to outlive the storage.
  DType dtype;
  Shape shape;
  std::shared_ptr<const TensorStorage> storage;
};

struct Readback::State {
  Device device;
  Download download;
};

DeviceTensor DeviceTensorAccess::create(const Device& device, DType dtype, Shape shape,
                                        std::unique_ptr<TensorStorage> storage) {
  auto shared = GpuContext::of(device)->queue().retiring<const TensorStorage>(std::move(storage));
  DeviceTensor tensor;
  tensor.state_ = std::make_shared<DeviceTensor::State>(
      DeviceTensor::State{device, dtype, std::move(shape), std::move(shared)});
  return tensor;
}

Status DeviceTensorAccess::clear(const DeviceTensor& tensor) {
  const BufferRange& range = storage(tensor)->range();
  const BufferRange elements = storage(tensor)->elements();
  GpuContext& context = *GpuContext::of(tensor.device());
  VKC_TRY(context.queue().submit([&](VkCommandBuffer commands) {
    context.vulkan().vkCmdFillBuffer(commands, range.buffer, elements.offset, VK_WHOLE_SIZE, 0);
    if (elements.offset != 0)
      record_header(context.vulkan(), commands, rgba_header(tensor.shape()[1]), range);
    record_barrier(context.vulkan(), commands, by_copies, by_anything);
  }));
  return {};
}

Result<DeviceTensor> DeviceTensorAccess::for_input(const Device& device, const HostTensor& port) {
  return allocate_zeros(device, port.image_words != 0 ? Holds::image_input : Holds::words, port.dtype,
                        port.shape);
}

Result<DeviceTensor> DeviceTensorAccess::for_output(const Device& device, const HostTensor& port) {
  const Holds holds = port.image_words != 0 ? holds_for_image_output(port.dtype, port.shape) : Holds::words;
  return allocate_zeros(device, holds, port.dtype, port.shape);
}

const std::shared_ptr<const TensorStorage>& DeviceTensorAccess::storage(const DeviceTensor& tensor) {
  return tensor.state_->storage;
}

Status DeviceTensorAccess::check_on(const GpuContext& context, const DeviceTensor& tensor) {
  if (!tensor) return no_tensor();
  if (GpuContext::of(tensor.device()).get() == &context) return {};
  return invalid("the tensor belongs to another Device; make it on this one");
}

Result<DeviceTensor> DeviceTensor::zeros(const Device& device, DType dtype, Shape shape) {
  return without_exceptions([&] { return allocate_zeros(device, Holds::words, dtype, std::move(shape)); });
}

Result<DeviceTensor> DeviceTensor::image(const Device& device, PixelFormat format, int64_t width,
                                         int64_t height) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(const auto type, image_type(format, width, height));
    return allocate_zeros(device, holds_for_image_output(type.first, type.second), type.first, type.second);
  });
}

Result<DeviceTensor> DeviceTensor::upload(const Device& device, const ImageView& image) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_TRY(check_image(image));
    VKC_ASSIGN(DeviceTensor result,
               allocate(device, Holds::image_input, u8, {image.layout.height, image.layout.width, 4}));
    VKC_TRY(result.write(image));
    return result;
  });
}

Result<DeviceTensor> DeviceTensor::upload(const Device& device, const Tensor& tensor) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(DeviceTensor result, allocate(device, Holds::words, tensor.dtype(), tensor.shape()));
    // Most tensors are uploaded once, so this staging buffer is not kept.
    VKC_ASSIGN(Buffer staging, Buffer::create(*GpuContext::of(device), result.state_->storage->range().bytes,
                                              Buffer::Access::mapped));
    VKC_TRY(upload_through(std::make_shared<Buffer>(std::move(staging)), tensor, result));
    return result;
  });
}

const Device& DeviceTensor::device() const { return state_->device; }
DType DeviceTensor::dtype() const { return state_->dtype; }
const Shape& DeviceTensor::shape() const { return state_->shape; }

Result<DeviceTensor> DeviceTensor::reshaped(Shape shape) const {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    if (!*this) return no_tensor();
    if (state_->storage->holds() != Holds::words) return invalid("an image cannot be reshaped");
    VKC_TRY(check_dims(to_dims(shape)));
    if (element_count(shape) != element_count(state_->shape)) {
      return invalid("cannot reshape {} to {}: expected {} elements, found {}", to_string(state_->shape),
                     to_string(shape), element_count(state_->shape), element_count(shape));
    }
    DeviceTensor tensor;
    tensor.state_ = std::make_shared<State>(State{device(), dtype(), std::move(shape), state_->storage});
    return tensor;
  });
}

Status DeviceTensor::write(const Tensor& tensor) const {
  return without_exceptions([&]() -> Status {
    if (!*this) return no_tensor();
    if (tensor.dtype() != dtype() || tensor.shape() != shape()) {
      return invalid("expected {} {} to write, found {}; convert or reshape the data", name_of(dtype()),
                     to_string(shape()), to_string(type_of(tensor)));
    }
    const TensorStorage& storage = *state_->storage;
    if (storage.holds() == Holds::image_input) return write(view_as_image(tensor));
    VKC_TRY(storage.check_writable());
    VKC_TRY(check_copy_usage(storage.range(), VK_BUFFER_USAGE_TRANSFER_DST_BIT, "an upload"));
    VKC_ASSIGN(const std::shared_ptr<Buffer> staging,
               storage.borrow_staging(*GpuContext::of(device()), Direction::upload));
    return upload_through(staging, tensor, *this);
  });
}

Status DeviceTensor::write(const ImageView& image) const {
  return without_exceptions([&]() -> Status {
    if (!*this) return no_tensor();
    const TensorStorage& storage = *state_->storage;
    VKC_TRY(storage.check_writable());
    if (storage.holds() != Holds::image_input)
      return invalid("pixels can be written only to a tensor that DeviceTensor::upload made from an image");
    if (image.layout.height != shape()[0] || image.layout.width != shape()[1]) {
      return invalid("expected an image of {}x{} pixels to write, found {}x{}; upload a new one", shape()[1],
                     shape()[0], image.layout.width, image.layout.height);
    }
    VKC_ASSIGN(const std::shared_ptr<Buffer> staging,
               storage.borrow_staging(*GpuContext::of(device()), Direction::upload));
    VKC_ASSIGN(const int64_t bytes, write_image_input(image, std::as_writable_bytes(staging->words())));
    return upload_from(staging, *this, storage.range().part(0, bytes));
  });
}

Result<Tensor> DeviceTensor::read() const {
  return without_exceptions([&]() -> Result<Tensor> {
    VKC_ASSIGN(const Download download, start_download(*this));
    return download.get();
  });
}

Result<Readback> DeviceTensor::read_later() const {
  return without_exceptions([&]() -> Result<Readback> {
    VKC_ASSIGN(Download download, start_download(*this));
    return Readback(std::make_shared<Readback::State>(Readback::State{device(), std::move(download)}));
  });
}

Status DeviceTensor::read_later(std::function<void(Result<Tensor>)> callback) const {
  return without_exceptions([&]() -> Status {
    if (!callback) return invalid("expected a callback for the readback, found an empty function");
    VKC_ASSIGN(const Download download, start_download(*this));
    download.queue->when_done(download.ticket, [download, callback = std::move(callback)] {
      callback(without_exceptions([&] { return download.get(); }));
    });
    return {};
  });
}

bool Readback::is_ready() const { return state_->download.queue->is_done(state_->download.ticket); }

Result<Tensor> Readback::get() const {
  return without_exceptions([&] { return state_->download.get(); });
}

}  // namespace vkc

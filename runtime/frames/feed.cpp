#include "frames/feed.h"

#include "core/elements.h"
#include "gpu/tensor_storage.h"
#include "image/image_port.h"
#include "session/signature.h"

namespace vkc {
namespace {

Status check_capturable(const GpuContext& context, const TensorInfo& input, const DeviceTensor& tensor) {
  VKC_TRY(DeviceTensorAccess::check_on(context, tensor));
  const TensorStorage& storage = *DeviceTensorAccess::storage(tensor);
  VKC_TRY(storage.check_input(input));
  return check_copy_usage(storage.range(), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, "a stream's capture");
}

}  // namespace

Status Feed::check(const GpuContext& context, const TensorInfo& input, Shape& shape) const {
  DType dtype = u8;
  if (const DeviceTensor* tensor = on_device()) {
    VKC_TRY(naming("input", input.name, check_capturable(context, input, *tensor)));
    dtype = tensor->dtype();
    shape = tensor->shape();
  } else if (const auto* host = std::get_if<const Tensor*>(&value_)) {
    dtype = (*host)->dtype();
    shape = (*host)->shape();
  } else {
    const ImageView& image = *std::get<const ImageView*>(value_);
    VKC_TRY(check_takes_image(input));
    VKC_TRY(naming("input", input.name, check_image(image)));
    shape.assign({image.layout.height, image.layout.width, 4});
  }
  VKC_TRY(check_shape(input, shape));
  return check_dtype("input", input, dtype, "convert the data");
}

const DeviceTensor* Feed::on_device() const {
  const auto* tensor = std::get_if<const DeviceTensor*>(&value_);
  return tensor != nullptr ? *tensor : nullptr;
}

Result<int64_t> Feed::write(const TensorInfo& input, std::span<uint32_t> port) const {
  const auto* tensor = std::get_if<const Tensor*>(&value_);
  if (input.is_image) {
    const Result<int64_t> bytes =
        write_image_input(tensor != nullptr ? view_as_image(**tensor) : *std::get<const ImageView*>(value_),
                          std::as_writable_bytes(port));
    VKC_TRY(naming("input", input.name, bytes.status()));
    return round_up(*bytes, word_bytes);
  }
  VKC_TRY(naming("input", input.name, to_gpu_words(**tensor, port.first((*tensor)->size()))));
  return (*tensor)->size() * word_bytes;
}

Status HeldInput::set(const GpuContext& context, const TensorInfo& input, const Feed& feed) {
  VKC_TRY(feed.check(context, input, offered_shape));
  is_set = false;
  shape = offered_shape;
  on_device = feed.on_device() != nullptr ? *feed.on_device() : DeviceTensor();
  if (!on_device) {
    words.resize(input.is_image ? image_input_bytes(shape[1], shape[0]) / word_bytes : element_count(shape));
    VKC_ASSIGN(const int64_t bytes, feed.write(input, words));
    words.resize(bytes / word_bytes);
  }
  ++version;
  is_set = true;
  return {};
}

}  // namespace vkc

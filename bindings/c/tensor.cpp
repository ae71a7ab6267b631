#include "vkc/c/tensor.h"

#include "conversions.h"
#include "handles.h"

using namespace vkc;
using namespace vkc::c;

vkc_status vkc_tensor_create(vkc_dtype dtype, const int64_t* shape, int32_t rank, const void* data,
                             uint64_t bytes, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    return Tensor::from_bytes(dtype_from(dtype), vector_from(shape, rank, "shape"),
                              bytes_from(data, bytes, "data"));
  });
}

vkc_status vkc_tensor_get_info(vkc_tensor* tensor, vkc_tensor_info* info) {
  return guard(__func__, [&] {
    const auto describe = [](const auto& any) {
      return vkc_tensor_info{.dtype = to_c(any.dtype()),
                             .rank = static_cast<int32_t>(any.shape().size()),
                             .shape = any.shape().data()};
    };
    vkc_tensor_info described = std::visit(describe, use(tensor, "tensor"));
    if (const auto* host = std::get_if<Tensor>(&tensor->held)) {
      described.bytes = host->bytes().size();
      described.data = host->bytes().data();
    } else {
      described.is_on_device = 1;
    }
    write_struct(info, "info", described);
  });
}

vkc_status vkc_tensor_reshape(vkc_tensor* tensor, const int64_t* shape, int32_t rank, vkc_tensor** reshaped) {
  return give(__func__, reshaped, [&] {
    const auto reshape = [&](const auto& any) -> Result<decltype(tensor->held)> {
      return {must(any.reshaped(vector_from(shape, rank, "shape")))};
    };
    return std::visit(reshape, use(tensor, "tensor"));
  });
}

vkc_status vkc_device_zeros(vkc_device* device, vkc_dtype dtype, const int64_t* shape, int32_t rank,
                            vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    return DeviceTensor::zeros(use(device, "device"), dtype_from(dtype), vector_from(shape, rank, "shape"));
  });
}

vkc_status vkc_device_upload(vkc_device* device, vkc_tensor* source, vkc_tensor** tensor) {
  return give(__func__, tensor,
              [&] { return DeviceTensor::upload(use(device, "device"), on_host(source, "source")); });
}

vkc_status vkc_device_upload_image(vkc_device* device, const vkc_image* image, vkc_tensor** tensor) {
  return give(__func__, tensor,
              [&] { return DeviceTensor::upload(use(device, "device"), image_from(image)); });
}

vkc_status vkc_device_blank_image(vkc_device* device, vkc_pixel_format format, int32_t width, int32_t height,
                                  vkc_tensor** tensor) {
  return give(__func__, tensor,
              [&] { return DeviceTensor::image(use(device, "device"), format_from(format), width, height); });
}

vkc_status vkc_tensor_write(vkc_tensor* tensor, vkc_tensor* source) {
  return guard(__func__, [&] { must(on_device(tensor, "tensor").write(on_host(source, "source"))); });
}

vkc_status vkc_tensor_write_image(vkc_tensor* tensor, const vkc_image* image) {
  return guard(__func__, [&] { must(on_device(tensor, "tensor").write(image_from(image))); });
}

vkc_status vkc_tensor_read(vkc_tensor* tensor, vkc_tensor** on_host) {
  return give(__func__, on_host, [&]() -> Result<Tensor> {
    if (const auto* host = std::get_if<Tensor>(&use(tensor, "tensor"))) return *host;
    return on_device(tensor, "tensor").read();
  });
}

vkc_status vkc_tensor_read_later(vkc_tensor* tensor, vkc_readback** readback) {
  return give(__func__, readback, [&] { return on_device(tensor, "tensor").read_later(); });
}

vkc_status vkc_readback_is_ready(vkc_readback* readback, vkc_bool* is_ready) {
  return guard(__func__, [&] { need(is_ready, "is_ready") = use(readback, "readback").is_ready(); });
}

vkc_status vkc_readback_get(vkc_readback* readback, vkc_tensor** on_host) {
  return give(__func__, on_host, [&] { return use(readback, "readback").get(); });
}

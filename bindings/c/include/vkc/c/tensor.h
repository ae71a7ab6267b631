// Arrays and pixels, in host or GPU memory.
#pragma once

#include "vkc/c/device.h"

VKC_C_BEGIN

/// A dense row-major array. One on the host never changes. One on a device has a 32-bit word for each
/// element, or holds an image; its writes, runs and reads take effect in the order of the calls. Threads may
/// share either kind.
typedef struct vkc_tensor vkc_tensor;
/// A copy from the GPU that is under way. Threads may share it.
typedef struct vkc_readback vkc_readback;

typedef int32_t vkc_dtype;
enum {
  VKC_F32 = 0,
  VKC_F16 = 1,
  VKC_F64 = 2,
  VKC_I8 = 3,
  VKC_I16 = 4,
  VKC_I32 = 5,
  VKC_I64 = 6,
  VKC_U8 = 7,
  VKC_U16 = 8,
  VKC_U32 = 9,
  VKC_U64 = 10,
  VKC_BOOL = 11  ///< One byte, 0 or 1.
};

/// In a shape: a size that is known only once the inputs are set, or once the model has run.
enum { VKC_ANY_SIZE = -1 };

/// The pointers last as long as what is described.
typedef struct vkc_tensor_info {
  uint32_t size;
  vkc_dtype dtype;
  int32_t rank;
  vkc_bool is_on_device;
  uint64_t bytes;    ///< Of `data`.
  const void* data;  ///< The elements of a tensor on the host.
  const int64_t* shape;
} vkc_tensor_info;

typedef struct vkc_named_shape {
  const char* name;
  const int64_t* shape;
  int32_t rank;
} vkc_named_shape;

/// An image input takes any of the 8-bit formats. An image output is RGBA8, R8, R32F or RGBA16F.
typedef int32_t vkc_pixel_format;
enum {
  VKC_RGBA8 = 0,
  VKC_BGRA8 = 1,
  VKC_RGB8 = 2,
  VKC_BGR8 = 3,
  VKC_R8 = 4,
  VKC_NV12 = 5,
  VKC_NV21 = 6,
  VKC_I420 = 7,  ///< With pixel strides, this is Android's YUV_420_888.
  VKC_R32F = 8,
  VKC_RGBA16F = 9
};

typedef int32_t vkc_yuv_matrix;
enum { VKC_BT601 = 0, VKC_BT709 = 1 };

/// All in bytes. The defaults leave no gaps.
typedef struct vkc_plane {
  const void* data;  ///< NULL for a later plane that lies in the first one's `data`.
  uint64_t bytes;    ///< Of `data`.
  int64_t offset;    ///< Default, for a plane with no `data`: where the plane before it ends.
  int32_t row_stride;
  int32_t pixel_stride;
} vkc_plane;

/// Pixels in host memory, the top row first. A call that takes them is done with them when it returns.
typedef struct vkc_image {
  uint32_t size;
  vkc_pixel_format format;
  int32_t width;
  int32_t height;
  vkc_plane planes[3];
  vkc_yuv_matrix matrix;
  vkc_bool is_full_range;
} vkc_image;

/// On the host. Copies `data`, of which there must be as many bytes as the shape holds.
VKC_C_API vkc_status vkc_tensor_create(vkc_dtype dtype, const int64_t* shape, int32_t rank, const void* data,
                                       uint64_t bytes, vkc_tensor** tensor);
VKC_C_API vkc_status vkc_tensor_get_info(vkc_tensor* tensor, vkc_tensor_info* info);
/// The same memory under another shape of the same size.
VKC_C_API vkc_status vkc_tensor_reshape(vkc_tensor* tensor, const int64_t* shape, int32_t rank,
                                        vkc_tensor** reshaped);

/// These make a tensor on the device. An uploaded image serves only as an image input, and a blank one as an
/// image output.
VKC_C_API vkc_status vkc_device_zeros(vkc_device* device, vkc_dtype dtype, const int64_t* shape, int32_t rank,
                                      vkc_tensor** tensor);
VKC_C_API vkc_status vkc_device_upload(vkc_device* device, vkc_tensor* source, vkc_tensor** tensor);
VKC_C_API vkc_status vkc_device_upload_image(vkc_device* device, const vkc_image* image, vkc_tensor** tensor);
VKC_C_API vkc_status vkc_device_blank_image(vkc_device* device, vkc_pixel_format format, int32_t width,
                                            int32_t height, vkc_tensor** tensor);

/// These upload into a tensor on a device, and do not wait.
VKC_C_API vkc_status vkc_tensor_write(vkc_tensor* tensor, vkc_tensor* source);
VKC_C_API vkc_status vkc_tensor_write_image(vkc_tensor* tensor, const vkc_image* image);

/// Gives the elements on the host, and waits for them.
VKC_C_API vkc_status vkc_tensor_read(vkc_tensor* tensor, vkc_tensor** on_host);
/// Starts reading a tensor on a device back.
VKC_C_API vkc_status vkc_tensor_read_later(vkc_tensor* tensor, vkc_readback** readback);
/// Never blocks.
VKC_C_API vkc_status vkc_readback_is_ready(vkc_readback* readback, vkc_bool* is_ready);
/// Waits if it is not ready.
VKC_C_API vkc_status vkc_readback_get(vkc_readback* readback, vkc_tensor** on_host);

VKC_C_END

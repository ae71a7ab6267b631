// Importing ONNX, in the library vkc_c_onnx. It is apart from vkc_c, which so needs no protobuf.
#pragma once

#include "vkc/c/model.h"

VKC_C_BEGIN

typedef struct vkc_named_tensor {
  const char* name;
  vkc_tensor* tensor;
} vkc_named_tensor;

typedef struct vkc_onnx_options {
  uint32_t size;
  int32_t shape_count;
  int32_t constant_count;
  int32_t extra_output_count;
  /// The most entries of a size that depends on data, and the most iterations of such a loop.
  int64_t capacity;
  const vkc_named_shape* shapes;      ///< Fixes the symbolic sizes of these inputs.
  const vkc_named_tensor* constants;  ///< Freezes these inputs, to tensors on the host.
  const char* const* extra_outputs;   ///< Inner tensors to give after the file's own outputs.
} vkc_onnx_options;

VKC_C_API vkc_status vkc_import_onnx(const char* path, const vkc_onnx_options* options, vkc_model** model);

VKC_C_END

// This library may hold a copy of the compiler of its own, so it reaches vkc_c through the C API alone, and
// hands a model over as a blob.
#include "vkc/c/onnx.h"

#include "arguments.h"
#include "vkc/blob.h"
#include "vkc/onnx.h"

using namespace vkc;
using namespace vkc::c;

namespace {

Tensor constant_from(vkc_tensor* tensor) {
  vkc_tensor_info info = {.size = sizeof info};
  if (vkc_tensor_get_info(tensor, &info) != VKC_OK || info.is_on_device != 0)
    refuse("constants", "tensors on the host", tensor == nullptr ? "NULL" : "one on a device");
  return must(Tensor::from_bytes(dtype_from(info.dtype), vector_from(info.shape, info.rank, "shape"),
                                 bytes_from(info.data, info.bytes, "data")));
}

OnnxOptions options_from(const vkc_onnx_options& given) {
  OnnxOptions options = {.shapes = shapes_from(given.shapes, given.shape_count)};
  for (const vkc_named_tensor& constant : list(given.constants, given.constant_count, "constants"))
    options.constants[std::string(text(constant.name, "name"))] = constant_from(constant.tensor);
  if (given.capacity != 0) options.capacity = not_negative(given.capacity, "capacity");
  for (const char* name : list(given.extra_outputs, given.extra_output_count, "extra_outputs"))
    options.extra_outputs.emplace_back(text(name, "extra_outputs"));
  return options;
}

}  // namespace

vkc_status vkc_import_onnx(const char* path, const vkc_onnx_options* options, vkc_model** model) {
  std::vector<std::byte> blob;
  const vkc_status status = guard(__func__, [&] {
    need(model, "model") = nullptr;
    blob = must(to_blob(must(import_onnx(path_from(path), options_from(read_options(options))))));
  });
  return status != VKC_OK ? status : vkc_model_load_from_memory(blob.data(), blob.size(), nullptr, model);
}

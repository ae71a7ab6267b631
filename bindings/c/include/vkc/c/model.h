// Loading and running models.
#pragma once

#include "vkc/c/tensor.h"

VKC_C_BEGIN

/// A portable graph with its weights. Threads may share it.
typedef struct vkc_model vkc_model;
/// A model on a back end, with its inputs and latest outputs. For one thread at a time.
typedef struct vkc_session vkc_session;

typedef struct vkc_load_options {
  uint32_t size;
  /// A blob's own compute shaders are code that the GPU runs unchecked, so it is refused without this.
  vkc_bool allow_shaders;
  /// From memory: do not copy the blob. It must then stay unchanged until the model and all that was made
  /// from it are gone, models that call it included.
  vkc_bool borrow;
} vkc_load_options;

/// An input or output. The pointers last as long as the model's handle.
typedef struct vkc_port {
  uint32_t size;
  vkc_dtype dtype;
  const char* name;
  const int64_t* shape;  ///< It may hold VKC_ANY_SIZE.
  int32_t rank;
  vkc_bool is_image;
  vkc_tensor* default_value;  ///< An input that has one need not be set. The handle stays the model's.
} vkc_port;

VKC_C_API vkc_status vkc_model_load(const char* path, const vkc_load_options* options, vkc_model** model);
VKC_C_API vkc_status vkc_model_load_from_memory(const void* blob, uint64_t bytes,
                                                const vkc_load_options* options, vkc_model** model);
/// A failure leaves an existing file as it was.
VKC_C_API vkc_status vkc_model_save(vkc_model* model, const char* path);

VKC_C_API vkc_status vkc_model_count_ports(vkc_model* model, int32_t* inputs, int32_t* outputs);
VKC_C_API vkc_status vkc_model_get_input(vkc_model* model, int32_t index, vkc_port* port);
VKC_C_API vkc_status vkc_model_get_output(vkc_model* model, int32_t index, vkc_port* port);

typedef int32_t vkc_precision;
enum {
  VKC_PRECISION_FP32 = 0,
  VKC_PRECISION_FP16 = 1,
  VKC_PRECISION_AUTO = 2  ///< fp16 on the GPUs where that is faster.
};

typedef struct vkc_session_options {
  uint32_t size;
  vkc_precision precision;
} vkc_session_options;

/// Tries other kernels on host tensors for each of the model's inputs, for at most about `seconds`, and keeps
/// the fastest in the device, for later sessions and for its cache.
VKC_C_API vkc_status vkc_model_tune(vkc_model* model, vkc_device* device, vkc_tensor* const* inputs,
                                    int32_t count, double seconds, const vkc_session_options* options);

/// Runs the input that `vkc compile --self-test` stored. VKC_DEVICE_ERROR means that the result is wrong, and
/// VKC_INVALID_ARGUMENT that the blob has no self-test.
VKC_C_API vkc_status vkc_model_self_test(vkc_model* model, vkc_device* device,
                                         const vkc_session_options* options);

/// Runs on `device`, and never on the CPU instead.
VKC_C_API vkc_status vkc_session_create(vkc_model* model, vkc_device* device,
                                        const vkc_session_options* options, vkc_session** session);
/// Runs the CPU reference, which is slow, and there to check results.
VKC_C_API vkc_status vkc_session_create_cpu(vkc_model* model, vkc_session** session);

/// An input stays set until it is replaced. Each run reads what a tensor on the device then holds.
VKC_C_API vkc_status vkc_session_set_input(vkc_session* session, const char* name, vkc_tensor* tensor);
VKC_C_API vkc_status vkc_session_set_image(vkc_session* session, const char* name, const vkc_image* image);
/// Runs write this output into a tensor on the device, and do not read it back. NULL undoes that.
VKC_C_API vkc_status vkc_session_set_output(vkc_session* session, const char* name, vkc_tensor* tensor);
/// Makes a tensor on the device that fits this output for the current inputs, and sets it as the output.
VKC_C_API vkc_status vkc_session_create_output(vkc_session* session, const char* name, vkc_tensor** tensor);

/// Plans, and builds pipelines, for the shapes of the current inputs. A run does this when it has to.
VKC_C_API vkc_status vkc_session_prepare(vkc_session* session);
/// Runs the model and waits for its outputs.
VKC_C_API vkc_status vkc_session_run(vkc_session* session);
/// An output of the latest vkc_session_run(), on the host. An image has dense rows.
VKC_C_API vkc_status vkc_session_get_output(vkc_session* session, const char* name, vkc_tensor** tensor);

/// Starts a run whose results go to the tensors set as outputs.
VKC_C_API vkc_status vkc_session_submit(vkc_session* session);
/// Waits for that run, and reports any fault that it found in its data.
VKC_C_API vkc_status vkc_session_wait(vkc_session* session);

VKC_C_END

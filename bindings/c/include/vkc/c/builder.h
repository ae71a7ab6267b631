// Making models from functions and from other models, and running such functions at once.
//
// Calls on a builder nest, as in vkc_argmax(b, vkc_softmax(b, x, 1), 1). One that fails gives NULL, as do all
// later ones, and the builder keeps the first error. Check once, at vkc_compile().
#pragma once

#include "vkc/c/model.h"

VKC_C_BEGIN

/// For one thread at a time.
typedef struct vkc_builder vkc_builder;
/// A tensor in a graph, or a number. It is no handle: it belongs to its builder, and goes with it.
typedef struct vkc_value vkc_value;
/// Runs functions of values at once, and keeps their plans. For one thread at a time.
typedef struct vkc_eager vkc_eager;

VKC_C_API vkc_status vkc_builder_create(vkc_builder** builder);
/// Reports the first error so far.
VKC_C_API vkc_status vkc_builder_check(vkc_builder* builder);
/// Optimises the graph, or reports the first error.
VKC_C_API vkc_status vkc_compile(vkc_builder* builder, vkc_model** model);

/// `shape` may hold VKC_ANY_SIZE.
VKC_C_API vkc_value* vkc_input(vkc_builder* builder, const char* name, vkc_dtype dtype, const int64_t* shape,
                               int32_t rank);
/// An input like one of `model`, with its name, sizes and default.
VKC_C_API vkc_value* vkc_input_like(vkc_builder* builder, vkc_model* model, int32_t index);
/// uint8 [height, width, RGBA] of any size. A session takes it in any pixel format.
VKC_C_API vkc_value* vkc_image_input(vkc_builder* builder, const char* name);
/// An input that need not be set, and can change with no new plan. Its default is a number or a constant.
VKC_C_API vkc_value* vkc_parameter(vkc_builder* builder, const char* name, vkc_value* default_value);

/// It takes the type of the other operand, or of a cast, and is otherwise float32.
VKC_C_API vkc_value* vkc_number(vkc_builder* builder, double number);
/// From a tensor on the host.
VKC_C_API vkc_value* vkc_constant(vkc_builder* builder, vkc_tensor* tensor);

VKC_C_API void vkc_output(vkc_builder* builder, const char* name, vkc_value* value);
/// Pixels: uint8 [H, W, 4] or [H, W], float32 [H, W] or float16 [H, W, 4].
VKC_C_API void vkc_image_output(vkc_builder* builder, const char* name, vkc_value* value);

/// Applies `model`, and gives its first `result_count` outputs. The arguments go to its inputs in order,
/// passing over those with a default if there are too few; these become parameters of this graph.
VKC_C_API void vkc_call(vkc_builder* builder, vkc_model* model, vkc_value* const* arguments, int32_t count,
                        vkc_value** results, int32_t result_count);

/// The shape may hold VKC_ANY_SIZE.
VKC_C_API vkc_status vkc_value_get_info(vkc_value* value, vkc_tensor_info* info);

/// Sets each of `results`. Its plan is used again, so what it builds may depend on its arguments and the
/// bytes of `constants`, and on nothing else. The builder is only lent to it.
typedef void (*vkc_function)(vkc_builder* builder, vkc_value* const* arguments, const void* constants,
                             vkc_value** results);

typedef struct vkc_eager_call {
  uint32_t size;
  int32_t argument_count;
  vkc_function function;
  /// Tensors on the device, or scalars on the host. Only their types and shapes take part in the plan.
  vkc_tensor* const* arguments;
  const void* constants;
  uint64_t constant_bytes;
} vkc_eager_call;

/// Keeps the plans of the `capacity` latest kinds of call; 0 means 64.
VKC_C_API vkc_status vkc_eager_create(vkc_device* device, int32_t capacity, vkc_eager** eager);
/// Gives new tensors on the device. The first call of a kind plans; later ones only submit, and do not wait.
VKC_C_API vkc_status vkc_eager_run(vkc_eager* eager, const vkc_eager_call* call, vkc_tensor** results,
                                   int32_t count);
/// Writes into tensors on the device of the results' types and shapes, which may also be arguments.
VKC_C_API vkc_status vkc_eager_run_into(vkc_eager* eager, const vkc_eager_call* call,
                                        vkc_tensor* const* results, int32_t count);

VKC_C_END

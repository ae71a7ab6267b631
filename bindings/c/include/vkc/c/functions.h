// The functions of values that go round a model. They mean what their namesakes in vkc/functions.h do: shapes
// broadcast as in NumPy, a negative axis counts from the end, and types are never promoted. For any other
// operator, put it in a model and use vkc_call().
#pragma once

#include "vkc/c/builder.h"

VKC_C_BEGIN

// The three lists share no number, so an operator given to the wrong function is an error.

typedef int32_t vkc_unary_op;
enum {
  VKC_NEG = 100,
  VKC_NOT = 101,
  VKC_ABS = 102,
  VKC_SIGN = 103,
  VKC_FLOOR = 104,
  VKC_CEIL = 105,
  VKC_ROUND = 106,
  VKC_SQRT = 107,
  VKC_EXP = 108,
  VKC_LOG = 109,
  VKC_ERF = 110,
  VKC_SIN = 111,
  VKC_COS = 112,
  VKC_TAN = 113,
  VKC_ASIN = 114,
  VKC_ACOS = 115,
  VKC_ATAN = 116,
  VKC_TANH = 117,
  VKC_IS_NAN = 118,
  VKC_IS_INF = 119,
  VKC_RELU = 120,
  VKC_SIGMOID = 121,
  VKC_GELU = 122,
  VKC_SOFTPLUS = 123,
  VKC_SWISH = 124,
  VKC_HARD_SWISH = 125
};

typedef int32_t vkc_binary_op;
enum {
  VKC_ADD = 200,
  VKC_SUB = 201,
  VKC_MUL = 202,
  VKC_DIV = 203,
  VKC_MOD = 204,
  VKC_POW = 205,
  VKC_MINIMUM = 206,
  VKC_MAXIMUM = 207,
  VKC_EQUAL = 208,
  VKC_NOT_EQUAL = 209,
  VKC_LESS = 210,
  VKC_LESS_EQUAL = 211,
  VKC_GREATER = 212,
  VKC_GREATER_EQUAL = 213,
  VKC_AND = 214,
  VKC_OR = 215,
  VKC_XOR = 216,
  VKC_LEFT_SHIFT = 217,
  VKC_RIGHT_SHIFT = 218,
  VKC_PRELU = 219
};

typedef int32_t vkc_reduce_op;
enum { VKC_SUM = 300, VKC_MEAN = 301, VKC_PROD = 302, VKC_AMAX = 303, VKC_AMIN = 304, VKC_LOG_SUM_EXP = 305 };

VKC_C_API vkc_value* vkc_unary(vkc_builder* builder, vkc_unary_op op, vkc_value* x);
VKC_C_API vkc_value* vkc_binary(vkc_builder* builder, vkc_binary_op op, vkc_value* a, vkc_value* b);
VKC_C_API vkc_value* vkc_where(vkc_builder* builder, vkc_value* condition, vkc_value* a, vkc_value* b);
VKC_C_API vkc_value* vkc_cast(vkc_builder* builder, vkc_value* x, vkc_dtype dtype);

/// Reduces just the axes listed.
VKC_C_API vkc_value* vkc_reduce(vkc_builder* builder, vkc_reduce_op op, vkc_value* x, const int64_t* axes,
                                int32_t count, vkc_bool keep_axes);
/// int32, without that axis. Ties go to the lowest index.
VKC_C_API vkc_value* vkc_argmax(vkc_builder* builder, vkc_value* x, int64_t axis);
VKC_C_API vkc_value* vkc_argmin(vkc_builder* builder, vkc_value* x, int64_t axis);
VKC_C_API vkc_value* vkc_softmax(vkc_builder* builder, vkc_value* x, int64_t axis);
VKC_C_API vkc_value* vkc_cumsum(vkc_builder* builder, vkc_value* x, int64_t axis);
/// The `k` largest, best first. `indices`, unless NULL, gets their positions as int32.
VKC_C_API vkc_value* vkc_top_k(vkc_builder* builder, vkc_value* x, int64_t k, int64_t axis,
                               vkc_value** indices);
VKC_C_API vkc_value* vkc_matmul(vkc_builder* builder, vkc_value* a, vkc_value* b);

/// One size may be VKC_ANY_SIZE, for whatever is left.
VKC_C_API vkc_value* vkc_reshape(vkc_builder* builder, vkc_value* x, const int64_t* shape, int32_t rank);
VKC_C_API vkc_value* vkc_broadcast_to(vkc_builder* builder, vkc_value* x, const int64_t* shape, int32_t rank);
VKC_C_API vkc_value* vkc_transpose(vkc_builder* builder, vkc_value* x, const int64_t* order, int32_t rank);
VKC_C_API vkc_value* vkc_squeeze(vkc_builder* builder, vkc_value* x, int64_t axis);
VKC_C_API vkc_value* vkc_unsqueeze(vkc_builder* builder, vkc_value* x, int64_t axis);
VKC_C_API vkc_value* vkc_concat(vkc_builder* builder, vkc_value* const* parts, int32_t count, int64_t axis);

/// Python's x[start:stop:step] along `axis`. INT64_MAX or INT64_MIN stands for a bound that is left out.
VKC_C_API vkc_value* vkc_slice(vkc_builder* builder, vkc_value* x, int64_t axis, int64_t start, int64_t stop,
                               int64_t step);
/// `x` with `update`, broadcast, in place of that slice.
VKC_C_API vkc_value* vkc_with_slice(vkc_builder* builder, vkc_value* x, int64_t axis, int64_t start,
                                    int64_t stop, int64_t step, vkc_value* update);
/// The entries at `indices`, whose axes take the place of `axis`. A number picks one entry.
VKC_C_API vkc_value* vkc_take(vkc_builder* builder, vkc_value* x, vkc_value* indices, int64_t axis);
/// `before` and `after` have an entry for every axis; a negative one crops.
VKC_C_API vkc_value* vkc_pad(vkc_builder* builder, vkc_value* x, const int64_t* before, const int64_t* after,
                             int32_t rank, vkc_value* fill);

typedef int32_t vkc_interpolation;
enum { VKC_LINEAR = 0, VKC_NEAREST = 1, VKC_CUBIC = 2 };

/// To `sizes` along `axes`, with half-pixel centres.
VKC_C_API vkc_value* vkc_resize(vkc_builder* builder, vkc_value* x, const int64_t* axes, const int64_t* sizes,
                                int32_t count, vkc_interpolation interpolation);

// These slide over [N, C, H, W], with the same stride and padding along both axes.

/// `weights` are [output channels, C / groups, height, width]. `bias` may be NULL.
VKC_C_API vkc_value* vkc_conv(vkc_builder* builder, vkc_value* x, vkc_value* weights, vkc_value* bias,
                              int64_t stride, int64_t padding, int64_t groups);
VKC_C_API vkc_value* vkc_max_pool(vkc_builder* builder, vkc_value* x, int64_t kernel, int64_t stride,
                                  int64_t padding);
VKC_C_API vkc_value* vkc_average_pool(vkc_builder* builder, vkc_value* x, int64_t kernel, int64_t stride,
                                      int64_t padding);

/// float32 in [0, 1), or with mean 0 and deviation 1. `seed` is a number or an integer scalar.
VKC_C_API vkc_value* vkc_random_uniform(vkc_builder* builder, vkc_value* seed, const int64_t* shape,
                                        int32_t rank);
VKC_C_API vkc_value* vkc_random_normal(vkc_builder* builder, vkc_value* seed, const int64_t* shape,
                                       int32_t rank);

VKC_C_END

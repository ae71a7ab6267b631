// Linear quantisation: a real number is (integer - zero point) * scale. Integer sums are exact.
#pragma once

#include "vkc/functions/layers.h"

#pragma GCC visibility push(default)
namespace vkc {

/// Each has one element, or runs along an axis.
struct Scaling {
  Value scale;
  std::optional<Value> zero_point;
};
struct Quantized {
  Value values;
  Scaling scaling;
};

struct QuantizeOptions {
  std::int64_t axis = 1;
  /// If above 0, the scaling has the rank of the data, and an entry for each block of this size along `axis`.
  std::int64_t block_size = 0;
  /// Of the result. By default quantize() gives that of the zero point, or uint8, and dequantize() that of
  /// the scale.
  std::optional<DType> dtype;
};
/// Divides in the type of the scale, rounds halves to even, and saturates.
Value quantize(const Value& x, const Scaling& scaling, const QuantizeOptions& options = {});
Value dequantize(const Value& x, const Scaling& scaling, const QuantizeOptions& options = {});
/// To uint8, with the one scaling that spans the elements and 0.
Quantized quantize_dynamically(const Value& x);

/// Of the two operands. Those of weights may run along the output channels, and those of matrices along the
/// rows of the first and the columns of the second.
struct ZeroPoints {
  std::optional<Value> first;
  std::optional<Value> second;
};
/// From int8 or uint8 to int32, which is also the type of a bias.
Value integer_conv(const Value& x, const Value& weights, const ZeroPoints& zero_points = {},
                   const ConvOptions& options = {});
Value integer_matmul(const Value& a, const Value& b, const ZeroPoints& zero_points = {});

/// The same, and then quantised by `result`.
Value quantized_conv(const Quantized& x, const Quantized& weights, const Scaling& result,
                     const ConvOptions& options = {});
Value quantized_matmul(const Quantized& a, const Quantized& b, const Scaling& result);

}  // namespace vkc
#pragma GCC visibility pop

#include "operators/table.h"
#include "operators/window_attributes.h"

namespace vkc::onnx {
namespace {

QuantizeOptions read_options(Call& call, DType dtype) {
  return {call.integer("axis", 1), call.integer("block_size", 0), call.dtype("output_dtype", dtype)};
}

Outputs import_quantize_linear(Call& call) {
  // This concerns only the 8-bit floats.
  call.ignore("saturate");
  const Value scale = call.input(1);
  const std::optional<Value> zero_point = call.optional_input(2);
  const DType precision = call.dtype("precision", is_float(scale.dtype()) ? scale.dtype() : f32);
  return quantize(call.input(0), {cast(scale, precision), zero_point},
                  read_options(call, zero_point ? zero_point->dtype() : u8));
}

Outputs import_dequantize_linear(Call& call) {
  return dequantize(call.input(0), {call.input(1), call.optional_input(2)},
                    read_options(call, call.input(1).dtype()));
}

Outputs import_dynamic_quantize_linear(Call& call) {
  const auto [values, scaling] = quantize_dynamically(call.input(0));
  return {values, scaling.scale, scaling.zero_point.value_or(Value())};
}

ZeroPoints read_zero_points(Call& call) { return {call.optional_input(2), call.optional_input(3)}; }

Quantized read_quantized(Call& call, size_t first) {
  return {call.input(first), {call.input(first + 1), call.optional_input(first + 2)}};
}

Outputs import_conv_integer(Call& call) {
  VKC_ASSIGN(const ConvOptions options, read_conv(call, call.input(0), call.input(1)));
  return integer_conv(call.input(0), call.input(1), read_zero_points(call), options);
}

Outputs import_qlinear_conv(Call& call) {
  VKC_ASSIGN(ConvOptions options, read_conv(call, call.input(0), call.input(3)));
  options.bias = call.optional_input(8);
  return quantized_conv(read_quantized(call, 0), read_quantized(call, 3), {call.input(6), call.input(7)},
                        options);
}

Outputs import_matmul_integer(Call& call) {
  return integer_matmul(call.input(0), call.input(1), read_zero_points(call));
}

Outputs import_qlinear_matmul(Call& call) {
  return quantized_matmul(read_quantized(call, 0), read_quantized(call, 3), {call.input(6), call.input(7)});
}

constexpr std::string_view tap_limit = "Up to 65,793 weights for each output channel.";

constexpr Operator quantization_rows[] = {
    {"ConvInteger", 10, import_conv_integer, tap_limit},
    {"DequantizeLinear", 10, import_dequantize_linear},
    {"DynamicQuantizeLinear", 11, import_dynamic_quantize_linear},
    {"MatMulInteger", 10, import_matmul_integer},
    {"QLinearConv", 10, import_qlinear_conv, tap_limit},
    {"QLinearMatMul", 10, import_qlinear_matmul},
    {"QuantizeLinear", 10, import_quantize_linear},
};

}  // namespace

Operators quantization_operators() { return quantization_rows; }

}  // namespace vkc::onnx

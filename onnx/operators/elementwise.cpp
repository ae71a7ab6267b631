// Arithmetic, comparison, logic and casts.
#include "operators/table.h"

namespace vkc::onnx {
namespace {

template <Value (*function)(const Operand&, const Operand&)>
Outputs binary(Call& call) {
  return function(call.input(0), call.input(1));
}

template <Value (*function)(const Operand&, const Operand&)>
Outputs variadic(Call& call) {
  const Values inputs = call.inputs();
  Value result = inputs[0];
  for (size_t i = 1; i < inputs.size(); ++i) result = function(result, inputs[i]);
  return result;
}

Outputs import_mean(Call& call) {
  const Values inputs = call.inputs();
  Value total = widened(inputs[0]);
  for (size_t i = 1; i < inputs.size(); ++i) total = total + widened(inputs[i]);
  return cast(total / std::ssize(inputs), inputs[0].dtype());
}

Outputs import_mod(Call& call) { return call.flag("fmod") ? binary<fmod>(call) : binary<mod>(call); }

Outputs import_bit_shift(Call& call) {
  call.required<std::string>("direction");
  return call.choice("direction", {"LEFT", "RIGHT"}) == "LEFT" ? binary<left_shift>(call)
                                                               : binary<right_shift>(call);
}

Outputs import_is_inf(Call& call) {
  const Value x = call.input(0);
  const bool negative = call.flag("detect_negative", true);
  const bool positive = call.flag("detect_positive", true);
  if (negative == positive) return positive ? is_inf(x) : filled(x, x.dims(), 0, boolean);
  return is_inf(x) & (positive ? greater(x, 0) : less(x, 0));
}

Outputs import_clip(Call& call) {
  Value x = call.input(0);
  const auto bound = [&](std::string_view name, size_t index) -> std::optional<Operand> {
    if (call.opset() < 11) return call.attribute<double>(name);
    return call.optional_input(index);
  };
  if (const std::optional<Operand> low = bound("min", 1)) x = maximum(x, *low);
  if (const std::optional<Operand> high = bound("max", 2)) x = minimum(x, *high);
  return x;
}

DType target_type(Call& call) {
  const Result<DType> dtype = element_type(call.required<int64_t>("to"));
  if (!dtype) call.fail(dtype.status());
  return dtype ? *dtype : f32;
}

Value cast_input(Call& call, DType dtype) {
  // These concern only the 8-bit floats.
  call.ignore("saturate");
  call.ignore("round_mode");
  return cast(call.input(0), dtype);
}

Outputs import_dropout(Call& call) {
  const Value x = call.input(0);
  call.ignore(call.opset() < 12 ? "ratio" : "seed");
  const std::optional<Value> ratio = call.optional_input(1);
  const std::optional<Value> training = call.optional_input(2);
  if (training && call.dim_of(*training, "training mode") != 0 &&
      (!ratio || call.floats_of(*ratio, "ratio") != Floats{0})) {
    return unsupported("training mode is not supported; export the model for inference");
  }
  if (!call.wants_output(1)) return x;
  return {x, filled(x, x.dims(), 1, call.opset() < 10 ? x.dtype() : boolean)};
}

constexpr std::string_view no_old_broadcast = "Not the `broadcast` attribute of opsets before 7.";

constexpr Operator elementwise_rows[] = {
    {"Abs", 1, unary<abs>},
    {"Acos", 7, unary<acos>},
    {"Acosh", 9, unary<acosh>},
    {"Add", 1, binary<(operator+)>, no_old_broadcast},
    {"And", 1, binary<(operator&)>, no_old_broadcast},
    {"Asin", 7, unary<asin>},
    {"Asinh", 9, unary<asinh>},
    {"Atan", 7, unary<atan>},
    {"Atanh", 9, unary<atanh>},
    {"BitCast", 26, [](Call& call) -> Outputs { return bit_cast(call.input(0), target_type(call)); }},
    {"BitShift", 11, import_bit_shift},
    {"BitwiseAnd", 18, binary<(operator&)>},
    {"BitwiseNot", 18, unary<(operator~)>},
    {"BitwiseOr", 18, binary<(operator|)>},
    {"BitwiseXor", 18, binary<(operator^)>},
    {"Cast", 6, [](Call& call) -> Outputs { return cast_input(call, target_type(call)); }},
    {"CastLike", 15, [](Call& call) -> Outputs { return cast_input(call, call.input(1).dtype()); }},
    {"Ceil", 1, unary<ceil>},
    {"Clip", 1, import_clip},
    {"Cos", 7, unary<cos>},
    {"Cosh", 9, unary<cosh>},
    {"Div", 1, binary<(operator/)>, no_old_broadcast},
    {"Dropout", 7, import_dropout, "Inference only; `training_mode` must be known."},
    {"Equal", 1, binary<equal>, no_old_broadcast},
    {"Erf", 9, unary<erf>},
    {"Exp", 1, unary<exp>},
    {"Floor", 1, unary<floor>},
    {"Greater", 1, binary<greater>, no_old_broadcast},
    {"GreaterOrEqual", 12, binary<greater_equal>},
    {"Identity", 1, [](Call& call) -> Outputs { return call.input(0); }},
    {"IsInf", 10, import_is_inf},
    {"IsNaN", 9, unary<is_nan>},
    {"Less", 1, binary<less>, no_old_broadcast},
    {"LessOrEqual", 12, binary<less_equal>},
    {"Log", 1, unary<log>},
    {"Max", 1, variadic<maximum>},
    {"Mean", 1, import_mean},
    {"Min", 1, variadic<minimum>},
    {"Mod", 10, import_mod},
    {"Mul", 1, binary<(operator*)>, no_old_broadcast},
    {"Neg", 1, unary<(operator-)>},
    {"Not", 1, unary<(operator~)>},
    {"Or", 1, binary<(operator|)>, no_old_broadcast},
    {"Pow", 1, binary<pow>, no_old_broadcast},
    {"Reciprocal", 1, [](Call& call) -> Outputs { return 1 / call.input(0); }},
    {"Round", 11, unary<round>},
    {"Sign", 9, unary<sign>},
    {"Sin", 7, unary<sin>},
    {"Sinh", 9, unary<sinh>},
    {"Sqrt", 1, unary<sqrt>},
    {"Sub", 1, binary<(operator-)>, no_old_broadcast},
    {"Sum", 1, variadic<(operator+)>},
    {"Tan", 7, unary<tan>},
    {"Tanh", 1, unary<tanh>},
    {"Where", 9, [](Call& call) -> Outputs { return where(call.input(0), call.input(1), call.input(2)); }},
    {"Xor", 1, binary<(operator^)>, no_old_broadcast},
};

}  // namespace

Operators elementwise_operators() { return elementwise_rows; }

}  // namespace vkc::onnx

#include "operators/table.h"

namespace vkc::onnx {
namespace {

Value scaled(const Value& x, double factor) { return factor == 1 ? x : x * factor; }

Outputs import_gemm(Call& call) {
  const auto matrix = [&](size_t index, std::string_view transposed) {
    return transpose(call.input(index), call.flag(transposed) ? Axes{1, 0} : Axes{0, 1});
  };
  const Value a = matrix(0, "transA");
  Value product = scaled(matmul(a, matrix(1, "transB")), call.real("alpha", 1));
  const std::optional<Value> addend = call.optional_input(2);
  const double beta = call.real("beta", 1);
  // Before opset 7 this only allowed what is now always allowed.
  if (call.opset() < 7) call.ignore("broadcast");
  return addend && beta != 0 ? product + scaled(*addend, beta) : product;
}

constexpr Operator matrix_rows[] = {
    {"Det", 11, unary<det>, "Matrices of a fixed size, up to 256."},
    {"Einsum", 12,
     [](Call& call) -> Outputs { return einsum(call.required<std::string>("equation"), call.inputs()); }},
    {"Gemm", 1, import_gemm},
    {"MatMul", 1, [](Call& call) -> Outputs { return matmul(call.input(0), call.input(1)); }},
};

}  // namespace

Operators matrix_operators() { return matrix_rows; }

}  // namespace vkc::onnx

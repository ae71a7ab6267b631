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

/// Gaussian elimination with partial pivoting, a few nodes for each column.
Outputs import_det(Call& call) {
  constexpr int64_t largest = 256;
  const Value x = call.input(0);
  if (x.rank() < 2 || x.dim(-1) != x.dim(-2) || !x.dim(-1).is_static() || x.dim(-1).value() > largest ||
      !is_float(x.dtype())) {
    return unsupported("expected square float matrices of a fixed size up to {}, found {}", largest,
                       to_string(TensorType{x.dtype(), x.dims()}));
  }
  const Dims batch = dims_between(x, 0, x.rank() - 2);
  Value rest = widened(x);
  Value product = filled(x, joined({batch, {1, 1}}), 1, rest.dtype());
  for (int64_t size = x.dim(-1).value(); size > 0; --size) {
    const Value chosen = argmax(abs(slice(rest, -1, 0, 1)), -2, {.keep_axis = true});
    const Value pivot_row = take_along_axis(rest, broadcast_to(chosen, joined({batch, {1, size}})), -2);
    const Value pivot = slice(pivot_row, -1, 0, 1);
    product = product * where(equal(chosen, 0), pivot, -pivot);
    const Value is_swapped = equal(unsqueeze(arange(call.builder(), size - 1) + 1, {1}), chosen);
    const Value others = where(is_swapped, slice(rest, -2, 0, 1), slice(rest, -2, 1, size));
    const Value factors = slice(others, -1, 0, 1) / where(equal(pivot, 0), 1, pivot);
    rest = slice(others, -1, 1, size) - factors * slice(pivot_row, -1, 1, size);
  }
  return cast(reshape(product, batch), x.dtype());
}

constexpr Operator matrix_rows[] = {
    {"Det", 11, import_det, "Matrices of a fixed size, up to 256."},
    {"Einsum", 12,
     [](Call& call) -> Outputs { return einsum(call.required<std::string>("equation"), call.inputs()); }},
    {"Gemm", 1, import_gemm},
    {"MatMul", 1, [](Call& call) -> Outputs { return matmul(call.input(0), call.input(1)); }},
};

}  // namespace

Operators matrix_operators() { return matrix_rows; }

}  // namespace vkc::onnx

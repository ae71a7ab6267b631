// The ONNX operators that vkc imports. To add one, write its function and its row in the file of its family.
#pragma once

#include "call.h"

namespace vkc::onnx {

inline constexpr int64_t newest_opset = 27;

struct Operator {
  std::string_view name;
  int64_t first_opset;
  Outputs (*import)(Call&);
  std::string_view limits = {};  ///< For docs/operators.md.
  int64_t last_opset = newest_opset;
};
using Operators = std::span<const Operator>;

/// Imports an operator that is just this function.
template <Value (*function)(const Value&)>
Outputs unary(Call& call) {
  return function(call.input(0));
}

Operators activation_operators();
Operators attention_operators();
Operators control_flow_operators();
Operators convolution_operators();
Operators counted_operators();
Operators elementwise_operators();
Operators fourier_operators();
Operators generator_operators();
Operators indexing_operators();
Operators matrix_operators();
Operators normalization_operators();
Operators pooling_operators();
Operators quantization_operators();
Operators recurrent_operators();
Operators reduction_operators();
Operators resize_operators();
Operators sampling_operators();
Operators selection_operators();
Operators shape_operators();

/// The row for an operator at an opset, or an error with a way out.
Result<const Operator*> find_operator(const OperatorId& id, int64_t opset);

/// The Markdown table of docs/operators.md.
std::string operator_table();

}  // namespace vkc::onnx

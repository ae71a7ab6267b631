#include "operators/table.h"

#include "core/text.h"

namespace vkc::onnx {
namespace {

const std::map<std::string_view, const Operator*>& operators_by_name() {
  static const auto by_name = [] {
    std::map<std::string_view, const Operator*> rows;
    for (const Operators family : {
             activation_operators(),   attention_operators(),     control_flow_operators(),
             convolution_operators(),  counted_operators(),       elementwise_operators(),
             fourier_operators(),      generator_operators(),     indexing_operators(),
             matrix_operators(),       normalization_operators(), pooling_operators(),
             quantization_operators(), recurrent_operators(),     reduction_operators(),
             resize_operators(),       sampling_operators(),      selection_operators(),
             shape_operators(),
         }) {
      for (const Operator& row : family) rows.emplace(row.name, &row);
    }
    return rows;
  }();
  return by_name;
}

}  // namespace

Result<const Operator*> find_operator(const OperatorId& id, int64_t opset) {
  const auto found = operators_by_name().find(id.type);
  if (!id.domain.empty() || found == operators_by_name().end()) {
    return unsupported(
        "operator {} of domain {} is not supported; export the model with the standard operators listed in "
        "docs/operators.md, or define this one from them as a function of the model",
        in_quotes(id.type), in_quotes(id.domain.empty() ? "ai.onnx" : id.domain));
  }
  const Operator* row = found->second;
  if (opset >= row->first_opset && opset <= row->last_opset) return row;
  return unsupported(
      "expected opset {} to {} for this operator, found {}; export the model with one of those",
      row->first_opset, row->last_opset, opset);
}

std::string operator_table() {
  std::string table = "| operator | opsets | limits |\n| --- | --- | --- |\n";
  for (const auto& [name, row] : operators_by_name()) {
    table += fmt::format("| {} | {}–{} | {} |\n", name, row->first_opset, row->last_opset, row->limits);
  }
  return table;
}

}  // namespace vkc::onnx

// Operators whose results have a size that depends on the data.
#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// Without an axis, these operators work on the flattened input.
std::pair<Value, int64_t> input_and_axis(Call& call) {
  const Value x = call.input(0);
  if (const std::optional<int64_t> axis = call.attribute<int64_t>("axis")) return {x, *axis};
  return {reshape(x, {element_count(x.dims())}), 0};
}

Outputs import_compress(Call& call) {
  const auto [x, axis] = input_and_axis(call);
  return compress(x, call.input(1), axis);
}

Outputs import_unique(Call& call) {
  const auto [x, axis] = input_and_axis(call);
  const UniqueResult result = unique(x, axis, call.flag("sorted", true));
  return {result.values, result.first_positions, result.inverse, result.counts};
}

Outputs import_non_max_suppression(Call& call) {
  Value boxes = call.input(0);
  if (call.flag("center_point_box")) {
    const Values parts = split(boxes, -1, {2, 2});
    const Value reach = relu(parts[1]) / 2;
    boxes = concat({parts[0] - reach, parts[0] + reach}, -1);
  }
  const auto given = [&](size_t index) -> std::optional<Operand> {
    const std::optional<Value> value = call.optional_input(index);
    if (!value || element_count(value->dims()) == 0) return std::nullopt;
    return *value;
  };
  return non_max_suppression(boxes, call.input(1),
                             {.iou_threshold = given(3).value_or(0),
                              .score_threshold = given(4),
                              .max_per_class = given(2).value_or(0)});
}

constexpr Operator counted_rows[] = {
    {"Compress", 9, import_compress},
    {"NonMaxSuppression", 10, import_non_max_suppression},
    {"NonZero", 9, [](Call& call) -> Outputs { return nonzero(call.input(0)); }},
    {"Unique", 11, import_unique, "With `axis`, a slice has a fixed size of at most 256 elements."},
};

}  // namespace

Operators counted_operators() { return counted_rows; }

}  // namespace vkc::onnx

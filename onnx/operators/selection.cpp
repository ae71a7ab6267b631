// Operators that rank elements, or read and write them at positions known only at run time.
#include "operators/table.h"

namespace vkc::onnx {
namespace {

Outputs import_top_k(Call& call) {
  const Value x = call.input(0);
  const int64_t axis = call.integer("axis", -1);
  const Dim k =
      call.opset() < 10 ? Dim(call.required<int64_t>("k")) : call.count_of(call.input(1), "K", x.dim(axis));
  // A sorted result also serves where any order would do.
  call.ignore("sorted");
  const auto [values, indices] =
      top_k(x, k, axis, {.largest = call.flag("largest", true), .index_type = i64});
  return {values, indices};
}

Outputs import_gather_elements(Call& call) {
  return take_along_axis(call.input(0), call.input(1), call.integer("axis", 0));
}

ScatterMode read_reduction(Call& call) {
  constexpr std::array<std::string_view, 5> names = {"none", "add", "mul", "max", "min"};
  return static_cast<ScatterMode>(call.choice("reduction", names, 0));
}

Outputs import_scatter_elements(Call& call) {
  return put_along_axis(call.input(0), call.input(1), call.input(2), call.integer("axis", 0),
                        read_reduction(call));
}

Outputs import_scatter_nd(Call& call) {
  return scatter(call.input(0), call.input(1), call.input(2), read_reduction(call));
}

constexpr std::string_view skips = "An update whose index is out of range at run time is left out.";

constexpr Operator selection_rows[] = {
    {"GatherElements", 11, import_gather_elements, "An index that is out of range at run time is clamped."},
    {"Scatter", 9, import_scatter_elements, skips},
    {"ScatterElements", 11, import_scatter_elements, skips},
    {"ScatterND", 11, import_scatter_nd, skips},
    {"TopK", 1, import_top_k,
     "`K` must be known, unless it is computed from data. NaN counts as larger than every number."},
};

}  // namespace

Operators selection_operators() { return selection_rows; }

}  // namespace vkc::onnx

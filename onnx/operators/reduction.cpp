#include "operators/table.h"

namespace vkc::onnx {
namespace {

using Reduction = Value (*)(const Value&, const Axes&, bool);

template <int p>
Value p_norm(const Value& x, const Axes& axes, bool keep) {
  return norm(x, p, axes, keep);
}

Value sum_of_squares(const Value& x, const Axes& axes, bool keep) {
  const Value wide = widened(x);
  return sum(wide * wide, axes, keep);
}

Value log_sum(const Value& x, const Axes& axes, bool keep) { return log(sum(as_floats(x), axes, keep)); }

template <Reduction reduction, int64_t axes_input_since = 18>
Outputs reduce(Call& call) {
  const Value x = call.input(0);
  Axes axes = call.ints_attribute_or_input("axes", 1, axes_input_since).value_or(Axes());
  if (!call.flag("noop_with_empty_axes") && axes.empty()) axes = axis_range(0, x.rank());
  return cast(reduction(x, axes, call.flag("keepdims", true)), x.dtype());
}

template <Value (*function)(const Value&, int64_t, const ArgOptions&)>
Outputs arg_reduce(Call& call) {
  return function(call.input(0), call.integer("axis", 0),
                  {call.flag("keepdims", true), call.flag("select_last_index"), i64});
}

constexpr std::string_view known_axes = "`axes` must be known.";

template <Value (*function)(const Value&, int64_t, const CumulateOptions&)>
Outputs import_cumulation(Call& call) {
  const Ints axis = call.ints_of(call.input(1), "axis");
  if (axis.size() != 1) return invalid("expected one axis, found {}", to_list(axis));
  return function(call.input(0), axis[0], {call.flag("exclusive"), call.flag("reverse")});
}

constexpr Operator reduction_rows[] = {
    {"ArgMax", 1, arg_reduce<argmax>},
    {"ArgMin", 1, arg_reduce<argmin>},
    {"CumProd", 26, import_cumulation<cumprod>, "`axis` must be known."},
    {"CumSum", 11, import_cumulation<cumsum>, "`axis` must be known."},
    {"ReduceL1", 1, reduce<p_norm<1>>, known_axes},
    {"ReduceL2", 1, reduce<p_norm<2>>, known_axes},
    {"ReduceLogSum", 1, reduce<log_sum>, known_axes},
    {"ReduceLogSumExp", 1, reduce<log_sum_exp>, known_axes},
    {"ReduceMax", 1, reduce<amax>, known_axes},
    {"ReduceMean", 1, reduce<mean>, known_axes},
    {"ReduceMin", 1, reduce<amin>, known_axes},
    {"ReduceProd", 1, reduce<prod>, known_axes},
    {"ReduceSum", 1, reduce<sum, 13>, known_axes},
    {"ReduceSumSquare", 1, reduce<sum_of_squares>, known_axes},
};

}  // namespace

Operators reduction_operators() { return reduction_rows; }

}  // namespace vkc::onnx

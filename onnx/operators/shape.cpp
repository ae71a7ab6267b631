// Operators that read shapes, or rearrange a whole tensor.
#include "operators/table.h"

namespace vkc::onnx {
namespace {

Outputs import_shape(Call& call) {
  const Value x = call.input(0);
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = call.integer(name, fallback);
    return axis < 0 ? axis + x.rank() : axis;
  };
  return from_dims(call.builder(), dims_between(x, bound("start", 0), bound("end", x.rank())));
}

Outputs import_size(Call& call) {
  const Value x = call.input(0);
  return dim_scalar(x, element_count(x.dims()), i64);
}

Outputs import_reshape(Call& call) {
  const Value x = call.input(0);
  Dims dims = call.dims_of(call.input(1), "shape");
  if (call.flag("allowzero")) return reshape(x, dims);
  for (int64_t axis = 0; axis < std::ssize(dims); ++axis) {
    if (dims[axis] == 0) dims[axis] = x.dim(axis);
  }
  return reshape(x, dims);
}

bool has_counted_size(const Value& x) {
  const Symbols symbols = symbols_in(element_count(x.dims()));
  return std::any_of(symbols.begin(), symbols.end(), [&](const std::string& name) {
    return BuilderState::of(x)->counted->capacities.contains(name);
  });
}

Outputs import_squeeze(Call& call) {
  const Value x = call.input(0);
  if (const std::optional<Axes> axes = call.ints_attribute_or_input("axes", 1, 13)) return squeeze(x, *axes);
  if (has_counted_size(x)) {
    return unsupported(
        "without axes, the rank of the result depends on the data, as the shape is {}; export the "
        "model with the axes given, as in squeeze(1)",
        to_string(x.dims()));
  }
  if (!is_static(x.dims())) {
    return unsupported(
        "without axes, the rank of the result depends on the symbolic sizes in {}; give the axes, "
        "or fix the input sizes with --shape NAME=SIZES",
        to_string(x.dims()));
  }
  Dims dims = x.dims();
  std::erase(dims, Dim(1));
  return reshape(x, dims);
}

Outputs import_unsqueeze(Call& call) {
  const std::optional<Axes> axes = call.ints_attribute_or_input("axes", 1, 13);
  if (!axes) return invalid("the axes are missing");
  return unsqueeze(call.input(0), *axes);
}

Outputs import_transpose(Call& call) {
  const Value x = call.input(0);
  Axes reversed = axis_range(0, x.rank());
  std::reverse(reversed.begin(), reversed.end());
  return transpose(x, call.attribute<Ints>("perm").value_or(reversed));
}

Outputs import_expand(Call& call) {
  const Value x = call.input(0);
  VKC_ASSIGN(const Dims dims, broadcast_shapes(x.dims(), call.dims_of(call.input(1), "shape")));
  return broadcast_to(x, dims);
}

Outputs import_split(Call& call) {
  const Value x = call.input(0);
  const int64_t axis = call.integer("axis", 0);
  const auto count = static_cast<int64_t>(call.output_count());
  Dims sizes = call.attribute_or_input("split", 1, 13).value_or(Dims());
  const int64_t parts = sizes.empty() ? call.integer("num_outputs", count) : std::ssize(sizes);
  if (parts != count || count == 0)
    return invalid("expected an output for each of {} parts, found {}", parts, count);
  if (sizes.empty()) {
    sizes.assign(count, ceil_div(x.dim(axis), count));
    if (call.opset() >= 18) sizes.back() = x.dim(axis) - sizes[0] * (count - 1);
  }
  return split(x, axis, sizes);
}

Outputs import_depth_to_space(Call& call) {
  const bool is_dcr = call.choice("mode", {"DCR", "CRD"}) == "DCR";
  return depth_to_space(call.input(0), call.required<int64_t>("blocksize"),
                        is_dcr ? BlockOrder::pixels_first : BlockOrder::channels_first);
}

Outputs import_space_to_depth(Call& call) {
  return space_to_depth(call.input(0), call.required<int64_t>("blocksize"));
}

constexpr Operator shape_rows[] = {
    {"Concat", 4,
     [](Call& call) -> Outputs { return concat(call.inputs(), call.required<int64_t>("axis")); }},
    {"DepthToSpace", 1, import_depth_to_space},
    {"Expand", 8, import_expand, "`shape` must be known."},
    {"Flatten", 1, [](Call& call) -> Outputs { return flatten(call.input(0), call.integer("axis", 1)); }},
    {"Reshape", 5, import_reshape, "`shape` must be known."},
    {"Shape", 1, import_shape},
    {"Size", 1, import_size},
    {"SpaceToDepth", 1, import_space_to_depth},
    {"Split", 2, import_split, "`split` must be known."},
    {"Squeeze", 1, import_squeeze, "`axes` must be known; without them, the sizes must be fixed."},
    {"Tile", 6,
     [](Call& call) -> Outputs { return tile(call.input(0), call.dims_of(call.input(1), "repeats")); },
     "`repeats` must be known."},
    {"Transpose", 1, import_transpose},
    {"Unsqueeze", 1, import_unsqueeze, "`axes` must be known."},
};

}  // namespace

Operators shape_operators() { return shape_rows; }

}  // namespace vkc::onnx

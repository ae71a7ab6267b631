// Operators that make a tensor from constants, or from the positions of its elements.
#include <cmath>
#include <numbers>

#include "bounds.h"
#include "builder/control_flow.h"
#include "concat/concat.h"
#include "core/elements.h"
#include "operators/table.h"
#include "shape_arithmetic.h"

namespace vkc::onnx {
namespace {

/// For a ConstantOfShape whose shape depends on data: its elements by default, and its rank.
constexpr double default_room = 1 << 22;
constexpr int64_t most_counted_axes = 8;

template <class List>
Outputs list_constant(Call& call, DType dtype, Shape shape, const List& values) {
  VKC_ASSIGN(Tensor tensor, make_tensor(dtype, std::move(shape), values));
  return call.builder().constant(std::move(tensor));
}

Outputs import_constant(Call& call) {
  if (const auto tensor = call.attribute<Tensor>("value")) return call.builder().constant(*tensor);
  if (const auto real = call.attribute<double>("value_float")) return call.builder().scalar(*real);
  if (const auto whole = call.attribute<int64_t>("value_int"))
    return list_constant(call, i64, {}, Ints{*whole});
  if (const auto reals = call.attribute<Floats>("value_floats"))
    return list_constant(call, f32, {std::ssize(*reals)}, *reals);
  if (const auto wholes = call.attribute<Ints>("value_ints"))
    return list_constant(call, i64, {std::ssize(*wholes)}, *wholes);
  return unsupported("expected a dense tensor or numbers; strings and sparse tensors are not supported");
}

/// The elements of a shape, traced through Concat so that those that are known stay so.
Values elements_of(const Value& shape, int depth = 4) {
  Values elements;
  const auto joint = producer<op::Concat>(shape);
  const auto has_length = [](const Value& part) { return is_static(part.dims()); };
  if (joint && depth > 0 && std::all_of(joint->inputs.begin(), joint->inputs.end(), has_length)) {
    for (const Value& part : joint->inputs) {
      const Values more = elements_of(part, depth - 1);
      elements.insert(elements.end(), more.begin(), more.end());
    }
    return elements;
  }
  for (int64_t i = 0; i < shape.dim(0).value(); ++i)
    elements.push_back(reshape(slice(shape, 0, i, i + 1), {}));
  return elements;
}

/// The sizes that depend on data share the room that the fixed ones leave.
Dims counted_dims(const Value& shape) {
  const Values elements = elements_of(shape);
  double room = default_room;
  int counts = 0;
  for (const Value& element : elements) {
    const std::optional<Dims> known = known_dims(element);
    counts += known ? 0 : 1;
    if (known && is_static(*known)) room /= static_cast<double>(std::max<int64_t>(known->front().value(), 1));
  }
  const int64_t share = std::llround(std::pow(room, 1.0 / std::max(counts, 1)));
  const int64_t capacity =
      BuilderState::of(shape)->counted->limit.value_or(std::clamp<int64_t>(share, 1, default_capacity));
  Dims dims;
  for (const Value& element : elements) {
    const std::optional<Dims> known = known_dims(element);
    dims.push_back(known ? known->front() : counted_size(cast(element, i64), capacity));
  }
  return dims;
}

Outputs import_constant_of_shape(Call& call) {
  const std::optional<Tensor> given = call.attribute<Tensor>("value");
  const Value value = given ? reshape(call.builder().constant(*given), {}) : call.builder().scalar(0);
  const Value shape = call.input(0);
  const bool is_counted = shape.rank() == 1 && is_static(shape.dims()) &&
                          shape.dim(0).value() <= most_counted_axes && is_counted_size(shape);
  return broadcast_to(value, is_counted ? counted_dims(shape) : call.dims_of(shape, "shape"));
}

Outputs import_range(Call& call) {
  // float16 is always worked out in float32, which is this attribute's default.
  call.ignore("stash_type");
  const Value start = widened(reshape(call.input(0), {}));
  const Value delta = widened(reshape(call.input(2), {}));
  const Value steps = ceil((cast(call.input(1), f64) - cast(start, f64)) / cast(delta, f64));
  const int64_t capacity = BuilderState::of(call.builder()).counted->limit.value_or(default_capacity);
  const bool is_counted = is_computed_from_data(steps) || is_counted_size(call.input(0)) ||
                          is_counted_size(call.input(1)) || is_counted_size(call.input(2));
  const std::string_view role = "length of the range";
  const Dim length = is_counted ? call.count_of(relu(steps), role, capacity) : call.dim_of(relu(steps), role);
  return cast(arange(call.builder(), length, start.dtype()) * delta + start, call.input(0).dtype());
}

/// For each element of a matrix, how far it lies above the diagonal.
Value diagonal_offsets(Call& call, const Value& matrices) {
  const Value rows = arange(call.builder(), matrices.dim(-2), i64);
  return arange(call.builder(), matrices.dim(-1), i64) - unsqueeze(rows, {1});
}

Outputs import_eye_like(Call& call) {
  const Value x = call.input(0);
  return cast(equal(diagonal_offsets(call, x), call.integer("k", 0)), call.dtype("dtype", x.dtype()));
}

Outputs import_trilu(Call& call) {
  const Value x = call.input(0);
  const Value k = call.optional_input(1).value_or(call.builder().scalar(0, i64));
  const Value offsets = diagonal_offsets(call, x);
  return where(call.flag("upper", true) ? less_equal(k, offsets) : less_equal(offsets, k), x, 0);
}

Outputs import_one_hot(Call& call) {
  const Value given = cast(call.input(0), i64);
  const Dim depth = call.dim_of(cast(call.input(1), i64), "depth");
  const int64_t axis = call.axis("axis", -1, given.rank() + 1);
  const Value indices =
      call.opset() < 11 ? given : where(less(given, 0), given + dim_scalar(given, depth, i64), given);
  const Value classes = aligned_at(arange(call.builder(), depth, i64), axis, given.rank() + 1);
  const Values off_and_on = split(call.input(2), 0, {1, 1});
  return where(equal(unsqueeze(indices, {axis}), classes), off_and_on[1], off_and_on[0]);
}

/// The sum of weights[k] * cos(k * angle), over one turn.
Outputs cosine_window(Call& call, const Floats& weights) {
  const Dim size = call.dim_of(call.input(0), "size");
  const Value positions = arange(call.builder(), size, f64);
  const Dim period = max(call.flag("periodic", true) ? size : size - 1, 1);
  const Value angles = positions * (2 * std::numbers::pi) / dim_scalar(positions, period, f64);
  Value window = call.builder().scalar(weights[0], f64);
  for (int k = 1; k < std::ssize(weights); ++k) window = window + cos(angles * k) * weights[k];
  return cast(window, call.dtype("output_datatype", f32));
}

/// Triangles whose corners are evenly spaced in mels, which is to say in log(700 + hertz).
Outputs import_mel_weight_matrix(Call& call) {
  const Dim bands = call.dim_of(call.input(0), "number of mel bins");
  const Dim length = call.dim_of(call.input(1), "DFT length");
  const Value lowest = cast(call.input(3), f64) + 700;
  const Value step = log((cast(call.input(4), f64) + 700) / lowest) / dim_scalar(lowest, bands + 2, f64);
  const auto corner = [&](int offset) {
    const Value hertz = exp((arange(call.builder(), bands, f64) + offset) * step) * lowest - 700;
    return floor(hertz * dim_scalar(hertz, length + 1, f64) / cast(call.input(2), f64));
  };
  const Value bins = unsqueeze(arange(call.builder(), floor_div(length, 2) + 1, f64), {1});
  const Value peak = corner(1);
  const Value width = where(less(bins, peak), peak - corner(0), corner(2) - peak);
  return cast(relu(1 - abs(bins - peak) / maximum(width, 1)), call.dtype("output_datatype", f32));
}

Outputs import_affine_grid(Call& call) {
  const Value theta = widened(call.input(0));
  const Dims size = call.dims_of(call.input(1), "size");
  if (size.size() != 4 && size.size() != 5) return invalid("expected 4 or 5 sizes, found {}", size.size());
  const bool align_corners = call.flag("align_corners");
  const Dims grid(size.begin() + 2, size.end());
  const int64_t rank = std::ssize(grid);
  Values coordinates;
  for (int64_t axis = rank; axis-- > 0;) {
    const Value doubled = arange(call.builder(), grid[axis], theta.dtype()) * 2 + (align_corners ? 0 : 1);
    const Value span = dim_scalar(theta, align_corners ? max(grid[axis] - 1, 1) : grid[axis], theta.dtype());
    coordinates.push_back(broadcast_to(aligned_at(doubled / span - 1, axis, rank), grid));
  }
  coordinates.push_back(filled(theta, grid, 1, theta.dtype()));
  const Value points = reshape(stack(coordinates, -1), {element_count(grid), rank + 1});
  const Value moved = matmul(points, transpose(theta, {0, 2, 1}));
  return cast(reshape(moved, joined({{theta.dim(0)}, grid, {rank}})), call.input(0).dtype());
}

constexpr std::string_view known_size = "`size` must be known.";

constexpr Operator generator_rows[] = {
    {"AffineGrid", 20, import_affine_grid, known_size},
    {"BlackmanWindow", 17,
     [](Call& call) {
       return cosine_window(call, {0.42, -0.5, 0.08});
     },
     known_size},
    {"Constant", 1, import_constant, "Not sparse."},
    {"ConstantOfShape", 9, import_constant_of_shape,
     "The shape must be known, unless it is computed from data."},
    {"EyeLike", 9, import_eye_like},
    {"HammingWindow", 17,
     [](Call& call) {
       return cosine_window(call, {25.0 / 46, -21.0 / 46});
     },
     known_size},
    {"HannWindow", 17,
     [](Call& call) {
       return cosine_window(call, {0.5, -0.5});
     },
     known_size},
    {"MelWeightMatrix", 17, import_mel_weight_matrix, "`num_mel_bins` and `dft_length` must be known."},
    {"OneHot", 9, import_one_hot, "`depth` must be known."},
    {"Range", 11, import_range,
     "`start`, `limit` and `delta` must be known, unless they are computed from data."},
    {"Trilu", 14, import_trilu},
};

}  // namespace

Operators generator_operators() { return generator_rows; }

}  // namespace vkc::onnx

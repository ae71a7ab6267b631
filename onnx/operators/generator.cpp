// Operators that make a tensor from constants, or from the positions of its elements.
#include <cmath>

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
  // Each call of a function makes the tensor anew, so it counts as a fold and not as the model's own.
  BuilderState& builder = BuilderState::of(call.builder());
  VKC_TRY(builder.folding.spend(std::ssize(tensor.bytes())));
  return builder.value(builder.graph.add_constant(std::move(tensor)));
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

Outputs import_eye_like(Call& call) {
  const Value x = call.input(0);
  return eye(call.builder(), x.dim(-2), x.dim(-1), call.integer("k", 0), call.dtype("dtype", x.dtype()));
}

Outputs import_trilu(Call& call) {
  const Value k = call.optional_input(1).value_or(call.builder().scalar(0, i64));
  return (call.flag("upper", true) ? triu : tril)(call.input(0), k);
}

Outputs import_one_hot(Call& call) {
  Value indices = cast(call.input(0), i64);
  const Dim depth = call.dim_of(cast(call.input(1), i64), "depth");
  // Negative indices were out of range until opset 11.
  if (call.opset() < 11) indices = where(indices < 0, dim_scalar(indices, depth, i64), indices);
  const Values off_and_on = split(call.input(2), 0, {1, 1});
  return one_hot(indices, depth, call.integer("axis", -1), off_and_on[1], off_and_on[0]);
}

template <Value (*window)(const Builder&, const Dim&, bool, DType)>
Outputs import_window(Call& call) {
  return window(call.builder(), call.dim_of(call.input(0), "size"), call.flag("periodic", true),
                call.dtype("output_datatype", f32));
}

Outputs import_mel_weight_matrix(Call& call) {
  const Dim bands = call.dim_of(call.input(0), "number of mel bins");
  const Dim length = call.dim_of(call.input(1), "DFT length");
  return mel_weights(call.builder(), bands, length, call.input(2), call.input(3), call.input(4),
                     call.dtype("output_datatype", f32));
}

Outputs import_affine_grid(Call& call) {
  const Dims size = call.dims_of(call.input(1), "size");
  if (size.size() != 4 && size.size() != 5) return invalid("expected 4 or 5 sizes, found {}", size.size());
  return affine_grid(call.input(0), {size.begin() + 2, size.end()}, call.flag("align_corners"));
}

constexpr std::string_view known_size = "`size` must be known.";

constexpr Operator generator_rows[] = {
    {"AffineGrid", 20, import_affine_grid, known_size},
    {"BlackmanWindow", 17, import_window<blackman_window>, known_size},
    {"Constant", 1, import_constant, "Not sparse."},
    {"ConstantOfShape", 9, import_constant_of_shape,
     "The shape must be known, unless it is computed from data."},
    {"EyeLike", 9, import_eye_like},
    {"HammingWindow", 17, import_window<hamming_window>, known_size},
    {"HannWindow", 17, import_window<hann_window>, known_size},
    {"MelWeightMatrix", 17, import_mel_weight_matrix, "`num_mel_bins` and `dft_length` must be known."},
    {"OneHot", 9, import_one_hot, "`depth` must be known."},
    {"Range", 11, import_range,
     "`start`, `limit` and `delta` must be known, unless they are computed from data."},
    {"Trilu", 14, import_trilu},
};

}  // namespace

Operators generator_operators() { return generator_rows; }

}  // namespace vkc::onnx

// Fourier transforms as matrix products. A signal is [..., length, parts], with one part if it is real and
// two if it is complex.
#include <numbers>

#include "common/shape_rules.h"
#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// Up to this length, the matrix of a transform is small enough to be a constant.
constexpr int64_t longest_direct = 128;

/// [rows, columns, 2]: exp(±2πi · row · column / length), with the plus for an inverse transform.
Value roots_of_unity(const Value& signal, const Dim& length, const Dim& rows, const Dim& columns,
                     bool inverse) {
  const Builder builder = Builder::of(signal);
  const Value angles = arange(builder, length, f64) * ((inverse ? 2 : -2) * std::numbers::pi) /
                       dim_scalar(signal, length, f64);
  const Value roots = cast(stack({cos(angles), sin(angles)}, 1), signal.dtype());
  const Value turns = unsqueeze(arange(builder, rows), {1}) * arange(builder, columns);
  return take(roots, mod(turns, dim_scalar(signal, length)), 0);
}

Value complex_part(const Value& x, int64_t index) { return slice(x, -1, index, index + 1); }
Value times_i(const Value& x) { return concat({-complex_part(x, 1), complex_part(x, 0)}, -1); }
Dims leading_dims(const Value& signal) { return dims_between(signal, 0, signal.rank() - 2); }

Value transform_directly(const Value& signal, const Dim& bins, bool inverse) {
  const Dim length = signal.dim(-2);
  const Dim depth = length * signal.dim(-1);
  Value matrix = roots_of_unity(signal, length, length, bins, inverse);
  if (signal.dim(-1) == 2) matrix = stack({matrix, times_i(matrix)}, 1);
  const Value rows = reshape(signal, {element_count(leading_dims(signal)), depth});
  return reshape(matmul(rows, reshape(matrix, {depth, bins * 2})), joined({leading_dims(signal), {bins, 2}}));
}

/// A factor to split a long transform by, or 1.
int64_t splitting_factor(const Dim& length) {
  if (!length.is_static() || length.value() <= longest_direct) return 1;
  int64_t factor = longest_direct / 4;
  while (length.value() % factor != 0) --factor;
  return factor;
}

/// The first `bins` of the transform, unscaled. A long one is split as Cooley and Tukey did.
Value fourier_transform(const Value& signal, const Dim& bins, bool inverse) {
  const Dim length = signal.dim(-2);
  const int64_t factor = splitting_factor(length);
  if (factor == 1) return transform_directly(signal, bins, inverse);
  const Dim rest = floor_div(length, factor);
  const Value blocks = reshape(signal, {element_count(leading_dims(signal)), factor, rest, signal.dim(-1)});
  const Value partial = transform_directly(move_axis(blocks, 1, 2), factor, inverse);
  const Value twiddles = roots_of_unity(signal, length, rest, factor, inverse);
  const Value turned = complex_part(partial, 0) * twiddles + complex_part(partial, 1) * times_i(twiddles);
  const Value spectrum = move_axis(fourier_transform(move_axis(turned, 1, 2), rest, inverse), 1, 2);
  return slice(reshape(spectrum, joined({leading_dims(signal), {length, 2}})), -2, 0, bins);
}

/// Cut, or padded with zeros.
Value with_length(const Value& signal, const Dim& length) {
  const Dims leading(leading_dims(signal).size(), 0);
  return pad(signal, joined({leading, {0, 0}}), joined({leading, {length - signal.dim(-2), 0}}));
}

Dim one_sided_bins(const Dim& length) { return floor_div(length, 2) + 1; }

/// Each bin that has a mirror image counts twice.
Value real_inverse(const Value& spectrum, const Dim& length) {
  const Value doubled = arange(Builder::of(spectrum), one_sided_bins(length)) * 2;
  const Value is_own_mirror = equal(mod(doubled, dim_scalar(spectrum, length)), 0);
  const Value weights = unsqueeze(2 - cast(is_own_mirror, spectrum.dtype()), {1});
  const Value whole = with_length(with_length(spectrum, one_sided_bins(length)) * weights, length);
  return complex_part(fourier_transform(whole, length, true), 0);
}

Status check_signal(const Value& signal) {
  VKC_TRY(check_float({signal.dtype(), signal.dims()}));
  if (signal.rank() >= 2 && (signal.dim(-1) == 1 || signal.dim(-1) == 2)) return {};
  return invalid(
      "expected a signal whose last axis has size 1 if it is real or 2 if it is complex, found shape {}",
      to_string(signal.dims()));
}

Result<int64_t> read_signal_axis(Call& call, const Value& x) {
  const Ints given = call.opset() < 20 ? Ints{call.integer("axis", 1)}
                                       : call.ints_attribute_or_input("axis", 2, 20).value_or(Ints{-2});
  VKC_ASSIGN(const Axes axes, resolve_axes(given, x.rank()));
  if (axes.size() == 1 && axes[0] < x.rank() - 1) return axes[0];
  return invalid("expected one axis before the last of shape {}, found {}", to_string(x.dims()),
                 to_list(given));
}

Outputs import_dft(Call& call) {
  const Value x = call.input(0);
  VKC_TRY(check_signal(x));
  VKC_ASSIGN(const int64_t axis, read_signal_axis(call, x));
  const bool inverse = call.flag("inverse");
  const bool one_sided = call.flag("onesided");
  Dim length = inverse && one_sided ? (x.dim(axis) - 1) * 2 : x.dim(axis);
  if (const std::optional<Value> given = call.optional_input(1)) length = call.dim_of(*given, "dft_length");
  VKC_TRY(check_range("dft_length", {length}, 1));

  const Value signal = move_axis(widened(x), axis, -2);
  Value result = inverse && one_sided
                     ? real_inverse(signal, length)
                     : fourier_transform(with_length(signal, length),
                                         one_sided ? one_sided_bins(length) : length, inverse);
  if (inverse) result = result / dim_scalar(x, length, result.dtype());
  return cast(move_axis(result, -2, axis), x.dtype());
}

Outputs import_stft(Call& call) {
  // Exporters leave out the last axis of a real signal.
  const Value x = call.input(0).rank() == 2 ? unsqueeze(call.input(0), {2}) : call.input(0);
  VKC_TRY(check_signal(x));
  VKC_TRY(check_rank("a signal", {x.dtype(), x.dims()}, 3));
  const Dim step = call.dim_of(call.input(1), "frame_step");
  const std::optional<Value> window = call.optional_input(2);
  Dim length = window ? window->dim(0) : x.dim(1);
  if (const std::optional<Value> given = call.optional_input(3)) length = call.dim_of(*given, "frame_length");
  VKC_TRY(check_range("frame_step and frame_length", {step, length}, 1));
  if (is_positive(length - x.dim(1))) {
    return invalid("a frame of {} is longer than the signal, of shape {}", length.to_string(),
                   to_string(x.dims()));
  }

  const Value starts = arange(call.builder(), floor_div(x.dim(1) - length, step) + 1) * dim_scalar(x, step);
  Value frames = take(widened(x), unsqueeze(starts, {1}) + arange(call.builder(), length), 1);
  if (window) frames = frames * reshape(widened(*window), {length, 1});
  return cast(fourier_transform(frames, call.flag("onesided", true) ? one_sided_bins(length) : length, false),
              x.dtype());
}

constexpr Operator fourier_rows[] = {
    {"DFT", 17, import_dft,
     "`dft_length` and `axis` must be known. A length that is symbolic or has no small factor costs its "
     "square "
     "in time and memory."},
    {"STFT", 17, import_stft, "`frame_step` and `frame_length` must be known."},
};

}  // namespace

Operators fourier_operators() { return fourier_rows; }

}  // namespace vkc::onnx

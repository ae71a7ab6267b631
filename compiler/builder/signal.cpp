// Fourier transforms as matrix products, on signals of [..., length, parts].
#include <numbers>

#include "builder/arguments.h"
#include "common/shape_rules.h"

namespace vkc {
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

/// The sum of weights[k] * cos(k * angle), over one turn.
Value cosine_window(std::string_view name, const Floats& weights, Builder builder, const Dim& size,
                    bool periodic, DType dtype) {
  const NamedCall call(builder, name);
  const Dim period = max(periodic ? size : size - 1, 1);
  const Value angles = arange(builder, size, f64) * (2 * std::numbers::pi) / from_dim(builder, period, f64);
  Value window = builder.scalar(weights[0], f64);
  for (int k = 1; k < std::ssize(weights); ++k) window += cos(angles * k) * weights[k];
  return cast(window, dtype);
}

}  // namespace

Value dft(const Value& x, int64_t axis, const DftOptions& options) {
  const NamedCall call(x, "dft");
  VKC_TRY_OR_FAIL(x, check_signal(x));
  VKC_ASSIGN_OR_FAIL(x, axis, resolve_axis(axis, x.rank()));
  if (axis == x.rank() - 1)
    return fail(
        x, invalid("expected one axis before the last of shape {}, found {}", to_string(x.dims()), axis));
  const bool gives_reals = options.inverse && options.one_sided;
  const Dim length = options.length.value_or(gives_reals ? (x.dim(axis) - 1) * 2 : x.dim(axis));
  VKC_TRY_OR_FAIL(x, check_range("dft_length", {length}, 1));

  const Value signal = move_axis(widened(x), axis, -2);
  const Dim bins = options.one_sided ? one_sided_bins(length) : length;
  Value result = gives_reals ? real_inverse(signal, length)
                             : fourier_transform(with_length(signal, length), bins, options.inverse);
  if (options.inverse) result /= dim_scalar(x, length, result.dtype());
  return cast(move_axis(result, -2, axis), x.dtype());
}

Value stft(const Value& x, const Dim& frame_length, const Dim& frame_step, const StftOptions& options) {
  const NamedCall call(x, "stft");
  VKC_TRY_OR_FAIL(x, check_signal(x));
  VKC_TRY_OR_FAIL(x, check_rank("a signal", {x.dtype(), x.dims()}, 3));
  VKC_TRY_OR_FAIL(x, check_range("frame_step and frame_length", {frame_step, frame_length}, 1));
  if (is_positive(frame_length - x.dim(1))) {
    return fail(x, invalid("a frame of {} is longer than the signal, of shape {}", frame_length.to_string(),
                           to_string(x.dims())));
  }
  const Builder builder = Builder::of(x);
  const Value starts =
      arange(builder, floor_div(x.dim(1) - frame_length, frame_step) + 1) * dim_scalar(x, frame_step);
  Value frames = take(widened(x), unsqueeze(starts, {1}) + arange(builder, frame_length), 1);
  if (options.window) frames *= reshape(widened(*options.window), {frame_length, 1});
  return cast(
      fourier_transform(frames, options.one_sided ? one_sided_bins(frame_length) : frame_length, false),
      x.dtype());
}

Value hann_window(const Builder& builder, const Dim& size, bool periodic, DType dtype) {
  return cosine_window("hann_window", {0.5, -0.5}, builder, size, periodic, dtype);
}

Value hamming_window(const Builder& builder, const Dim& size, bool periodic, DType dtype) {
  return cosine_window("hamming_window", {25.0 / 46, -21.0 / 46}, builder, size, periodic, dtype);
}

Value blackman_window(const Builder& builder, const Dim& size, bool periodic, DType dtype) {
  return cosine_window("blackman_window", {0.42, -0.5, 0.08}, builder, size, periodic, dtype);
}

Value mel_weights(const Builder& builder, const Dim& bands, const Dim& dft_length, const Operand& sample_rate,
                  const Operand& low, const Operand& high, DType dtype) {
  const NamedCall call(builder, "mel_weights");
  const Value bins = unsqueeze(arange(builder, floor_div(dft_length, 2) + 1, f64), {1});
  const auto real = [&](const Operand& number) { return cast(value_of(number, bins, f64, ""), f64); };
  // Mels are evenly spaced in log(700 + hertz).
  const Value lowest = real(low) + 700;
  const Value step = log((real(high) + 700) / lowest) / from_dim(builder, bands + 2, f64);
  const auto corner = [&](int offset) {
    const Value hertz = exp((arange(builder, bands, f64) + offset) * step) * lowest - 700;
    return floor(hertz * from_dim(builder, dft_length + 1, f64) / real(sample_rate));
  };
  const Value peak = corner(1);
  const Value width = where(bins < peak, peak - corner(0), corner(2) - peak);
  return cast(relu(1 - abs(bins - peak) / maximum(width, 1)), dtype);
}

}  // namespace vkc

// Fourier transforms and their windows. The last axis of a signal has size 1 if it is real, or 2 if complex.
#pragma once

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

struct DftOptions {
  /// The signal is cut to this, or padded with zeros.
  std::optional<Dim> length;
  bool inverse = false;
  /// The spectrum has only the length / 2 + 1 bins that a real signal needs.
  bool one_sided = false;
};
Value dft(const Value& x, std::int64_t axis, const DftOptions& options = {});

struct StftOptions {
  std::optional<Value> window;
  bool one_sided = true;
};
/// [batch, time, 1 or 2] to [batch, frames, bins, 2].
Value stft(const Value& x, const Dim& frame_length, const Dim& frame_step, const StftOptions& options = {});

/// A window that is not `periodic` is symmetric.
Value hann_window(const Builder& builder, const Dim& size, bool periodic = true, DType dtype = f32);
Value hamming_window(const Builder& builder, const Dim& size, bool periodic = true, DType dtype = f32);
Value blackman_window(const Builder& builder, const Dim& size, bool periodic = true, DType dtype = f32);

/// [dft_length / 2 + 1, bands]: triangles from `low` to `high` hertz, evenly spaced in mels.
Value mel_weights(const Builder& builder, const Dim& bands, const Dim& dft_length, const Operand& sample_rate,
                  const Operand& low, const Operand& high, DType dtype = f32);

}  // namespace vkc
#pragma GCC visibility pop

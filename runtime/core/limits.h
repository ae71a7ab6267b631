// The limits that docs/limits.md states, beside max_rank and max_elements of core/shapes.h. They lie well
// above what models need, and bound the time and memory that a hostile file can take.
#pragma once

#include "core/shapes.h"

namespace vkc {

/// Of any file that is read whole: a blob, external weights, a tensor or an image.
inline constexpr int64_t max_file_bytes = std::min<int64_t>(int64_t{8} << 30, PTRDIFF_MAX);
inline constexpr int64_t max_tensor_bytes = std::min<int64_t>(int64_t{4} << 30, PTRDIFF_MAX);
/// Of external weights that cannot be used in place, as a multiple of the size of their files.
inline constexpr int64_t max_external_copies = 16;
/// Of an image file.
inline constexpr int64_t max_image_pixels = int64_t{1} << 28;

/// Of an ONNX model with its functions inlined, and of a graph with its bodies.
inline constexpr int64_t max_nodes = 1'000'000;
/// Of subgraphs and calls of functions together, and of bodies.
inline constexpr int max_nesting = 64;
inline constexpr int64_t max_loop_trips = 1'000'000;
inline constexpr int64_t max_dispatches = 250'000;
/// Of a window's strides, pads and dilated kernel, so that a kernel's positions fit 32 bits.
inline constexpr int64_t max_window_reach = int64_t{1} << 24;

/// Folding constants may make this many bytes, and so many more for each byte of the model's own.
inline constexpr int64_t max_folded_bytes = int64_t{256} << 20;
inline constexpr int64_t max_folded_bytes_per_byte = 32;

/// Of a symbolic size that is written out: its operations in all, and on the way to any one operand.
inline constexpr int64_t max_dim_operations = 1 << 16;
inline constexpr int64_t max_dim_depth = 512;

/// check_dims, and the limit on bytes.
Status check_size(const TensorType& type);
/// The refusal of a symbolic size that is_too_complex.
Status too_complex();
Status too_deeply_nested();
Status too_many_nodes();

}  // namespace vkc

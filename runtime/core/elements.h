// Reading and writing elements whatever their type.
#pragma once

#include <array>
#include <optional>

#include "core/shapes.h"

namespace vkc {

/// In the order of DType.
inline constexpr std::array<std::string_view, 12> dtype_names = {"float32", "float16", "float64", "int8",
                                                                 "int16",   "int32",   "int64",   "uint8",
                                                                 "uint16",  "uint32",  "uint64",  "bool"};
std::optional<DType> dtype_named(std::string_view name);

float half_to_float(std::uint16_t half);
/// Rounds to nearest, ties to even.
std::uint16_t to_half(double value);

std::vector<double> to_doubles(const Tensor& tensor);
/// Floats are cut toward zero and saturate; NaN is 0. uint64 keeps its bits.
Ints to_ints(const Tensor& tensor);

/// Converts as a cast does: floats are rounded to a float type and cut toward zero for an integer type,
/// integers wrap, and anything but zero is true.
Result<Tensor> make_tensor(DType dtype, Shape shape, std::span<const double> values);
Result<Tensor> make_tensor(DType dtype, Shape shape, std::span<const int64_t> values);
Result<Tensor> cast_tensor(const Tensor& tensor, DType dtype);

/// The GPU holds every element in one 32-bit word: a float, an int or a uint. Fails, naming the value,
/// when a 64-bit element does not fit.
Status to_gpu_words(const Tensor& tensor, std::span<uint32_t> words);
void from_gpu_words(std::span<const uint32_t> words, Tensor& tensor);

}  // namespace vkc

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#pragma GCC visibility push(default)
namespace vkc {

/// An element type. On the GPU the 64-bit types are held in 32 bits; callers see the declared type.
enum class DType : std::uint8_t { f32, f16, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean };
using enum DType;

/// Bytes per element in host memory. A boolean is one byte, 0 or 1.
std::size_t size_of(DType type);

/// NumPy's name for the type: "float32", "int64", "bool".
std::string_view name_of(DType type);

constexpr bool is_float(DType type) { return type == f32 || type == f16 || type == f64; }
constexpr bool is_signed_integer(DType type) { return type >= i8 && type <= i64; }
constexpr bool is_unsigned_integer(DType type) { return type >= u8 && type <= u64; }
constexpr bool is_integer(DType type) { return is_signed_integer(type) || is_unsigned_integer(type); }

template <class T>
requires std::is_arithmetic_v<T>
constexpr DType dtype_of() {
  if (std::is_same_v<T, bool>) return boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? f32 : f64;
  if (std::is_signed_v<T>) return sizeof(T) == 1 ? i8 : sizeof(T) == 2 ? i16 : sizeof(T) == 4 ? i32 : i64;
  return sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64;
}

}  // namespace vkc
#pragma GCC visibility pop

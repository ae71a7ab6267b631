// Checks what a C caller passes, and turns it into C++ values.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <map>
#include <span>
#include <string_view>

#include "failures.h"
#include "vkc/c/tensor.h"
#include "vkc/tensor.h"

namespace vkc::c {

template <class T>
T& need(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, "a pointer", "NULL");
  return *pointer;
}

inline std::string_view text(const char* given, const char* name) { return &need(given, name); }

inline std::filesystem::path path_from(const char* given) {
  const std::string_view utf8 = text(given, "path");
  return std::u8string(utf8.begin(), utf8.end());
}

template <class Number>
Number not_negative(Number number, const char* name) {
  if (!(number >= 0)) refuse(name, "0 or more", std::to_string(number));
  return number;
}

template <class Number>
Number or_default(Number given, std::type_identity_t<Number> usual) {
  return given != 0 ? given : usual;
}

template <class T>
std::span<T> list(T* items, std::int32_t count, const char* name) {
  if (count < 0) refuse(name, "0 or more entries", std::to_string(count));
  return count == 0 ? std::span<T>() : std::span(&need(items, name), count);
}

template <class T>
std::vector<T> vector_from(const T* items, std::int32_t count, const char* name) {
  const std::span<const T> given = list(items, count, name);
  return {given.begin(), given.end()};
}

inline std::span<const std::byte> bytes_from(const void* data, std::uint64_t bytes, const char* name) {
  if (bytes > PTRDIFF_MAX) refuse(name, "a size that fits in memory", std::to_string(bytes) + " bytes");
  if (bytes == 0) return {};
  return {&need(static_cast<const std::byte*>(data), name), static_cast<std::size_t>(bytes)};
}

/// The entry for a C constant, from a table in the order of the constants.
template <class Table>
const auto& pick(const Table& table, std::int32_t constant, const char* name, std::int32_t first = 0) {
  const std::int64_t index = std::int64_t{constant} - first;
  if (index < 0 || index >= std::ssize(table)) {
    refuse(name,
           std::empty(table) ? "none"
                             : std::to_string(first) + " to " + std::to_string(first + std::ssize(table) - 1),
           std::to_string(constant));
  }
  return table[index];
}

inline constexpr std::array dtypes = {f32, f16, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean};
inline DType dtype_from(vkc_dtype dtype) { return pick(dtypes, dtype, "dtype"); }
inline vkc_dtype to_c(DType dtype) { return std::ranges::find(dtypes, dtype) - dtypes.begin(); }

inline std::map<std::string, Shape> shapes_from(const vkc_named_shape* shapes, std::int32_t count) {
  std::map<std::string, Shape> named;
  for (const vkc_named_shape& entry : list(shapes, count, "shapes"))
    named[std::string(text(entry.name, "name"))] = vector_from(entry.shape, entry.rank, "shape");
  return named;
}

/// When a struct grows, specialise this to the size that it first had.
template <class Struct>
inline constexpr std::size_t first_size = sizeof(Struct);

template <class Struct>
std::size_t declared_size(const Struct* given, const char* name) {
  constexpr std::size_t most = 4096;
  const std::size_t size = need(given, name).size;
  if (size < first_size<Struct> || size > most)
    refuse(std::string(name) + ".size", "its sizeof, " + std::to_string(sizeof(Struct)),
           std::to_string(size));
  return size;
}

/// What an older caller's struct lacks is zero. A newer one's may be longer, if the rest is zero.
template <class Struct>
Struct read_struct(const Struct* given, const char* name) {
  const std::span bytes(reinterpret_cast<const char*>(given), declared_size(given, name));
  const std::size_t known = std::min(bytes.size(), sizeof(Struct));
  Struct copy = {};
  std::memcpy(&copy, given, known);
  bool sets_more = std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; });
  if constexpr (requires { copy.reserved; }) sets_more = sets_more || copy.reserved != 0;
  if (sets_more)
    throw Status(StatusCode::unsupported, std::string(name) + ": a field is set that only a later vkc has");
  return copy;
}

template <class Struct>
Struct read_options(const Struct* given) {
  return given != nullptr ? read_struct(given, "options") : Struct{};
}

/// Fills as much of the caller's struct as both sides know.
template <class Struct>
void write_struct(Struct* out, const char* name, Struct contents) {
  contents.size = declared_size(out, name);
  std::memcpy(out, &contents, std::min<std::size_t>(contents.size, sizeof(Struct)));
}

/// With a terminator, and cut between characters if it does not fit.
inline void copy_text(std::string_view utf8, std::span<char> room) {
  std::size_t length = std::min(utf8.size(), room.size() - 1);
  while (length > 0 && length < utf8.size() && (utf8[length] & 0xC0) == 0x80) --length;
  std::memmove(room.data(), utf8.data(), length);
  room[length] = '\0';
}

}  // namespace vkc::c

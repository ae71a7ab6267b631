#include "core/elements.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/errors.h"

namespace vkc {
namespace {

struct Half {
  std::uint16_t bits;
};
/// Read as a byte, since a file may hold any value where a bool must be 0 or 1.
struct Flag {
  std::uint8_t byte;
};

template <class Visit>
void with_element_type(DType dtype, Visit&& visit) {
  switch (dtype) {
    case f32: return visit(float{});
    case f16: return visit(Half{});
    case f64: return visit(double{});
    case i8: return visit(std::int8_t{});
    case i16: return visit(std::int16_t{});
    case i32: return visit(int32_t{});
    case i64: return visit(int64_t{});
    case u8: return visit(std::uint8_t{});
    case u16: return visit(std::uint16_t{});
    case u32: return visit(uint32_t{});
    case u64: return visit(std::uint64_t{});
    case boolean: return visit(Flag{});
  }
}

int64_t cut_toward_zero(double value) {
  if (std::isnan(value)) return 0;
  if (value >= 0x1p63) return INT64_MAX;
  return value <= -0x1p63 ? INT64_MIN : static_cast<int64_t>(value);
}

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(half_to_float(value.bits));
  } else if constexpr (std::is_same_v<From, Flag>) {
    return convert<To>(value.byte != 0 ? 1 : 0);
  } else if constexpr (std::is_same_v<To, Half>) {
    return {to_half(static_cast<double>(value))};
  } else if constexpr (std::is_same_v<To, Flag>) {
    return {value != 0};
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    if (std::is_same_v<To, std::uint64_t> && value >= 0x1p63 && value < 0x1p64) return static_cast<To>(value);
    return static_cast<To>(cut_toward_zero(value));
  } else {
    return static_cast<To>(value);
  }
}

template <class To>
void read_as(const Tensor& tensor, std::byte* target) {
  with_element_type(tensor.dtype(), [&]<class From>(From) {
    const auto* source = reinterpret_cast<const From*>(tensor.bytes().data());
    for (int64_t i = 0, count = tensor.size(); i < count; ++i) {
      const To value = convert<To>(source[i]);
      std::memcpy(target + i * sizeof(To), &value, sizeof(To));
    }
  });
}

template <class From>
void write_from(const std::byte* source, Tensor& tensor) {
  with_element_type(tensor.dtype(), [&]<class To>(To) {
    auto* target = reinterpret_cast<To*>(tensor.mutable_bytes().data());
    for (int64_t i = 0, count = tensor.size(); i < count; ++i) {
      From value;
      std::memcpy(&value, source + i * sizeof(From), sizeof(From));
      target[i] = convert<To>(value);
    }
  });
}

template <class T>
std::vector<T> read_all(const Tensor& tensor) {
  std::vector<T> values(tensor.size());
  read_as<T>(tensor, reinterpret_cast<std::byte*>(values.data()));
  return values;
}

template <class T>
Result<Tensor> write_all(DType dtype, Shape shape, std::span<const T> values) {
  VKC_ASSIGN(Tensor tensor, Tensor::zeros(dtype, std::move(shape)));
  if (tensor.size() != std::ssize(values)) {
    return invalid("shape {} holds {} values, not {}", to_string(tensor.shape()), tensor.size(),
                   values.size());
  }
  write_from<T>(std::as_bytes(values).data(), tensor);
  return tensor;
}

template <class Wide, class Narrow>
Status check_fit(const Tensor& tensor) {
  using Limits = std::numeric_limits<Narrow>;
  for (const Wide value : tensor.values<Wide>()) {
    if ((value < Limits::lowest() || value > Limits::max()) && !std::isinf(static_cast<double>(value))) {
      return unsupported("the {} value {} does not fit the {} that the GPU holds it in; use the CPU back end",
                         name_of(tensor.dtype()), value, name_of(dtype_of<Narrow>()));
    }
  }
  return {};
}

}  // namespace

size_t size_of(DType type) {
  size_t size = 0;
  with_element_type(type, [&](auto element) { size = sizeof(element); });
  return size;
}

std::string_view name_of(DType type) { return dtype_names[static_cast<size_t>(type)]; }

std::optional<DType> dtype_named(std::string_view name) {
  const auto* found = std::find(dtype_names.begin(), dtype_names.end(), name);
  if (found == dtype_names.end()) return std::nullopt;
  return static_cast<DType>(found - dtype_names.begin());
}

float half_to_float(std::uint16_t half) {
  const uint32_t exponent = half >> 10 & 0x1fU;
  const uint32_t fraction = half & 0x3ffU;
  const float magnitude =
      exponent == 0 ? static_cast<float>(fraction) * 0x1p-24F
                    : std::bit_cast<float>((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
  return (half & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::uint16_t to_half(double value) {
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::abs(value);
  if (std::isnan(value)) return sign | 0x7e00;
  if (magnitude >= 65520) return sign | 0x7c00;
  // Counting in units of the last place lets a carry run from the fraction into the exponent.
  const int exponent = std::max(static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52) - 1023, -14);
  // The sum's last place is the half's, so the addition does the rounding.
  const double sum =
      magnitude + std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 42 + 1023) << 52);
  const auto units = static_cast<unsigned>(std::bit_cast<std::uint64_t>(sum));
  return sign | (((exponent + 14) << 10) + units);
}

std::vector<double> to_doubles(const Tensor& tensor) { return read_all<double>(tensor); }
Ints to_ints(const Tensor& tensor) { return read_all<int64_t>(tensor); }

Result<Tensor> make_tensor(DType dtype, Shape shape, std::span<const double> values) {
  return write_all(dtype, std::move(shape), values);
}

Result<Tensor> make_tensor(DType dtype, Shape shape, std::span<const int64_t> values) {
  return write_all(dtype, std::move(shape), values);
}

Result<Tensor> cast_tensor(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  if (is_float(tensor.dtype()) || is_float(dtype))
    return make_tensor(dtype, tensor.shape(), to_doubles(tensor));
  return make_tensor(dtype, tensor.shape(), to_ints(tensor));
}

Status to_gpu_words(const Tensor& tensor, std::span<uint32_t> words) {
  VKC_TRY(check_fit<int64_t, int32_t>(tensor));
  VKC_TRY(check_fit<std::uint64_t, uint32_t>(tensor));
  VKC_TRY(check_fit<double, float>(tensor));
  std::byte* target = std::as_writable_bytes(words).data();
  if (size_of(tensor.dtype()) == sizeof(uint32_t)) {
    std::copy(tensor.bytes().begin(), tensor.bytes().end(), target);
  } else if (is_float(tensor.dtype())) {
    read_as<float>(tensor, target);
  } else {
    read_as<uint32_t>(tensor, target);
  }
  return {};
}

void from_gpu_words(std::span<const uint32_t> words, Tensor& tensor) {
  const std::byte* source = std::as_bytes(words).data();
  if (size_of(tensor.dtype()) == sizeof(uint32_t)) {
    std::copy_n(source, tensor.bytes().size(), tensor.mutable_bytes().data());
  } else if (is_float(tensor.dtype())) {
    write_from<float>(source, tensor);
  } else if (is_signed_integer(tensor.dtype())) {
    write_from<int32_t>(source, tensor);
  } else {
    write_from<uint32_t>(source, tensor);
  }
}

}  // namespace vkc

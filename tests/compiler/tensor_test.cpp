#include <cmath>

#include "checks.h"

namespace vkc {
namespace {

TEST_CASE("copies of a tensor share bytes until one is written") {
  const Tensor original = tensor_of(f32, {2}, {1, 2});
  Tensor copy = original;
  CHECK(copy.bytes().data() == original.bytes().data());
  copy.mutable_values<float>()[0] = 5;
  CHECK(to_doubles(original) == Floats{1, 2});
  CHECK(to_doubles(copy) == Floats{5, 2});
  CHECK(copy.values<int32_t>().empty());
}

TEST_CASE("borrowed bytes are never written") {
  const std::array<float, 2> values = {1, 2};
  Tensor tensor = must(Tensor::borrow(f32, {2}, std::as_bytes(std::span(values))));
  CHECK(tensor.values<float>().data() == values.data());
  tensor.mutable_values<float>()[0] = 5;
  CHECK(values[0] == 1);
  check_refused(Tensor::borrow(f32, {1}, std::as_bytes(std::span(values)).subspan(1, 4)), "not aligned");
}

TEST_CASE("a tensor refuses shapes that do not fit") {
  check_refused(Tensor::zeros(f32, {2, -1}), "negative");
  check_refused(Tensor::zeros(f32, {1 << 20, 1 << 20, 0}), "above the limit");
  check_refused(Tensor::zeros(f32, Shape(17, 1)), "rank 17");
  check_refused(Tensor::from_values<float>({3}, {1, 2}), "needs 12 bytes, but there are 8");
  check_refused(tensor_of(i8, {2}, {1, 2}).reshaped({3}), "needs 3 bytes");
}

TEST_CASE("every float16 survives a round trip, and halfway values round to even") {
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const double value = half_to_float(bits);
    const double next = bits == 0x7bff ? 65536 : half_to_float(bits + 1);
    REQUIRE(to_half(value) == bits);
    REQUIRE(to_half(-value) == (bits | 0x8000));
    REQUIRE(to_half((value + next) / 2) == bits + bits % 2);
  }
  CHECK(half_to_float(0x3c00) == 1);
  CHECK(half_to_float(1) == 0x1p-24F);
  CHECK(std::isinf(half_to_float(to_half(1e9))));
  CHECK(std::isnan(half_to_float(to_half(NAN))));
}

TEST_CASE("casts cut toward zero, wrap, and take all but zero as true") {
  const auto cast = [](DType from, const Floats& values, DType to) {
    return to_ints(must(cast_tensor(tensor_of(from, {std::ssize(values)}, values), to)));
  };
  CHECK(cast(f32, {2.9, -2.9, NAN}, i32) == Ints{2, -2, 0});
  CHECK(cast(f32, {HUGE_VAL, -HUGE_VAL}, i64) == Ints{INT64_MAX, INT64_MIN});
  CHECK(cast(i32, {300, -1}, u8) == Ints{44, 255});
  CHECK(cast(u8, {200}, i8) == Ints{-56});
  CHECK(cast(f32, {0, -0.0, 0.1, NAN}, boolean) == Ints{0, 0, 1, 1});
  CHECK(cast(i32, {256}, boolean) == Ints{1});
}

TEST_CASE("every type goes to the GPU's words and back") {
  std::mt19937 random(1);
  for (const std::string_view name : dtype_names) {
    const DType dtype = dtype_named(name).value_or(f32);
    CHECK(name_of(dtype) == name);
    const Tensor tensor = random_tensor({33}, any_of_type(dtype), random);
    std::vector<uint32_t> words(33);
    must(to_gpu_words(tensor, words));
    Tensor back = must(Tensor::zeros(dtype, {33}));
    from_gpu_words(words, back);
    CHECK(mismatch(back, tensor) == "");
  }
}

TEST_CASE("a 64-bit value that the GPU cannot hold is refused") {
  std::array<uint32_t, 1> word = {};
  check_refused(to_gpu_words(tensor_of(i64, {}, {0x1p31}), word), "2147483648 does not fit");
  check_refused(to_gpu_words(tensor_of(u64, {}, {0x1p32}), word), "does not fit");
  check_refused(to_gpu_words(tensor_of(f64, {}, {1e300}), word), "does not fit");
  CHECK(to_gpu_words(tensor_of(f64, {}, {HUGE_VAL}), word).ok());
}

TEST_CASE("the tests' comparison notices each kind of difference") {
  const auto differ = [](DType dtype, double got, double want) {
    return !mismatch(tensor_of(dtype, {1}, {got}), tensor_of(dtype, {1}, {want})).empty();
  };
  CHECK(!differ(f32, 1.001, 1));
  CHECK(differ(f32, 1.002, 1));
  CHECK(!differ(f16, 1.01, 1));
  CHECK(differ(f16, 1.02, 1));
  CHECK(differ(i32, 100001, 100000));
  CHECK(!differ(f32, NAN, NAN));
  CHECK(differ(f32, NAN, 1));
  CHECK(differ(f32, 1, NAN));
  CHECK(differ(f32, 1e38, HUGE_VAL));
  CHECK(differ(f32, -HUGE_VAL, HUGE_VAL));
  CHECK(mismatch(tensor_of(f32, {1}, {1}), tensor_of(f32, {}, {1})) ==
        "expected float32 scalar, found float32 1");
}

}  // namespace
}  // namespace vkc

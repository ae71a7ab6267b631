// Operators that are put together from others, beyond the small, plain cases that ONNX has for them.
#include <doctest/doctest.h>

#include <complex>
#include <numbers>

#include "core/elements.h"
#include "onnx/onnx_writer.h"
#include "support/compare.h"

namespace vkc {
namespace {

Tensor seeded(const Shape& shape, unsigned seed = 1) {
  std::mt19937 random(seed);
  return random_tensor(shape, {}, random);
}

Message strings_attribute(std::string_view name, const Words& values) {
  Message fields = field(1, name) + field(20, 8);
  for (const std::string& value : values) fields += field(9, value);
  return field(5, fields);
}

Tensor transform_by_definition(const Tensor& signal) {
  const Floats parts = to_doubles(signal);
  const int64_t length = signal.size() / 2;
  Floats spectrum;
  for (int64_t bin = 0; bin < length; ++bin) {
    const double step = -2 * std::numbers::pi * static_cast<double>(bin) / static_cast<double>(length);
    std::complex<double> sum;
    for (int64_t i = 0; i < length; ++i) {
      sum += std::complex(parts[2 * i], parts[2 * i + 1]) * std::polar(1.0, step * static_cast<double>(i));
    }
    spectrum.insert(spectrum.end(), {sum.real(), sum.imag()});
  }
  return tensor_of(f32, signal.shape(), spectrum);
}

TEST_CASE("a DFT equals its definition, whether its length is prime, split or symbolic") {
  for (const auto& [length, declared] :
       {std::pair<int64_t, Dim>{131, 131}, {400, 400}, {9, Dim::symbol("n")}}) {
    const std::string size = declared.to_string();
    INFO("length ", size);
    const Tensor signal = seeded({1, length, 2});
    const OnnxWriter model = OnnxWriter().input("x", {1, declared, 2}).node("DFT", {"x"}, {"y"});
    CHECK(mismatch(model.run({signal}), transform_by_definition(signal)) == "");
  }
}

TEST_CASE("a one-sided DFT and its inverse give back a signal of odd length") {
  const Message one_sided = int_attribute("onesided", 1);
  const OnnxWriter model =
      OnnxWriter()
          .input("x", {2, 7, 1})
          .constant("length", tensor_of(i64, {}, {7}))
          .node("DFT", {"x"}, {"half"}, one_sided)
          .node("DFT", {"half", "length"}, {"y"}, one_sided + int_attribute("inverse", 1));
  CHECK(mismatch(model.run({seeded({2, 7, 1})}), seeded({2, 7, 1})) == "");
}

TEST_CASE("Det pivots past zeros, and gives 0 for a singular matrix") {
  const OnnxWriter model = OnnxWriter().input("x", {Dim::symbol("n"), 3, 3}).node("Det", {"x"}, {"y"});
  const Tensor matrices = tensor_of(f32, {2, 3, 3}, {0, 0, 2, 0, 3, 1, 5, 1, 1, 0, 1, 2, 0, 3, 4, 0, 5, 7});
  CHECK(mismatch(model.run({matrices}), tensor_of(f32, {2}, {-30, 0})) == "");
}

TEST_CASE("DeformConv without offsets is Conv") {
  const Message window = ints_attribute("strides", {2, 1}) + ints_attribute("dilations", {1, 2}) +
                         ints_attribute("pads", {1, 0, 1, 2}) + int_attribute("group", 2);
  const OnnxWriter start = OnnxWriter(19).input("x", {1, 4, 7, 8}).constant("w", seeded({6, 2, 3, 2}));
  const OnnxWriter deformed =
      OnnxWriter(start)
          .constant("offsets", must(Tensor::zeros(f32, {1, 24, 4, 8})))
          .node("DeformConv", {"x", "w", "offsets"}, {"y"}, window + int_attribute("offset_group", 2));
  const Tensors x = {seeded({1, 4, 7, 8}, 2)};
  CHECK(mismatch(deformed.run(x), OnnxWriter(start).node("Conv", {"x", "w"}, {"y"}, window).run(x)) == "");
}

TEST_CASE("ScatterND leaves out an update with any coordinate out of range, and refuses a constant one") {
  const auto scattering = [](OnnxWriter model) {
    return model.constant("x", counting({2, 2}))
        .constant("u", tensor_of(f32, {3}, {7, 8, 9}))
        .node("ScatterND", {"x", "at", "u"}, {"y"});
  };
  const Tensor at = tensor_of(i64, {3, 2}, {0, 2, -1, -1, 1, -3});
  CHECK(to_ints(scattering(OnnxWriter().input("at", {3, 2}, i64)).run({at})) == Ints{0, 1, 2, 8});
  CHECK(scattering(OnnxWriter().constant("at", at)).refusal().c_str() ==
        doctest::Contains("index 2 is out of range"));
}

// With weights of 1, each direction sums its inputs, as far as its activation lets it.
TEST_CASE("each direction of an RNN has its own activation, and stops at the sequence's length") {
  const Message attributes =
      string_attribute("direction", "bidirectional") + strings_attribute("activations", {"Relu", "Affine"});
  const OnnxWriter model = OnnxWriter()
                               .input("x", {Dim::symbol("steps"), 1, 1})
                               .constant("ones", tensor_of(f32, {2, 1, 1}, {1, 1}))
                               .constant("lengths", tensor_of(i32, {1}, {3}))
                               .node("RNN", {"x", "ones", "ones", "", "lengths"}, {"y"}, attributes);
  CHECK(to_ints(model.run({tensor_of(f32, {4, 1, 1}, {1, -5, 2, 9})})) == Ints{1, -2, 0, -3, 2, 2, 0, 0});
}

}  // namespace
}  // namespace vkc

// Which sizes of an ONNX model are counted, and which need an input frozen.
#include "dynamic/checks.h"
#include "onnx/onnx_writer.h"
#include "support/compare.h"

namespace vkc {
namespace {

using doctest::Contains;

/// Has a small input "x", and "k", the position of its largest element.
OnnxWriter with_position() {
  return OnnxWriter().input("x", {4}).ints("zero", {0}).ints("one", {1}).node("ArgMax", {"x"}, {"k"});
}

void check_gives(const OnnxWriter& model, const Tensor& expected) {
  CHECK(mismatch(model.run({vector_of(f32, {3, 1, 9, 2})}), expected) == "");
}

TEST_CASE("bounds computed from a small input are counted") {
  check_gives(with_position().node("Slice", {"x", "zero", "k"}, {"y"}), vector_of(f32, {3, 1}));
  check_gives(with_position().node("TopK", {"x", "k"}, {"y", "i"}), vector_of(f32, {9, 3}));
  check_gives(with_position().node("Range", {"zero", "k", "one"}, {"y"}), vector_of(i64, {0, 1}));
}

TEST_CASE("a bound that is an input as it is must be frozen") {
  const auto given = [] { return with_position().input("n", {1}, i64); };
  for (const OnnxWriter& model :
       {given().node("Slice", {"x", "zero", "n"}, {"y"}), given().node("TopK", {"x", "n"}, {"y", "i"}),
        given().node("Range", {"zero", "n", "one"}, {"y"}), given().node("ConstantOfShape", {"n"}, {"y"})})
    CHECK(model.refusal().c_str() == Contains("--constant n=FILE"));
}

TEST_CASE("ConstantOfShape counts only the sizes that depend on data") {
  const OnnxWriter model = with_position()
                               .node("Concat", {"k", "one", "k"}, {"shape"}, int_attribute("axis", 0))
                               .node("ConstantOfShape", {"shape"}, {"y"});
  CHECK(must(model.import()).outputs()[0].type.dims[1] == 1);
  check_gives(model, tensor_of(f32, {2, 1, 2}, {0, 0, 0, 0}));
}

TEST_CASE("Squeeze of a counted size asks for axes, not for input sizes") {
  const std::string refusal =
      with_position().node("NonZero", {"x"}, {"found"}).node("Squeeze", {"found"}, {"y"}).refusal();
  CHECK(refusal.c_str() == Contains("with the axes given"));
  CHECK(refusal.find("--shape") == std::string::npos);
}

}  // namespace
}  // namespace vkc

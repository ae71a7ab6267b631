// Runs every case on Vulkan against the CPU reference. To run some: --subcase='*groups=4*'.
#include <doctest/doctest.h>

#include "cases.h"
#include "support/vulkan_check.h"

namespace vkc {
namespace {

using S = ScalarOp;

Shape along_axis_1(const Value& x) {
  Shape shape(x.rank(), 1);
  shape[1] = x.dim(1).value();
  return shape;
}

struct Epilogue {
  const char* name;
  Value (*apply)(Example&, const Value&);
};

constexpr auto epilogues = std::to_array<Epilogue>({
    {"relu6",
     [](Example& e, const Value& x) {
       return e.map(S::min, {e.relu(x), e.number(0.6, x)});
     }},
    {"scale and bias",
     [](Example& e, const Value& x) {
       return e.map(S::sub, {e.constant(along_axis_1(x)), e.map(S::mul, {x, e.constant(along_axis_1(x))})});
     }},
    {"prelu",
     [](Example& e, const Value& x) {
       return e.map(S::prelu, {x, e.constant(along_axis_1(x))});
     }},
    {"residual and relu",
     [](Example& e, const Value& x) {
       return e.relu(e.map(S::add, {e.input(to_shape(x.dims())), x}));
     }},
    {"swish",
     [](Example& e, const Value& x) {
       return e.map(S::mul, {x, e.map(S::sigmoid, {x})});
     }},
    {"a gate fed at run time",
     [](Example& e, const Value& x) {
       return e.map(S::mul, {x, e.input(along_axis_1(x))});
     }},
    {"a relu between two outputs",
     [](Example& e, const Value& x) {
       e.output(x);
       return e.relu(x);
     }},
    {"a threshold",
     [](Example& e, const Value& x) {
       return e.map(S::less, {e.number(0.25, x), x});
     }},
});

void check_group(void (*add_cases)(Cases&)) {
  Cases cases;
  add_cases(cases);
  for (const Case& one : cases.list()) {
    SUBCASE(one.name.c_str()) {
      Example example;
      example.output(one.build(example));
      check_on_vulkan(example.graph(), example.inputs(), run_on_cpu(example.graph(), example.inputs()));
    }
  }
}

TEST_CASE("ArgReduce matches the CPU reference") { check_group(add_arg_reduce_cases); }
TEST_CASE("Conv matches the CPU reference") { check_group(add_conv_cases); }
TEST_CASE("ConvTranspose matches the CPU reference") { check_group(add_conv_transpose_cases); }
TEST_CASE("Cumulate matches the CPU reference") { check_group(add_cumulate_cases); }
TEST_CASE("GatherElements and Scatter match the CPU reference") { check_group(add_indexing_cases); }
TEST_CASE("GridSample matches the CPU reference") { check_group(add_grid_sample_cases); }
TEST_CASE("Map matches the CPU reference") { check_group(add_map_cases); }
TEST_CASE("MatMul matches the CPU reference") { check_group(add_matmul_cases); }
TEST_CASE("PaintImage matches the CPU reference") { check_group(add_paint_image_cases); }
TEST_CASE("Pool matches the CPU reference") { check_group(add_pool_cases); }
TEST_CASE("Recurrent matches the CPU reference") { check_group(add_recurrent_cases); }
TEST_CASE("Reduce matches the CPU reference") { check_group(add_reduce_cases); }
TEST_CASE("Resize matches the CPU reference") { check_group(add_resize_cases); }
TEST_CASE("RoiAlign matches the CPU reference") { check_group(add_roi_align_cases); }
TEST_CASE("SampleImage and PlaceImage match the CPU reference") { check_group(add_sample_image_cases); }
TEST_CASE("Softmax matches the CPU reference") { check_group(add_softmax_cases); }
TEST_CASE("TopK matches the CPU reference") { check_group(add_top_k_cases); }
TEST_CASE("data movement matches the CPU reference") { check_group(add_movement_cases); }
TEST_CASE("layouts between convolutions match the CPU reference") { check_group(add_layout_cases); }

}  // namespace

std::string case_name(const Primitive& op, const Shape& shape, DType dtype) {
  return fmt::format("{} {} on {} {}", op.name(), to_string(op.attributes()), name_of(dtype),
                     to_string(shape));
}

void Cases::add(std::string name, std::function<Value(Example&)> build) {
  // doctest runs only the first of two subcases with one name.
  list_.push_back({fmt::format("#{} {}", list_.size(), std::move(name)), std::move(build)});
}

void Cases::add(const Primitive& op, const Shape& shape, const Fill& fill) {
  add(case_name(op, shape, fill.dtype), [=](Example& e) { return e.node(op, {e.input(shape, fill)}); });
}

void Cases::add_with_specials(const Primitive& op, const Shape& shape) {
  add(case_name(op, shape) + " with NaN and infinities",
      [=](Example& e) { return e.node(op, {e.input_with_specials(shape)}); });
}

void Cases::add_with_epilogues(const std::string& name, const std::function<Value(Example&)>& build) {
  for (const Epilogue& epilogue : epilogues) {
    add(name + " then " + epilogue.name, [=](Example& e) { return epilogue.apply(e, build(e)); });
  }
}

}  // namespace vkc

// The shape rules' refusals, and the corners of the CPU references that ONNX's own cases leave open.
#include <cmath>

#include "arg_reduce/arg_reduce.h"
#include "broadcast/broadcast.h"
#include "checks.h"
#include "concat/concat.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "cumulate/cumulate.h"
#include "dim_value/dim_value.h"
#include "gather/gather.h"
#include "gather_elements/gather_elements.h"
#include "grid_sample/grid_sample.h"
#include "iota/iota.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "pad/pad.h"
#include "pool/pool.h"
#include "recurrent/recurrent.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "roi_align/roi_align.h"
#include "scatter/scatter.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "top_k/top_k.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

using S = ScalarOp;
using Resize = op::Resize;

TensorType floats(Dims dims) { return {f32, std::move(dims)}; }

TEST_CASE("shape rules say what they expected and what they found") {
  const auto refuses = [](const Primitive& op, const Types& inputs, const char* words) {
    check_refused(op.infer(inputs), words);
    if (!inputs.empty() && op.as<op::DimValue>() == nullptr) check_refused(op.infer({}), "input");
  };
  const TensorType matrix = floats({2, 3});
  const TensorType image = floats({1, 4, 5, 5});
  const Types conv = {image, floats({6, 4, 3, 3}), floats({6})};
  refuses(op::Map{S::add}, {matrix, floats({2, 4})}, "2x3 and 2x4 do not broadcast");
  refuses(op::Map{S::add}, {matrix, floats({3})}, "one rank, found 2x3 and 3");
  refuses(op::Map{S::add}, {matrix, {i32, {2, 3}}}, "float32 2x3 and int32 2x3");
  refuses(op::Map{S::exp}, {{i32, {2}}}, "exp takes floats");
  refuses(op::Map{S::neg}, {{boolean, {2}}}, "neg takes numbers");
  refuses(op::Map{S::bit_not}, {matrix}, "integers or booleans");
  refuses(op::Map{S::select}, {matrix, matrix, matrix}, "bool condition");
  refuses(op::Map{S::bit_cast, i8}, {matrix}, "float32 and int8");
  refuses(op::Conv{{}, 2}, conv, "take 8 channels, but data 1x4x5x5 has 4");
  refuses(op::Conv{{}, 0}, conv, "groups: expected values from 1");
  refuses(op::Conv{{}, 4}, {image, floats({6, 1, 1, 1}), floats({6})}, "do not divide into 4 groups");
  refuses(op::Conv{}, {image, conv[1], floats({5})}, "the bias has shape 5");
  refuses(op::Conv{}, {matrix, conv[1], conv[2]}, "data of rank 4");
  refuses(op::Conv{{.strides = {1}}}, conv, "a height and a width");
  refuses(op::Conv{{.strides = {0, 1}}}, conv, "strides");
  refuses(op::Conv{{.dilations = {INT64_MAX, 1}}}, conv, "dilations");
  refuses(op::Conv{{.dilations = {3, 1}}}, conv, "does not fit in data 1x4x5x5");
  refuses(op::Conv{{.pads_end = {-1, 0}}}, conv, "pads");
  refuses(op::ConvTranspose{{.pads_end = {9, 0}}}, {image, floats({4, 6, 3, 3}), conv[2]}, "crop more");
  refuses(op::Pool{.kernel = {0, 1}}, {image}, "kernel");
  refuses(op::Pool{}, {{u8, image.dims}}, "expected floats");
  refuses(op::MatMul{}, {matrix, matrix}, "found 2x3 and 2x3");
  refuses(op::MatMul{}, {floats({3}), floats({3})}, "[..., M, K]");
  refuses(op::MatMul{}, {floats({2, 1, 1}), floats({3, 1, 1})}, "do not broadcast");
  refuses(op::ArgReduce{.axis = 2}, {matrix}, "axis 2 is out of range for shape 2x3");
  refuses(op::ArgReduce{}, {floats({0, 3})}, "is empty");
  refuses(op::ArgReduce{.index_type = u8}, {matrix}, "found uint8");
  refuses(op::Reduce{.axes = {1, 1}}, {matrix}, "ascending");
  refuses(op::Reduce{.axes = {0}}, {{boolean, {2}}}, "booleans have no sum");
  refuses(op::Softmax{-1}, {matrix}, "axis -1");
  refuses(op::Broadcast{{2, 6}}, {matrix}, "2x3 does not broadcast to 2x6");
  refuses(op::Concat{0}, {matrix, floats({2, 4})}, "2x3 and 2x4 cannot be joined");
  refuses(op::Gather{0}, {matrix, matrix}, "integer indices");
  refuses(op::Gather{0}, {floats({0}), {i32, {1}}}, "nothing to pick");
  refuses(op::Reshape{{7}}, {matrix}, "2x3 (6 elements) cannot become 7");
  refuses(op::Reshape{{-2, -3}}, {matrix}, "negative");
  refuses(op::Transpose{{1, 1}}, {matrix}, "each axis of shape 2x3 once");
  refuses(op::Slice{{0, 1}, {1, 2}, {2, 2}}, {matrix}, "position 3 on axis 1");
  refuses(op::Slice{{0, 0}, {-1, 1}, {2, 2}}, {matrix}, "position -1 on axis 0");
  refuses(op::Slice{{0, 0}, {1, 0}, {1, 1}}, {matrix}, "step on axis 1 is 0");
  refuses(op::Slice{{0, 0}, {1, INT64_MAX}, {1, 1}}, {matrix}, "steps");
  refuses(op::Slice{{0}, {1}, {1}}, {matrix}, "expected 2 entries");
  refuses(op::Pad{{0, -1}, {0, 0}}, {matrix, floats({})}, "pads");
  refuses(op::Pad{{1}, {0}, op::Pad::Mode::wrap}, {floats({0}), floats({})}, "only a constant");
  refuses(Resize{{4}}, {{i32, {2}}}, "expected floats");
  refuses(Resize{{4}}, {floats({0})}, "is empty");
  refuses(Resize{{4}, {NAN}}, {floats({2})}, "scales");
  refuses(Resize{.sizes = {4}, .scales = {1e-9}, .antialias = true}, {floats({2})},
          "does not take shape 2 to 4");
  refuses(Resize{.sizes = {4}, .coordinates = Resize::Coordinates::tf_crop_and_resize}, {floats({2})}, "roi");
  refuses(op::Iota{3, boolean}, {}, "found bool");
  refuses(op::DimValue{}, {matrix}, "expected 0 inputs");
}

TEST_CASE("primitives that index by data refuse shapes that would take them out of bounds") {
  const TensorType matrix = floats({2, 3});
  const TensorType image = floats({1, 4, 5, 5});
  const TensorType pair = {i64, {2}};
  check_refused(op::TopK{4, 1}.infer(Types{matrix}), "k is 4, but axis 1 of shape 2x3 has fewer");
  check_refused(op::Cumulate{.axis = 2}.infer(Types{matrix}), "axis 2 is out of range");
  check_refused(op::GatherElements{0}.infer(Types{matrix, {i32, {5, 4}}}), "indices of shape 5x3, found 5x4");
  check_refused(op::Scatter{}.infer(Types{matrix, pair, floats({1, 3})}), "updates of shape 2x3, found 1x3");
  check_refused(op::GridSample{}.infer(Types{image, floats({2, 6, 6, 3})}), "a grid of shape 1x6x6x2");
  check_refused(op::GridSample{}.infer(Types{floats({1, 1, 0}), floats({1, 2, 1})}), "no pixels");
  check_refused(op::RoiAlign{}.infer(Types{image, floats({3, 4}), pair}),
                "image numbers of shape 3, found 2");
  check_refused(op::Recurrent{op::Recurrent::Cell::plain}.infer(
                    Types{floats({5, 2, 1, 3}), floats({1, 3, 3}), pair, floats({1, 2, 3})}),
                "weights of shape 1x3x4, found 1x3x3");
}

TEST_CASE("symbolic sizes broadcast to a number if there is one, and else to the larger") {
  const Dim a = Dim::symbol("a");
  const Dim b = Dim::symbol("b");
  const Types sum = must(op::Map{S::add}.infer(Types{floats({a, a, a, 5, a}), floats({1, a, 5, b, b})}));
  CHECK(sum[0].dims == Dims{a, a, 5, 5, max(a, b)});
}

TEST_CASE("symbolic sizes stay short however often the levels of a pyramid are added to each other") {
  const auto sum = [](const Dim& a, const Dim& b) {
    return must(op::Map{S::add}.infer(Types{floats({a}), floats({b})}))[0].dims[0];
  };
  Dims levels = {Dim::symbol("h")};
  while (levels.size() < 4) levels.push_back(ceil_div(levels.back(), 2));
  for (int round = 0; round < 8; ++round) {
    const Dims before = levels;
    for (int to = 0; to < 4; ++to) {
      for (int from = 0; from < 4; ++from) {
        const int64_t factor = 1 << std::abs(to - from);
        levels[to] = sum(levels[to], from > to ? before[from] * factor : ceil_div(before[from], factor));
      }
    }
    REQUIRE(to_string(levels).size() < 2000);
  }
  CHECK(substitute(levels, {{"h", 64}}) == Dims{64, 32, 16, 8});
}

TEST_CASE("a pool in ceil mode drops a last window that starts beyond the data") {
  const op::Pool pool = {.kernel = {2, 2}, .window = {{2, 2}, {1, 1}, {1, 0}, {1, 0}}, .ceil_mode = true};
  const Dim n = Dim::symbol("n");
  CHECK(must(pool.infer(Types{floats({1, 1, 5, 5})}))[0].dims == Dims{1, 1, 3, 3});
  CHECK(substitute(must(pool.infer(Types{floats({1, 1, n, n})}))[0].dims, {{"n", 5}}) == Dims{1, 1, 3, 3});
}

void check_gives(const Primitive& op, const Tensors& inputs, const Floats& want) {
  INFO(std::string(op.name()), " ", to_string(op.attributes()));
  const Tensor got = must(evaluate(op, inputs))[0];
  REQUIRE(got.size() == std::ssize(want));
  CHECK(mismatch(got, tensor_of(got.dtype(), got.shape(), want)) == "");
}

Tensor row(DType dtype, const Floats& values) { return tensor_of(dtype, {std::ssize(values)}, values); }

TEST_CASE("scalar operations keep to their definitions at the edges") {
  const Tensors signs = {row(i32, {7, -7, 7, -7, 7}), row(i32, {2, 2, -2, -2, 0})};
  check_gives(op::Map{S::div}, signs, {3, -3, -3, 3, 0});
  check_gives(op::Map{S::mod}, signs, {1, 1, -1, -1, 0});
  check_gives(op::Map{S::fmod}, signs, {1, -1, 1, -1, 0});
  check_gives(op::Map{S::div}, {row(i64, {-0x1p63}), row(i64, {-1})}, {-0x1p63});
  check_gives(op::Map{S::mod}, {row(f32, {-7.5, 7.5}), row(f32, {2, -2})}, {0.5, -0.5});
  check_gives(op::Map{S::pow}, {row(i32, {2, 1, -1, -1, -3}), row(i32, {-1, -5, -3, -2, 3})},
              {0, 1, -1, 1, -27});
  check_gives(op::Map{S::add}, {row(i8, {127}), row(i8, {1})}, {-128});
  check_gives(op::Map{S::less}, {row(u64, {0x1p63}), row(u64, {1})}, {0});
  check_gives(op::Map{S::shift_left}, {row(u8, {3, 3, 3}), row(u8, {7, 8, 200})}, {128, 0, 0});
  check_gives(op::Map{S::shift_right}, {row(i8, {-8, -8, 8}), row(i8, {1, 100, 100})}, {-4, -1, 0});
  check_gives(op::Map{S::bit_not}, {row(boolean, {0, 1})}, {1, 0});
  check_gives(op::Map{S::max}, {row(f32, {NAN, 1}), row(f32, {1, NAN})}, {NAN, NAN});
  check_gives(op::Map{S::round}, {row(f32, {0.5, 1.5, -2.5})}, {0, 2, -2});
  check_gives(op::Map{S::softplus}, {row(f32, {1000, -1000})}, {1000, 0});
}

TEST_CASE("reductions handle NaN, ties and nothing") {
  using Kind = op::Reduce::Kind;
  const Tensor ties = row(f32, {1, 3, 0, 3, 0});
  const Tensor nans = row(f32, {HUGE_VAL, NAN, -HUGE_VAL, NAN, 0});
  check_gives(op::ArgReduce{}, {ties}, {1});
  check_gives(op::ArgReduce{.last_of_ties = true}, {ties}, {3});
  check_gives(op::ArgReduce{op::ArgReduce::Kind::min}, {nans}, {1});
  check_gives(op::ArgReduce{.last_of_ties = true}, {nans}, {3});
  check_gives(op::Reduce{Kind::min, {0}}, {nans}, {NAN});
  check_gives(op::Reduce{Kind::mean, {0}}, {row(i32, {-3, -4})}, {-3});
  check_gives(op::Reduce{Kind::max, {0}}, {row(f32, {})}, {-HUGE_VAL});
  check_gives(op::Reduce{Kind::max, {0}}, {row(i8, {})}, {-128});
  check_gives(op::Reduce{Kind::min, {0}}, {row(u16, {})}, {65535});
  check_gives(op::Reduce{Kind::min, {0}}, {row(boolean, {})}, {1});
}

TEST_CASE("data movement reaches past the ends as defined") {
  const Tensors data = {row(i32, {1, 2, 3}), tensor_of(i32, {}, {9})};
  check_gives(op::Pad{{5}, {1}, op::Pad::Mode::reflect}, data, {2, 1, 2, 3, 2, 1, 2, 3, 2});
  check_gives(op::Pad{{4}, {1}, op::Pad::Mode::wrap}, data, {3, 1, 2, 3, 1, 2, 3, 1});
  check_gives(op::Pad{{1}, {1}}, {row(i32, {}), data[1]}, {9, 9});
  check_gives(op::Gather{}, {data[0], row(i64, {-1, -9, 9})}, {3, 1, 3});
}

TEST_CASE("windows slide as defined") {
  const auto line = [](const Floats& values) {
    return tensor_of(f32, {1, 1, 1, std::ssize(values)}, values);
  };
  const Tensors operands = {line({1, 2, 3}), line({1, 10}), row(f32, {100})};
  check_gives(op::Conv{{{1, 1}, {1, 2}, {0, 1}, {0, 0}}}, operands, {120, 131});
  check_gives(op::ConvTranspose{{{1, 2}, {1, 1}, {0, 1}, {0, -1}}}, operands, {110, 102, 120, 103, 130, 100});
  op::Pool pool = {op::Pool::Kind::average, {1, 3}, {{1, 3}, {1, 1}, {0, 1}, {0, 1}}, true, true};
  check_gives(pool, {line({3, 6, 8})}, {3, 4});
  pool.count_pads = false;
  check_gives(pool, {line({3, 6, 8})}, {4.5, 8});
  check_gives(op::Pool{.window = {.pads_end = {0, 1}}}, {line({1})}, {1, -HUGE_VAL});
}

TEST_CASE("resizing reads no pixel of weight 0, and leaves other axes alone") {
  check_gives(Resize{.sizes = {5}, .coordinates = Resize::Coordinates::align_corners},
              {row(f32, {0, 2, NAN})}, {0, 1, 2, NAN, NAN});
  check_gives(Resize{{2, 2},
                     {},
                     Resize::Mode::nearest,
                     Resize::Coordinates::tf_half_pixel_for_nn,
                     Resize::Rounding::ceil},
              {tensor_of(u8, {2, 1}, {1, 2})}, {1, 1, 2, 2});
  check_gives(
      Resize{{4}, {0.6F}, Resize::Mode::nearest, Resize::Coordinates::asymmetric, Resize::Rounding::floor},
      {row(i32, {0, 1, 2, 3, 4, 5, 6})}, {0, 1, 3, 5});
}

}  // namespace
}  // namespace vkc

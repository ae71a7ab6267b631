// What follows a size that depends on data.
#include <cmath>

#include "dynamic/checks.h"
#include "grid_sample/grid_sample.h"
#include "resize/resize.h"
#include "roi_align/roi_align.h"

namespace vkc {
namespace {

using doctest::Contains;

/// The first `count` positions along an axis, where the count is an input. Those after it hold real data,
/// which shows in any result that fails to leave it out.
Value counted(Example& example, const Value& x, int64_t axis) {
  return first_along(x, axis, counted_size(example.input(scalar_of(i32, 0)), x.dim(axis)));
}

Tensors with_counts(const Example& example, const Floats& counts) {
  Tensors inputs = example.inputs();
  for (size_t i = 0; i < counts.size(); ++i)
    inputs[inputs.size() - counts.size() + i] = scalar_of(i32, counts[i]);
  return inputs;
}

Value ints_near(const Value& near, const Floats& values) {
  return Builder::of(near).constant(vector_of(i64, values));
}

struct Follower {
  const char* name;
  /// Of x [n, 3] and y [2, m].
  Values (*build)(const Value& x, const Value& y);
  bool takes_empty = true;
};

const Follower followers[] = {
    {"elementwise",
     [](const Value& x, const Value& y) -> Values {
       return {exp(x) * 2, unsqueeze(x, {0, 1}) + unsqueeze(y, {2, 3})};
     }},
    {"sizes as values",
     [](const Value& x, const Value& y) -> Values {
       return {from_dims(Builder::of(x), {floor_div(x.dim(0) - 3, 2), x.dim(0) * y.dim(1)}),
               arange(Builder::of(x), min(x.dim(0), 2) + y.dim(1))};
     }},
    {"reductions",
     [](const Value& x, const Value& y) -> Values {
       return {sum(x, {0}),
               mean(x, {0, 1}),
               prod(y, {1}),
               amax(y, {1}),
               amin(cast(x * 9, i8), {0}),
               mean(cast(y * 9, i32), {1})};
     }},
    {"softmax and running sums",
     [](const Value& x, const Value& y) -> Values {
       return {softmax(x, 0), cumsum(y, 1, {.reverse = true}), cumprod(x, 0, {.reverse = true})};
     }},
    {"matrix products",
     [](const Value& x, const Value& y) -> Values {
       return {matmul(transpose(x, {1, 0}), x), matmul(transpose(y, {1, 0}), y)};
     }},
    {"reshapes",
     [](const Value& x, const Value& y) -> Values {
       return {reshape(x, {-1}), reshape(x, {3, x.dim(0)}), reshape(y, {y.dim(1), 2}),
               reshape(unsqueeze(x, {0, 1}) * unsqueeze(y, {2, 3}), {-1})};
     }},
    {"slices",
     [](const Value& x, const Value& y) -> Values {
       return {slice(x, 0, 1, 4), slice(x, 0, -2, max_elements), flip(y, 1), slice(y, 1, 0, -1, 2)};
     }},
    {"joins",
     [](const Value& x, const Value& y) -> Values {
       return {concat({x, x * 2, x * 3}, 0), concat({x, x}, 1),
               concat({transpose(slice(x, 1, 0, 2), {1, 0}), y}, 1)};
     }},
    {"pads",
     [](const Value& x, const Value& y) -> Values {
       return {pad(x, {2, 1}, {1, 0}, 7), pad(y, {0, x.dim(0)}, {0, 1}, 7)};
     }},
    {"top k",
     [](const Value& x, const Value& y) -> Values {
       return {top_k(x, min(x.dim(0), 2), 0).indices, top_k(log(y), y.dim(1), 1, {.largest = false}).indices};
     }},
    {"selections of a selection",
     [](const Value& x, const Value& y) -> Values {
       return {nonzero(greater(y, 0)), unique(round(x), 0, false).inverse};
     }},
    {"scatters",
     [](const Value& x, const Value& y) -> Values {
       return {put_along_axis(filled(y, {2, 3}, 1, f32), cast(y * 2, i32), y, 1, ScatterMode::sum),
               put_along_axis(x, cast(x * 2, i32), x * 5, 1)};
     }},
    {"extremes",
     [](const Value& x, const Value& y) -> Values {
       return {argmax(x, 0), argmin(y, 1),
               argmax(filled(x, x.dims(), -HUGE_VAL, f32), 0, {.last_of_ties = true})};
     },
     false},
    {"indices from the end",
     [](const Value& x, const Value& y) -> Values {
       return {take(x, ints_near(x, {-1, 0, 5}), 0), take_along_axis(y, filled(y, {2, 1}, -1, i32), 1)};
     },
     false},
};

TEST_CASE("operators honour a count") {
  for (const Follower& follower : followers) {
    INFO(std::string(follower.name));
    Example example;
    const Value whole_x = example.input({6, 3});
    const Value whole_y = example.input({2, 5});
    const Value x = counted(example, whole_x, 0);
    const Value y = counted(example, whole_y, 1);
    for (const Value& result : follower.build(x, y)) example.output(result);
    for (const Floats& counts : {Floats{4, 3}, {1, 5}, {0, 0}}) {
      INFO("with counts ", counts[0], " and ", counts[1]);
      if (counts[0] > 0 || follower.takes_empty) check_both(example, with_counts(example, counts));
    }
  }
}

TEST_CASE("images may have a counted batch, but not a counted height") {
  for (const int64_t axis : {0, 2}) {
    Example example;
    const Value x = example.conv(counted(example, example.input({4, 3, 4, 4}), axis), 5, 3);
    example.output(example.node(op::Resize{.sizes = {x.dim(0), 5, x.dim(2), 8}}, {x}));
    if (axis == 0) {
      check_both(example, with_counts(example, {3}));
    } else {
      CHECK(failure_on_vulkan(example, example.inputs()).c_str() ==
            Contains("node 2: Conv cannot run on the GPU"));
    }
  }
}

TEST_CASE("boxes and points to sample at may be counted") {
  Example example;
  const Value image = example.input({1, 3, 6, 6});
  const Value points = example.input({1, 5, 2, 2});
  const Value boxes = counted(example, example.input({5, 4}, {f32, 0, 6}), 0);
  example.output(example.node(op::RoiAlign{.height = 2, .samples = 2},
                              {image, boxes, filled(image, {boxes.dim(0)}, 0, i32)}));
  example.output(example.node(op::GridSample{}, {image, first_along(points, 1, boxes.dim(0))}));
  Tensors inputs = example.inputs();
  for (Tensor& input : inputs) input = input.dtype() == i32 ? scalar_of(i32, 3) : input;
  check_both(example, inputs);
}

TEST_CASE("a part that a count cannot hold fails the run") {
  Example example;
  const Value x = example.input({5});
  const Value some = counted(example, x, 0);
  example.output(split(some, 0, {counted(example, x, 0).dim(0), 1})[0]);
  check_both(example, with_counts(example, {3, 2}));
  check_both_fail(example, with_counts(example, {1, 2}), "reads p");
}

TEST_CASE("two counts broadcast if they agree or one is 1, and fail the run otherwise") {
  Example example;
  const Value x = example.input({5});
  const Value a = counted(example, x, 0);
  example.output(a + counted(example, x * 2, 0));
  check_both(example, with_counts(example, {3, 3}));
  check_both(example, with_counts(example, {1, 4}));
  check_both_fail(example, with_counts(example, {2, 4}), "broadcast");
}

TEST_CASE("picking from no entries fails the run") {
  Example example;
  example.output(argmax(counted(example, example.input({5}), 0), 0));
  CHECK(failure_on_vulkan(example, example.inputs()).c_str() == Contains("needs at least one entry"));
}

TEST_CASE("a count past the user's capacity fails the run") {
  Example example;
  const Value x = example.input(vector_of(f32, {0, 1, 0, 1}));
  BuilderState::of(x)->counted->limit = 2;
  example.output(nonzero(x));
  check_both(example, example.inputs(), {tensor_of(i64, {1, 2}, {1, 3})});
  check_both_fail(example, {vector_of(f32, {1, 1, 0, 1})}, "more than the 2 entries");
}

TEST_CASE("each call of a model has counts of its own") {
  Builder inner;
  inner.output("found", nonzero(inner.input("x", f32, {Dim::symbol("n")})));
  const Model model = must(compile(inner));
  Example example;
  const Value x = example.input(vector_of(f32, {0, 1, 1}));
  const Value first = Builder::of(x).call(model, {x})[0];
  example.output(concat({first, Builder::of(x).call(model, {x - 1})[0]}, 1));
  check_both(example, example.inputs(), {tensor_of(i64, {1, 3}, {1, 2, 0})});
}

TEST_CASE("a count that follows from the input sizes becomes a number") {
  Example example;
  const Value x = example.symbolic_input({Dim::symbol("n")}, {3});
  example.output(nonzero(arange(Builder::of(x), x.dim(0))) * 2);
  check_both(example, example.inputs(), {tensor_of(i64, {1, 2}, {2, 4})});
}

}  // namespace
}  // namespace vkc

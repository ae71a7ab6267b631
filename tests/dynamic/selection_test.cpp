#include <cmath>

#include "dynamic/checks.h"
#include "padding/padding.h"

namespace vkc {
namespace {

TEST_CASE("nonzero lists coordinates in row-major order") {
  Example example;
  example.output(nonzero(example.input(tensor_of(f32, {2, 3}, {0, NAN, -0.0, 2, 0, -1}))));
  example.output(nonzero(example.input({70, 301}, any_of_type(boolean))));
  example.output(nonzero(example.input({0, 3})));
  check_both(example, example.inputs(), {tensor_of(i64, {2, 3}, {0, 1, 1, 1, 0, 2})});
}

TEST_CASE("compress keeps what its mask covers and holds for") {
  Example example;
  const Value x = example.input(tensor_of(i32, {2, 3}, {1, 2, 3, 4, 5, 6}));
  example.output(compress(x, example.input(vector_of(boolean, {0, 1})), -1));
  example.output(compress(x, example.input(vector_of(boolean, {0, 0})), 0));
  check_both(example, example.inputs(), {tensor_of(i32, {2, 1}, {2, 5}), tensor_of(i32, {0, 3}, {})});
}

TEST_CASE("unique orders rows by value, or as they first occur") {
  Example example;
  const Value x = example.input(tensor_of(f32, {5, 2}, {2, 0, 1, 9, 2, 0, 1, 3, 1, 9}));
  for (const bool sorted : {true, false}) {
    const auto [values, firsts, inverse, counts] = unique(x, 0, sorted);
    for (const Value& result : {values, firsts, inverse, counts}) example.output(result);
  }
  check_both(
      example, example.inputs(),
      {tensor_of(f32, {3, 2}, {1, 3, 1, 9, 2, 0}), vector_of(i64, {3, 1, 0}), vector_of(i64, {2, 1, 2, 0, 1}),
       vector_of(i64, {1, 2, 2}), tensor_of(f32, {3, 2}, {2, 0, 1, 9, 1, 3}), vector_of(i64, {0, 1, 3}),
       vector_of(i64, {0, 1, 0, 2, 1}), vector_of(i64, {2, 2, 1})});
}

TEST_CASE("a suppressed box suppresses no other, and a threshold must be passed") {
  Example example;
  // Neighbours overlap by a third. The last box has its corners the other way round.
  const Value boxes =
      example.input(tensor_of(f32, {1, 4, 4}, {0, 0, 1, 2, 0, 1, 1, 3, 0, 2, 1, 4, 1, 5, 0, 3}));
  const Value scores = example.input(tensor_of(f32, {1, 2, 4}, {4, 3, 2, 2, NAN, 1, 2, 3}));
  example.output(non_max_suppression(boxes, scores, {.iou_threshold = 0.3, .score_threshold = 1}));
  check_both(example, example.inputs(), {tensor_of(i64, {3, 3}, {0, 0, 0, 0, 0, 2, 0, 1, 3})});
}

TEST_CASE("suppression goes on across batches and dispatches, with limits given at run time") {
  Example example;
  const Value corners = example.input({2, 3000, 2}, {f32, 0, 20, true});
  const Value boxes = concat({corners, corners + 4}, 2);
  const Value scores = example.input({2, 2, 3000}, {f32, 0, 200, true});
  const Value least = example.input(scalar_of(f32, 20));
  const Value most = example.input(scalar_of(i64, 1000));
  example.output(non_max_suppression(
      boxes, scores, {.iou_threshold = 0.41, .score_threshold = least, .max_per_class = most}));
  example.output(non_max_suppression(boxes, scores, {.max_per_class = most / 100}));
  example.output(non_max_suppression(boxes, scores, {.max_per_class = 0}));
  check_both(example, example.inputs());
}

TEST_CASE("suppression takes a detector's 25,200 boxes in 80 classes") {
  Example example;
  const Value corners = example.input({1, 25200, 2}, {f32, 0, 200, true});
  const Value scores = example.input({1, 80, 25200}, {f32, 0, 1000, true});
  example.output(non_max_suppression(concat({corners, corners + 40}, 2), scores,
                                     {.iou_threshold = 0.45, .score_threshold = 990, .max_per_class = 100}));
  check_both(example, example.inputs());
}

TEST_CASE("capacities that multiply past the largest tensor point to --capacity") {
  Example example;
  const Value x = example.input(Shape{60000});
  const Value kept = compress(x, greater(x, 0), 0);
  example.output(unsqueeze(kept, {1}) - kept);
  CHECK(pad_to_capacity(example.graph()).status().message().c_str() == doctest::Contains("--capacity"));
}

TEST_CASE("no boxes, and no values, give empty results") {
  Example example;
  example.output(non_max_suppression(example.input({1, 0, 4}), example.input({1, 2, 0})));
  example.output(unique(example.input(Shape{0}), 0, false).counts);
  check_both(example, example.inputs(), {tensor_of(i64, {0, 3}, {}), vector_of(i64, {})});
}

TEST_CASE("suppression takes boxes that were themselves selected") {
  Example example;
  const Value corners = example.input({1, 90, 2}, {f32, 0, 9, true});
  const Value scores = example.input({1, 1, 90});
  const Value found = reshape(nonzero(greater(reshape(scores, {90}), 0)), {-1});
  example.output(
      non_max_suppression(take(concat({corners, corners + 4}, 2), found, 1), take(scores, found, 2)));
  check_both(example, example.inputs());
}

}  // namespace
}  // namespace vkc

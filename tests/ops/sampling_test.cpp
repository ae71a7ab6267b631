#include <cmath>

#include "cases.h"
#include "grid_sample/grid_sample.h"
#include "roi_align/roi_align.h"

namespace vkc {
namespace {

void add_grid_sample(Cases& cases, const op::GridSample& op, const Shape& shape, const Shape& grid,
                     const Fill& points = {f32, -3.5, 3.5}) {
  cases.add(case_name(op, shape), [=](Example& e) {
    return e.node(op, {e.input(shape), e.input(grid, points)});
  });
}

void add_roi_align(Cases& cases, const op::RoiAlign& op, const Shape& shape, const Floats& boxes) {
  cases.add(case_name(op, shape), [=](Example& e) {
    const int64_t count = std::ssize(boxes) / 4;
    return e.node(op, {e.input(shape, {f32, -2, 1}), e.input(tensor_of(f32, {count, 4}, boxes)),
                       e.input({count}, {i64, -1, 2})});
  });
}

}  // namespace

void add_grid_sample_cases(Cases& cases) {
  using enum op::GridSample::Mode;
  using enum op::GridSample::Padding;
  using enum op::GridSample::Units;
  add_grid_sample(cases, {linear, zeros, edges}, {2, 5, 6, 7}, {2, 9, 11, 2}, {f32, -1.3, 1.3});
  add_grid_sample(cases, {linear, zeros, edges}, {1, 1, 3, 3}, {1, 1, long_axis, 2});
  add_grid_sample(cases, {linear, zeros, pixels}, {1, 2, 5}, {1, 40, 1});
  add_grid_sample(cases, {linear, reflection, centres}, {1, 3, 1, 4, 3}, {1, 3, 4, 5, 3});
  add_grid_sample(cases, {cubic, reflection, edges}, {1, 3, 4, 5}, {1, 7, 7, 2});
  add_grid_sample(cases, {cubic, border, centres}, {2, 2, 3, 4, 5}, {2, 2, 3, 4, 3}, {f32, -1.3, 1.3});
  // Whole coordinates fall halfway between pixels.
  add_grid_sample(cases, {nearest, reflection, edges}, {1, 2, 4, 6}, {1, 7, 7, 2}, {f32, -3, 3, true});
  cases.add("GridSample at NaN and infinities", [](Example& e) {
    return e.node(op::GridSample{}, {e.input({1, 2, 3, 4}), e.input_with_specials({1, 6, 6, 2})});
  });
}

void add_roi_align_cases(Cases& cases) {
  // Inside; bins of whole pixels; partly and wholly outside; empty; turned round; huge; not finite.
  const Floats boxes = {1.3, 0.7, 8.2, 6.9, 1, 1, 7,        7, -4.3,    3.1,   15.2,   19.4,
                        40,  40,  50,  50,  2, 2, 2,        2, 7.1,     6.2,   2.3,    1.4,
                        NAN, 0,   3,   3,   0, 0, HUGE_VAL, 3, -3000.2, -20.3, 5000.1, 30.3};
  using enum op::RoiAlign::Kind;
  add_roi_align(cases, {average, 3, 2}, {2, 5, 9, 11}, boxes);
  add_roi_align(cases, {average, 2, 3, 2, 0.5, false}, {2, 3, 9, 11}, boxes);
  add_roi_align(cases, {max, 3, 3}, {2, 2, 9, 11}, boxes);
  add_roi_align(cases, {average, 1, 1}, {1, 1, 280, 300}, {0.2, 0.1, 299.5, 279.3});
  add_roi_align(cases, {average, 2, 2}, {1, 3, 4, 4}, {});
}

}  // namespace vkc

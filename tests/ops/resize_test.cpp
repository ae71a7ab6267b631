#include "resize/resize.h"

#include "cases.h"

namespace vkc {
namespace {

using op::Resize;
using Mode = Resize::Mode;
using Coordinates = Resize::Coordinates;

void add_mode(Cases& cases, Mode mode) {
  const Shape image = {2, 5, 7, 6};
  for (size_t i = 0; i < Resize::coordinates_names.size(); ++i) {
    Resize resize = {{2, 5, 16, 4}, {}, mode, static_cast<Coordinates>(i)};
    if (resize.coordinates == Coordinates::tf_crop_and_resize) {
      resize.roi = {0, 0, -0.2, 0.3, 1, 1, 0.9, 1.4};
      resize.extrapolation = 10;
    }
    cases.add(resize, image);
    resize.sizes = {2, 5, 1, 10};
    resize.scales = {1, 1, 0.25, 1.75};
    cases.add(resize, image);
  }
  const auto add = [&](const Shape& from, Dims to, const Fill& fill = {}) {
    cases.add(Resize{std::move(to), {}, mode}, from, fill);
  };
  add({1, 21, 9, 9}, {1, 21, 65, 65});
  add({1, 3, 1, 1}, {1, 3, 9, 5});
  add({1, 6, 5, 3}, {1, 11, 9, 3});
  add({5}, {13});
  add({1, 2, 3, 4, 5}, {1, 2, 5, 3, 9});
  add({2, 3, 4, 5}, {3, 2, 5, 7});
  add({2, 1, 2, 3, 1, 2, 2, 3}, {2, 1, 2, 5, 1, 2, 2, 2});
  add({1, 3, 4, 4}, {1, 3, 8, 8}, {f16});
  add({1, 3, 4, 4}, {1, 3, 0, 8});
  add({1, 1, 2, 1001}, {1, 1, 2, long_axis});
  cases.add_with_specials(Resize{{1, 3, 9, 9}, {}, mode, Coordinates::align_corners}, {1, 3, 5, 5});
  if (mode == Mode::nearest) return;
  for (const bool exclude_outside : {false, true}) {
    Resize resize = {
        .sizes = {1, 3, 5, 11}, .mode = mode, .cubic_a = -0.5, .exclude_outside = exclude_outside};
    cases.add(resize, {1, 3, 3, 4});
    resize.antialias = true;
    cases.add(resize, {1, 3, 37, 24});
    cases.add(resize, {1, 3, 300, 4});
  }
}

}  // namespace

void add_resize_cases(Cases& cases) {
  for (const Mode mode : {Mode::nearest, Mode::linear, Mode::cubic}) add_mode(cases, mode);
  for (size_t i = 0; i < Resize::rounding_names.size(); ++i) {
    cases.add(
        Resize{{1, 4, 10, 4}, {}, Mode::nearest, Coordinates::asymmetric, static_cast<Resize::Rounding>(i)},
        {1, 4, 5, 6});
  }
  for (const DType dtype : {u8, i32, i64, boolean}) {
    cases.add(Resize{{1, 3, 7, 4}, {}, Mode::nearest}, {1, 3, 3, 5}, any_of_type(dtype));
  }
  cases.add(Resize{.sizes = {9},
                   .mode = Mode::nearest,
                   .coordinates = Coordinates::tf_crop_and_resize,
                   .roi = {-0.5, 1.5},
                   .extrapolation = -7},
            {5}, {i32, 2e9, 2e9 + 20});
  cases.add_with_epilogues("Resize", [](Example& e) {
    return e.node(Resize{{2, 5, 9, 8}}, {e.input({2, 5, 4, 3})});
  });
}

}  // namespace vkc

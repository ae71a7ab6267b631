// From the outputs of each family of detectors to Candidates. What depends only on sizes folds into
// constants.
#include "common/shape_rules.h"
#include "core/elements.h"
#include "heads/rows.h"
#include "passes/rewrite.h"
#include "vkc/heads.h"

namespace vkc {
namespace {

/// More classes than any common detector has, and fewer than its boxes.
constexpr int64_t implausible_classes = 1500;

/// Where each candidate stands: its centre is (prediction + origin) * step, and its size prediction * size.
/// Each is [N, (x, y)].
struct Grid {
  Value origin, step, size;
};

Value columns(const Value& rows, const Dim& first, const Dim& end) { return slice(rows, 1, first, end); }

Value pair_of(const Value& near, const Dim& x, const Dim& y) {
  return cast(from_dims(Builder::of(near), {x, y}), f32);
}

/// The cells row by row, once for each of `anchors`, [A, 2].
Grid grid_of(const Dim& width, const Dim& height, const Value& step, const Value& anchors) {
  const Value cells = arange(Builder::of(step), width * height);
  const Value per_row = dim_scalar(step, width);
  const auto spread = [&](const Value& pairs) {
    return reshape(broadcast_to(pairs, {anchors.dim(0), width * height, 2}),
                   {anchors.dim(0) * width * height, 2});
  };
  return {spread(cast(stack({mod(cells, per_row), cells / per_row}, 1), f32)), spread(step),
          spread(unsqueeze(anchors, {1}))};
}

Grid one_after_another(const std::vector<Grid>& levels) {
  const auto all_of = [&](Value Grid::*table) {
    Values parts;
    for (const Grid& level : levels) parts.push_back(level.*table);
    return concat(parts, 0);
  };
  return {all_of(&Grid::origin), all_of(&Grid::step), all_of(&Grid::size)};
}

/// Centres from the first two columns of `as_centre`, and sizes from the last two of `as_size`. Choosing
/// between whole rows fuses, where joining columns would take a dispatch for each part.
Value place(const Value& as_centre, const Value& as_size, const Grid& grid) {
  const Value is_size = Builder::of(as_size).vector({0, 0, 1, 1}, boolean);
  const Value origins = pad(grid.origin, {0, 0}, {0, 2});
  return (where(is_size, as_size, as_centre) + origins) * concat({grid.step, grid.size}, 1);
}

/// For rows of a box, an objectness and the scores of the classes.
Candidates with_objectness(const Value& rows) {
  return {columns(rows, 0, 4), columns(rows, 5, rows.dim(1)), columns(rows, 4, 5), BoxFormat::centre_size};
}

/// `rows`, if each has `leading` numbers and then some classes.
Value with_classes(const Value& rows, int64_t leading, std::string_view call,
                   std::string_view if_transposed) {
  if (!rows.valid() || !rows.dim(1).is_static()) return rows;
  const int64_t classes = rows.dim(1).value() - leading;
  if (classes < 1) {
    return refuse(rows, call,
                  invalid("expected {} numbers and at least one class for each box, found {} numbers; choose "
                          "the decoder of the model's family",
                          leading, leading + classes));
  }
  if (classes < implausible_classes || !provably_less_equal(rows.dim(0), classes)) return rows;
  return refuse(rows, call,
                invalid("expected more boxes than classes, found {} boxes of {} classes; {}",
                        rows.dim(0).to_string(), classes, if_transposed));
}

Value yolo_rows(const Value& output, std::string_view call) {
  return with_classes(rows_of_one_image(output, call, "[1, N, 5 + classes]"), 5, call,
                      "this is the layout of yolov8");
}

/// [anchors, 2] for each of `levels`.
Result<Values> anchors_by_level(const Value& near, const AnchorSizes& anchors, int64_t levels) {
  const int64_t count = std::ssize(anchors);
  if (count == 0 || count % (2 * levels) != 0 ||
      std::any_of(anchors.begin(), anchors.end(), [](double size) { return !(size > 0); })) {
    return invalid(
        "expected a width and a height above 0 for each anchor, and as many anchors for each of {} level(s), "
        "found {} numbers; give the anchors that the model was trained with",
        levels, count);
  }
  const Value all = reshape(Builder::of(near).vector(anchors), {count / 2, 2});
  VKC_TRY(Builder::of(near).status());
  return Values(split(all, 0, Dims(levels, count / 2 / levels)));
}

/// float32 [anchors, rows, columns, 5 + classes].
Result<Value> by_anchor(const Value& level, const Dim& anchors) {
  VKC_TRY(Builder::of(level).status());
  const Value x = cast(level, f32);
  if (x.rank() == 5 && !differ(x.dim(0), 1) && x.dim(1) == anchors && provably_less_equal(6, x.dim(4)))
    return reshape(x, dims_between(x, 1, 5));
  const Dim numbers = x.rank() == 4 ? floor_div(x.dim(1), anchors) : 0;
  if (!provably_less_equal(6, numbers) || differ(x.dim(0), 1) || numbers * anchors != x.dim(1)) {
    return invalid(
        "expected [1, {0} * (5 + classes), rows, columns] or [1, {0}, rows, columns, 5 + classes] for {0} "
        "anchors, found {1}; check the anchors, and transpose an NHWC output",
        anchors.to_string(), to_string(x.dims()));
  }
  return transpose(reshape(x, {anchors, numbers, x.dim(2), x.dim(3)}), {0, 2, 3, 1});
}

Value flat_rows(const Value& level) {
  return reshape(level, {level.dim(0) * level.dim(1) * level.dim(2), level.dim(3)});
}

/// In pixels, for a level from by_anchor().
Value cell_size(const Value& level, const InputSize& size) {
  return pair_of(level, size.width, size.height) / pair_of(level, level.dim(2), level.dim(1));
}

Status check_priors(const Tensor& priors, const Dim& count) {
  const Shape& shape = priors.shape();
  if (!is_float(priors.dtype()) || shape.empty() || shape.back() != 4 || differ(priors.size() / 4, count)) {
    return invalid(
        "expected floats {}x4, a prior for each box, found {}; make the priors for this model and input size",
        count.to_string(), to_string(type_of(priors)));
  }
  const Floats numbers = to_doubles(priors);
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i % 4 < 2 || numbers[i] > 0) continue;
    return invalid(
        "prior {}: expected a size above 0, found {}; give each as centre x, centre y, width and height",
        i / 4, numbers[i]);
  }
  return {};
}

}  // namespace

Candidates decode_yolov2(const Value& output, const InputSize& size, const AnchorSizes& anchors) {
  constexpr std::string_view call = "decode_yolov2";
  VKC_ASSIGN_OR_REFUSE(output, call, const Values sizes, anchors_by_level(output, anchors, 1));
  VKC_ASSIGN_OR_REFUSE(output, call, const Value level, by_anchor(output, sizes[0].dim(0)));
  const Value cell = cell_size(level, size);
  const Value rows = flat_rows(level);
  const Value raw = columns(rows, 0, 4);
  return {place(sigmoid(raw), exp(raw), grid_of(level.dim(2), level.dim(1), cell, sizes[0] * cell)),
          softmax(columns(rows, 5, rows.dim(1)), 1), sigmoid(columns(rows, 4, 5)), BoxFormat::centre_size};
}

Candidates decode_yolov5(const Value& output) { return with_objectness(yolo_rows(output, "decode_yolov5")); }

Candidates decode_yolov5_levels(const Values& levels, const InputSize& size, const AnchorSizes& anchors) {
  constexpr std::string_view call = "decode_yolov5_levels";
  if (levels.empty()) return {};
  VKC_ASSIGN_OR_REFUSE(levels[0], call, const Values sizes,
                       anchors_by_level(levels[0], anchors, std::ssize(levels)));
  Values rows;
  std::vector<Grid> grids;
  for (size_t i = 0; i < levels.size(); ++i) {
    VKC_ASSIGN_OR_REFUSE(levels[0], call, const Value level, by_anchor(levels[i], sizes[i].dim(0)));
    rows.push_back(flat_rows(level));
    grids.push_back(grid_of(level.dim(2), level.dim(1), cell_size(level, size), sizes[i]));
  }
  Candidates candidates = with_objectness(sigmoid(concat(rows, 0)));
  const Value doubled = candidates.boxes * 2;
  candidates.boxes = place(doubled - 0.5, doubled * doubled, one_after_another(grids));
  return candidates;
}

Candidates decode_yolov8(const Value& output) {
  constexpr std::string_view call = "decode_yolov8";
  const Value rows = with_classes(transpose(rows_of_one_image(output, call, "[1, 4 + classes, N]"), {1, 0}),
                                  4, call, "this is the layout of yolov5 and yolox");
  return {.boxes = columns(rows, 0, 4),
          .scores = columns(rows, 4, rows.dim(1)),
          .format = BoxFormat::centre_size};
}

Candidates decode_yolox(const Value& output, const InputSize& size, const Shape& strides) {
  constexpr std::string_view call = "decode_yolox";
  const Value rows = yolo_rows(output, call);
  if (strides.empty() || *std::min_element(strides.begin(), strides.end()) < 1)
    return {refuse(rows, call, invalid("expected strides from 1, found {}", to_list(strides)))};
  std::vector<Grid> grids;
  for (const int64_t stride : strides) {
    const Value step = pair_of(rows, stride, stride);
    grids.push_back(
        grid_of(ceil_div(size.width, stride), ceil_div(size.height, stride), step, unsqueeze(step, {0})));
  }
  const Grid grid = one_after_another(grids);
  if (differ(grid.origin.dim(0), rows.dim(0))) {
    return {refuse(rows, call,
                   invalid("expected {} rows, one for each cell of a {}x{} input at strides {}, found {}; "
                           "give the model's own strides and input size",
                           grid.origin.dim(0).to_string(), size.width.to_string(), size.height.to_string(),
                           to_list(strides), rows.dim(0).to_string()))};
  }
  Candidates candidates = with_objectness(rows);
  candidates.boxes = place(candidates.boxes, exp(candidates.boxes), grid);
  return candidates;
}

Candidates decode_ssd(const Value& offsets, const Value& scores, const Tensor& priors, const InputSize& size,
                      const SsdOptions& options) {
  constexpr std::string_view call = "decode_ssd";
  const Value raw = rows_of_one_image(offsets, call, "offsets [1, N, 4]");
  if (const Status usable = check_priors(priors, raw.dim(0)); !usable) return {refuse(raw, call, usable)};
  const Value boxes = reshape(cast(Builder::of(raw).constant(priors), f32), {priors.size() / 4, 4});
  const Value sides = columns(boxes, 2, 4);
  const Value pixels = sides * pair_of(raw, size.width, size.height);
  return {.boxes = place(raw * options.centre_variance, exp(raw * options.size_variance),
                         {columns(boxes, 0, 2) / sides, pixels, pixels}),
          .scores = scores,
          .format = BoxFormat::centre_size,
          .first_class = options.first_class};
}

Value boxes_in_pixels(const Value& fractions, const InputSize& size) {
  const NamedCall call(fractions, "boxes_in_pixels");
  return cast(fractions, f32) * tile(pair_of(fractions, size.width, size.height), {2});
}

}  // namespace vkc

// Operators that read an image at computed places, or spread windows back over one.
#include "builder/indices.h"
#include "common/shape_rules.h"
#include "grid_sample/grid_sample.h"
#include "operators/table.h"
#include "operators/window_attributes.h"
#include "roi_align/roi_align.h"
#include "scatter/scatter.h"

namespace vkc::onnx {
namespace {

Outputs import_grid_sample(Call& call) {
  constexpr std::array<std::string_view, 3> paddings = {"zeros", "border", "reflection"};
  // Opset 20 dropped the "bi", which converted models often keep.
  const std::string_view mode = call.choice("mode", {"linear", "nearest", "cubic", "bilinear", "bicubic"});
  GridSampleOptions options = {
      .padding = static_cast<SamplePadding>(call.choice("padding_mode", paddings, 0)),
      .align_corners = call.flag("align_corners")};
  if (mode == "nearest") options.interpolation = Interpolation::nearest;
  if (mode.ends_with("cubic")) options.interpolation = Interpolation::cubic;
  return grid_sample(call.input(0), call.input(1), options);
}

Outputs import_roi_align(Call& call) {
  const op::RoiAlign op = {
      .kind = call.choice("mode", {"avg", "max"}) == "max" ? op::RoiAlign::Kind::max
                                                           : op::RoiAlign::Kind::average,
      .height = call.integer("output_height", 1),
      .width = call.integer("output_width", 1),
      .samples = std::max<int64_t>(call.integer("sampling_ratio", 0), 0),
      .scale = call.real("spatial_scale", 1),
      .half_pixel = call.opset() >= 16 && call.choice("coordinate_transformation_mode",
                                                      {"half_pixel", "output_half_pixel"}) == "half_pixel"};
  return apply(op, {call.input(0), call.input(1), call.input(2)});
}

/// Where a window's taps fall as it slides.
struct Taps {
  Dims positions;      ///< How many the window takes along each axis.
  Values coordinates;  ///< For each axis; they broadcast to [kernel..., positions...].
};

Taps taps_over(const Value& near, const Dims& image, const Dims& kernel, const WindowOptions& window) {
  Taps taps;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    const Dim room = image[axis] + window.pads_begin[axis] + window.pads_end[axis] -
                     window_extent(window, axis, kernel[axis]);
    const Dim& count = taps.positions.emplace_back(floor_div(room, window.strides[axis]) + 1);
    Dims dims(2 * kernel.size(), 1);
    dims[axis] = kernel[axis];
    dims[kernel.size() + axis] = count;
    taps.coordinates.push_back(
        reshape(transpose(window_sources(near, window, axis, count, kernel[axis]), {1, 0}), dims));
  }
  return taps;
}

/// [N, C, taps · positions]: `x` at each tap of the kernel, moved by its offset and scaled by its mask.
Result<Value> deformed_columns(Call& call, const Value& x, const Dims& kernel, const Taps& taps) {
  const int64_t rank = std::ssize(kernel);
  const int64_t groups = call.integer("offset_group", 1);
  VKC_TRY(check_range("offset_group", {groups}, 1));
  const Dim planes = x.dim(0) * groups;
  const Dim tap_count = element_count(kernel);
  const Dim points = tap_count * element_count(taps.positions);
  const auto check_per_tap = [&](std::string_view role, const Value& given, int64_t count) {
    return check_shape(role, {given.dtype(), given.dims()},
                       joined({{x.dim(0), tap_count * groups * count}, taps.positions}));
  };
  VKC_TRY(check_per_tap("offsets", call.input(2), rank));
  const Value offsets = reshape(widened(call.input(2)), joined({{planes, tap_count, rank}, taps.positions}));
  Values coordinates;
  for (int64_t axis = rank - 1; axis >= 0; --axis) {
    const Value moved =
        reshape(slice(offsets, 2, axis, axis + 1), joined({{planes}, kernel, taps.positions}));
    coordinates.push_back(moved + cast(taps.coordinates[axis], moved.dtype()));
  }
  const Value grid = reshape(stack(coordinates, -1), joined({{planes}, Dims(rank - 1, 1), {points, rank}}));
  const Value images =
      reshape(x, joined({{planes, floor_div(x.dim(1), groups)}, dims_between(x, 2, x.rank())}));
  Value columns = apply(op::GridSample{.units = op::GridSample::Units::pixels}, {images, grid});
  if (const std::optional<Value> mask = call.optional_input(4)) {
    VKC_TRY(check_per_tap("a mask", *mask, 1));
    columns = columns * reshape(*mask, joined({{planes}, Dims(rank, 1), {points}}));
  }
  return columns;
}

Outputs import_deform_conv(Call& call) {
  const Value x = call.input(0);
  const Value weights = call.input(1);
  VKC_ASSIGN(const ConvOptions options, read_conv(call, x, weights));
  const Dims kernel = dims_between(weights, 2, weights.rank());
  const Taps taps = taps_over(x, dims_between(x, 2, x.rank()), kernel, options.window);
  VKC_ASSIGN(const Value columns, deformed_columns(call, x, kernel, taps));
  const Dim tap_count = element_count(kernel);
  return conv(
      reshape(columns, joined({{x.dim(0), x.dim(1) * tap_count}, taps.positions})),
      reshape(weights, joined({{weights.dim(0), weights.dim(1) * tap_count}, Dims(kernel.size(), 1)})),
      {.groups = options.groups, .bias = call.optional_input(3)});
}

Outputs import_col2im(Call& call) {
  const Value columns = call.input(0);
  const Dims image = call.dims_of(call.input(1), "image_shape");
  const Dims kernel = call.dims_of(call.input(2), "block_shape");
  VKC_TRY(check_range("block_shape", kernel, 1));
  const Dims planes = {columns.dim(0), floor_div(columns.dim(1), element_count(kernel))};
  const Value zeros = filled(columns, joined({planes, image}), 0, columns.dtype());
  VKC_ASSIGN(const WindowOptions window, read_window(call, zeros, kernel));
  const Taps taps = taps_over(columns, image, kernel, window);
  VKC_TRY(check_shape("columns", {columns.dtype(), columns.dims()},
                      {planes[0], planes[1] * element_count(kernel), element_count(taps.positions)}));
  const Value offsets = flat_offsets(taps.coordinates, image);
  const Dim count = element_count(offsets.dims());
  const Value sums = apply(op::Scatter{op::Scatter::Kind::sum, 2},
                           {reshape(zeros, joined({planes, {element_count(image)}})),
                            reshape(offsets, {count}), reshape(columns, joined({planes, {count}}))});
  return reshape(sums, zeros.dims());
}

Outputs import_max_unpool(Call& call) {
  const Value x = call.input(0);
  const Dims kernel = to_dims(call.required<Ints>("kernel_shape"));
  VKC_ASSIGN(const WindowOptions window, read_window(call, x, kernel));
  Dims indexed = x.dims();
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    Dim& size = indexed[axis + 2];
    size = (size - 1) * window.strides[axis] + kernel[axis] - window.pads_begin[axis] - window.pads_end[axis];
  }
  Dims margins(x.rank(), 0);
  if (const std::optional<Value> given = call.optional_input(2)) {
    const Dims dims = call.dims_of(*given, "output_shape");
    VKC_TRY(check_per_axis("output_shape", dims.size(), {x.dtype(), x.dims()}));
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      indexed[axis] = min(indexed[axis], dims[axis]);
      margins[axis] = dims[axis] - indexed[axis];
    }
  }
  const Value flat = put_along_axis(filled(x, {element_count(indexed)}, 0, x.dtype()),
                                    reshape(call.input(1), {-1}), reshape(x, {-1}), 0);
  return pad(reshape(flat, indexed), Dims(x.rank(), 0), margins);
}

constexpr Operator sampling_rows[] = {
    {"Col2Im", 18, import_col2im, "`image_shape` and `block_shape` must be known."},
    {"DeformConv", 19, import_deform_conv, "One to three spatial axes."},
    {"GridSample", 16, import_grid_sample, "Floats, with one to three spatial axes."},
    {"MaxUnpool", 9, import_max_unpool,
     "`output_shape` must be known. As in ONNX's reference, a larger one only pads the result; the indices "
     "do "
     "not count its margin."},
    {"RoiAlign", 10, import_roi_align, "A batch index that is out of range is clamped."},
};

}  // namespace

Operators sampling_operators() { return sampling_rows; }

}  // namespace vkc::onnx

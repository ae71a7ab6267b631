// Operators that read an image at computed places, or spread windows back over one.
#include "common/shape_rules.h"
#include "operators/table.h"
#include "operators/window_attributes.h"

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
  const RoiAlignOptions options = {
      .scale = call.real("spatial_scale", 1),
      .samples = std::max<int64_t>(call.integer("sampling_ratio", 0), 0),
      .takes_max = call.choice("mode", {"avg", "max"}) == "max",
      .half_pixel = call.opset() >= 16 && call.choice("coordinate_transformation_mode",
                                                      {"half_pixel", "output_half_pixel"}) == "half_pixel"};
  return roi_align(call.input(0), call.input(1), call.input(2), call.integer("output_height", 1),
                   call.integer("output_width", 1), options);
}

Outputs import_deform_conv(Call& call) {
  VKC_ASSIGN(ConvOptions options, read_conv(call, call.input(0), call.input(1)));
  options.bias = call.optional_input(3);
  return deform_conv(call.input(0), call.input(1),
                     {call.input(2), call.optional_input(4), call.integer("offset_group", 1)}, options);
}

Outputs import_col2im(Call& call) {
  const Dims image = call.dims_of(call.input(1), "image_shape");
  const Dims kernel = call.dims_of(call.input(2), "block_shape");
  VKC_ASSIGN(const WindowOptions window,
             read_window(call, full(call.builder(), joined({{0, 0}, image}), 0), kernel));
  return fold(call.input(0), image, kernel, window);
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
  return pad(max_unpool(x, call.input(1), indexed), Dims(x.rank(), 0), margins);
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

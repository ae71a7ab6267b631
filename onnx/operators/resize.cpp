#include "resize/resize.h"

#include <cmath>

#include "operators/table.h"
#include "shape_arithmetic.h"

namespace vkc::onnx {
namespace {

/// The arguments of resize().
struct Resize {
  Axes axes;
  Dims sizes;
  ResizeOptions options;

  Value of(const Value& x) const { return resize(x, axes, sizes, options); }
};

template <class Enum>
void read_choice(Call& call, std::string_view name, std::span<const std::string_view> names, Enum& field) {
  field = static_cast<Enum>(call.choice(name, names, static_cast<size_t>(field)));
}

/// Exporters write an empty tensor for an input that they leave out.
std::optional<Value> nonempty_input(Call& call, size_t index) {
  const std::optional<Value> value = call.optional_input(index);
  return value && element_count(value->dims()) != 0 ? value : std::nullopt;
}

Status size_by_scales(Call& call, const Value& x, const Value& scales, Resize& resize) {
  if (element_count(scales.dims()) != std::ssize(resize.axes)) {
    return invalid("expected {} scales, found shape {}", resize.axes.size(), to_string(scales.dims()));
  }
  const Value stretched = cast(from_dims(call.builder(), permuted(x.dims(), resize.axes)), f32) * scales;
  // Scales that are worked out from symbolic sizes serve when they are just a way to write the result's size.
  if (const std::optional<Dims> exact = scales.constant() ? std::nullopt : intended_dims(stretched)) {
    resize.sizes = *exact;
    return {};
  }
  resize.options.scales = call.floats_of(scales, "scales");
  resize.sizes = call.dims_of(floor(stretched), "scaled sizes");
  return call.builder().status();
}

Status size_by_sizes(Call& call, const Value& x, const Value& sizes, Resize& resize) {
  const size_t count = resize.axes.size();
  resize.sizes = call.dims_of(sizes, "sizes");
  if (resize.sizes.size() != count) return invalid("expected {} sizes, found {}", count, resize.sizes.size());
  const std::string_view policy =
      call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch") return {};
  const Floats from = call.floats_of(from_dims(call.builder(), permuted(x.dims(), resize.axes)),
                                     "sizes to keep the aspect of");
  Floats ratios = call.floats_of(sizes, "sizes to keep the aspect of");
  if (!call.ok()) return call.builder().status();
  for (size_t i = 0; i < count; ++i) ratios[i] /= std::max(from[i], 1.0);
  std::sort(ratios.begin(), ratios.end());
  const double scale = policy == "not_larger" ? ratios.front() : ratios.back();
  resize.options.scales.assign(count, scale);
  for (size_t i = 0; i < count; ++i) resize.sizes[i] = std::llround(scale * from[i]);
  return {};
}

/// Upsample, and Resize in opset 10.
Outputs import_upsample(Call& call) {
  const Value x = call.input(0);
  Resize grow = {.axes = axis_range(0, x.rank()),
                 .options = {Interpolation::nearest, ResizeCoordinates::asymmetric, NearestRounding::floor}};
  read_choice(call, "mode", std::span(op::Resize::mode_names).first(2), grow.options.interpolation);
  const Value scales =
      call.opset() < 9 ? call.builder().vector(call.required<Floats>("scales")) : call.input(1);
  VKC_TRY(size_by_scales(call, x, scales, grow));
  if (grow.options.interpolation != Interpolation::nearest) return grow.of(x);

  // Nearest rounds up along the axes that shrink, and down along the others.
  Resize reduce = grow;
  reduce.options.rounding = NearestRounding::ceil;
  reduce.sizes = x.dims();
  reduce.options.scales.assign(x.rank(), 1);
  for (size_t axis = 0; axis < grow.options.scales.size(); ++axis) {
    if (grow.options.scales[axis] >= 1) continue;
    std::swap(reduce.options.scales[axis], grow.options.scales[axis]);
    reduce.sizes[axis] = grow.sizes[axis];
  }
  return grow.of(reduce.sizes == x.dims() ? x : reduce.of(x));
}

Outputs import_resize(Call& call) {
  if (call.opset() < 11) return import_upsample(call);
  const Value x = call.input(0);
  Resize resize = {.options = {.interpolation = Interpolation::nearest,
                               .antialias = call.flag("antialias"),
                               .cubic_a = call.real("cubic_coeff_a", -0.75),
                               .exclude_outside = call.flag("exclude_outside"),
                               .extrapolation = call.real("extrapolation_value", 0)}};
  read_choice(call, "mode", op::Resize::mode_names, resize.options.interpolation);
  read_choice(call, "coordinate_transformation_mode", op::Resize::coordinates_names,
              resize.options.coordinates);
  read_choice(call, "nearest_mode", op::Resize::rounding_names, resize.options.rounding);
  VKC_ASSIGN(resize.axes,
             resolve_axes(call.attribute<Ints>("axes").value_or(axis_range(0, x.rank())), x.rank()));
  const std::optional<Value> scales = nonempty_input(call, 2);
  const std::optional<Value> sizes = nonempty_input(call, 3);
  if (scales && !sizes) {
    call.ignore("keep_aspect_ratio_policy");
    VKC_TRY(size_by_scales(call, x, *scales, resize));
  } else if (sizes && !scales) {
    VKC_TRY(size_by_sizes(call, x, *sizes, resize));
  } else {
    return invalid("expected either scales or sizes, found {}", scales ? "both" : "neither");
  }
  const std::optional<Value> roi = nonempty_input(call, 1);
  if (roi && resize.options.coordinates == ResizeCoordinates::tf_crop_and_resize)
    resize.options.region = call.floats_of(*roi, "roi");
  return resize.of(x);
}

constexpr Operator resize_rows[] = {
    {"Resize", 10, import_resize,
     "`scales`, `sizes` and `roi` must be known. Keeping the aspect ratio needs fixed sizes."},
    {"Upsample", 7, import_upsample, "`scales` must be known."},
};

}  // namespace

Operators resize_operators() { return resize_rows; }

}  // namespace vkc::onnx

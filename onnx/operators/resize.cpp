// ONNX has more ways to resize than the builder offers, so these fill in the primitive themselves.
#include "resize/resize.h"

#include <cmath>

#include "core/elements.h"
#include "operators/table.h"
#include "shape_arithmetic.h"

namespace vkc::onnx {
namespace {

using op::Resize;

template <class Enum>
void read_choice(Call& call, std::string_view name, std::span<const std::string_view> names, Enum& field) {
  field = static_cast<Enum>(call.choice(name, names, static_cast<size_t>(field)));
}

/// Exporters write an empty tensor for an input that they leave out.
std::optional<Value> nonempty_input(Call& call, size_t index) {
  const std::optional<Value> value = call.optional_input(index);
  return value && element_count(value->dims()) != 0 ? value : std::nullopt;
}

/// `all` with `values` at `axes`.
template <class T>
Result<std::vector<T>> placed(std::string_view role, const std::vector<T>& values, const Axes& axes,
                              std::vector<T> all) {
  if (values.size() != axes.size())
    return invalid("expected {} {}, found {}", axes.size(), role, values.size());
  for (size_t i = 0; i < axes.size(); ++i) all[axes[i]] = values[i];
  return all;
}

Status size_by_scales(Call& call, const Value& x, const Axes& axes, const Value& scales, Resize& resize) {
  if (element_count(scales.dims()) != std::ssize(axes)) {
    return invalid("expected {} scales, found shape {}", axes.size(), to_string(scales.dims()));
  }
  const Value stretched = cast(from_dims(call.builder(), permuted(x.dims(), axes)), f32) * scales;
  // Scales that are worked out from symbolic sizes serve when they are just a way to write the result's size.
  if (const std::optional<Dims> exact = scales.constant() ? std::nullopt : intended_dims(stretched)) {
    VKC_ASSIGN(resize.sizes, placed("scales", *exact, axes, x.dims()));
    return {};
  }
  VKC_ASSIGN(resize.scales, placed("scales", call.floats_of(scales, "scales"), axes, Floats(x.rank(), 1)));
  VKC_ASSIGN(resize.sizes, placed("scales", call.dims_of(floor(stretched), "scaled sizes"), axes, x.dims()));
  return {};
}

Status size_by_sizes(Call& call, const Value& x, const Axes& axes, const Value& sizes, Resize& resize) {
  VKC_ASSIGN(resize.sizes, placed("sizes", call.dims_of(sizes, "sizes"), axes, x.dims()));
  const std::string_view policy =
      call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch") return {};
  const Floats from =
      call.floats_of(from_dims(call.builder(), permuted(x.dims(), axes)), "sizes to keep the aspect of");
  Floats ratios = call.floats_of(sizes, "sizes to keep the aspect of");
  if (!call.ok()) return call.builder().status();
  for (size_t i = 0; i < axes.size(); ++i) ratios[i] /= std::max(from[i], 1.0);
  std::sort(ratios.begin(), ratios.end());
  const double scale = policy == "not_larger" ? ratios.front() : ratios.back();
  resize.scales.assign(x.rank(), 1);
  for (size_t i = 0; i < axes.size(); ++i) {
    resize.scales[axes[i]] = scale;
    resize.sizes[axes[i]] = std::llround(scale * from[i]);
  }
  return {};
}

Status read_region(Call& call, int64_t rank, const Axes& axes, Resize& resize) {
  const std::optional<Value> roi = nonempty_input(call, 1);
  if (resize.coordinates != Resize::Coordinates::tf_crop_and_resize) return {};
  resize.roi.assign(rank, 0);
  resize.roi.resize(2 * rank, 1);
  if (!roi) return {};
  Axes starts_and_ends = axes;
  for (const int64_t axis : axes) starts_and_ends.push_back(rank + axis);
  VKC_ASSIGN(resize.roi, placed("roi bounds", call.floats_of(*roi, "roi"), starts_and_ends, resize.roi));
  return {};
}

/// Integers are interpolated as floats, then rounded and saturated.
Value apply_resize(const Resize& resize, const Value& x) {
  if (resize.mode == Resize::Mode::nearest || is_float(x.dtype())) return apply(resize, {x});
  return saturated(round(apply(resize, {cast(x, size_of(x.dtype()) <= 2 ? f32 : f64)})), x.dtype());
}

/// Upsample, and Resize in opset 10.
Outputs import_upsample(Call& call) {
  const Value x = call.input(0);
  Resize resize{.mode = Resize::Mode::nearest,
                .coordinates = Resize::Coordinates::asymmetric,
                .rounding = Resize::Rounding::floor};
  read_choice(call, "mode", std::span(Resize::mode_names).first(2), resize.mode);
  Value scales;
  if (call.opset() < 9) {
    const auto given = call.required<Floats>("scales");
    VKC_ASSIGN(const Tensor tensor, make_tensor(f32, {std::ssize(given)}, given));
    scales = call.builder().constant(tensor);
  } else {
    scales = call.input(1);
  }
  VKC_TRY(size_by_scales(call, x, axis_range(0, x.rank()), scales, resize));
  if (resize.mode != Resize::Mode::nearest) return apply_resize(resize, x);

  // Nearest rounds up along the axes that shrink, and down along the others.
  Resize shrink = resize;
  shrink.rounding = Resize::Rounding::ceil;
  shrink.sizes = x.dims();
  shrink.scales.assign(x.rank(), 1);
  for (size_t axis = 0; axis < resize.scales.size(); ++axis) {
    if (resize.scales[axis] >= 1) continue;
    std::swap(shrink.scales[axis], resize.scales[axis]);
    shrink.sizes[axis] = resize.sizes[axis];
  }
  return apply(resize, {shrink.sizes == x.dims() ? x : apply(shrink, {x})});
}

Outputs import_resize(Call& call) {
  if (call.opset() < 11) return import_upsample(call);
  const Value x = call.input(0);
  Resize resize{.mode = Resize::Mode::nearest,
                .cubic_a = call.real("cubic_coeff_a", -0.75),
                .exclude_outside = call.flag("exclude_outside"),
                .antialias = call.flag("antialias"),
                .extrapolation = call.real("extrapolation_value", 0)};
  read_choice(call, "mode", Resize::mode_names, resize.mode);
  read_choice(call, "coordinate_transformation_mode", Resize::coordinates_names, resize.coordinates);
  read_choice(call, "nearest_mode", Resize::rounding_names, resize.rounding);
  VKC_ASSIGN(const Axes axes,
             resolve_axes(call.attribute<Ints>("axes").value_or(axis_range(0, x.rank())), x.rank()));
  const std::optional<Value> scales = nonempty_input(call, 2);
  const std::optional<Value> sizes = nonempty_input(call, 3);
  if (scales && !sizes) {
    call.ignore("keep_aspect_ratio_policy");
    VKC_TRY(size_by_scales(call, x, axes, *scales, resize));
  } else if (sizes && !scales) {
    VKC_TRY(size_by_sizes(call, x, axes, *sizes, resize));
  } else {
    return invalid("expected either scales or sizes, found {}", scales ? "both" : "neither");
  }
  VKC_TRY(read_region(call, x.rank(), axes, resize));
  return apply_resize(resize, x);
}

constexpr Operator resize_rows[] = {
    {"Resize", 10, import_resize,
     "`scales`, `sizes` and `roi` must be known. Keeping the aspect ratio needs fixed sizes."},
    {"Upsample", 7, import_upsample, "`scales` must be known."},
};

}  // namespace

Operators resize_operators() { return resize_rows; }

}  // namespace vkc::onnx

// The primitives slide over two axes. One axis is given a height of 1; more are reduced to two, one by one.
#include "builder/arguments.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "pool/pool.h"

namespace vkc {
namespace {

template <class T>
std::vector<T> all_but_first(const std::vector<T>& items) {
  return {items.begin() + 1, items.end()};
}

WindowOptions without_depth(const WindowOptions& window) {
  return {all_but_first(window.strides), all_but_first(window.dilations), all_but_first(window.pads_begin),
          all_but_first(window.pads_end)};
}

/// The window of one or two axes, as the primitives take it.
Window planar(const WindowOptions& window) {
  if (window.strides.size() == 2)
    return {window.strides, window.dilations, window.pads_begin, window.pads_end};
  return {
      {1, window.strides[0]}, {1, window.dilations[0]}, {0, window.pads_begin[0]}, {0, window.pads_end[0]}};
}

Value as_planes(const Value& x) { return x.rank() == 3 ? unsqueeze(x, {2}) : x; }

Value planar_conv(const Primitive& op, const Value& x, const Value& weights, const Value& bias) {
  const Value y = apply(op, {as_planes(x), as_planes(weights), bias});
  return x.rank() == 3 ? squeeze(y, {2}) : y;
}

/// [N, C, D, ...] to [N * positions, C * taps, ...], where `sources` [positions, taps] says which depth
/// each tap reads. A source outside the input reads zeros.
Value fold_depth_taps(const Value& x, const Value& sources) {
  const Value depth = dim_scalar(x, x.dim(2));
  Dims one_plane(x.rank(), 0);
  one_plane[2] = 1;
  const Value padded = pad(x, Dims(x.rank(), 0), one_plane);
  const Value taps = take(padded, where(less(sources, 0), depth, minimum(sources, depth)), 2);
  const Dims folded = {x.dim(0) * sources.dim(0), x.dim(1) * sources.dim(1)};
  return reshape(move_axis(taps, 2, 1), joined({folded, dims_between(x, 3, x.rank())}));
}

/// [N * depth, M, ...] to [N, M, depth, ...].
Value unfold_depth(const Value& y, const Dim& batch, const Dim& depth) {
  return move_axis(reshape(y, joined({{batch, depth}, dims_between(y, 1, y.rank())})), 1, 2);
}

Value merge_with_next_axis(const Value& x, int64_t axis) {
  const Dim merged = x.dim(axis) * x.dim(axis + 1);
  return reshape(x, joined({dims_between(x, 0, axis), {merged}, dims_between(x, axis + 2, x.rank())}));
}

bool covers_whole_image(const Value& x, const Shape& kernel, const WindowOptions& window) {
  const Dims none(kernel.size(), 0);
  return dims_between(x, 2, x.rank()) == to_dims(kernel) && window.pads_begin == none &&
         window.pads_end == none && window.dilations == Shape(kernel.size(), 1);
}

Value pool(op::Pool::Kind kind, const Value& x, const Shape& kernel, const PoolOptions& options) {
  const bool is_max = kind == op::Pool::Kind::max;
  const std::string_view call = is_max ? "max_pool" : "average_pool";
  VKC_ASSIGN_OR_REFUSE(x, call, const WindowOptions window, complete_window(options.window, x.rank() - 2));
  if (kernel.size() != window.strides.size()) {
    return refuse(x, call,
                  invalid("expected a kernel size for each spatial axis of shape {}, found {}",
                          to_string(x.dims()), to_list(kernel)));
  }
  if (covers_whole_image(x, kernel, window)) return (is_max ? amax : mean)(x, axis_range(2, x.rank()), true);
  const auto slide = [&](const Value& planes, const Ints& sizes, const Window& geometry) {
    return apply(op::Pool{kind, sizes, geometry, options.ceil_mode, options.count_pads}, {planes});
  };
  if (kernel.size() == 1) return squeeze(slide(as_planes(x), {1, kernel[0]}, planar(window)), {2});
  if (kernel.size() == 2) return slide(x, kernel, planar(window));

  const Value slices = pool(kind, merge_with_next_axis(x, 1), all_but_first(kernel),
                            {without_depth(window), options.ceil_mode, options.count_pads});
  const Dims plane = dims_between(slices, 2, slices.rank());
  const Window along_depth = {
      {window.strides[0], 1}, {window.dilations[0], 1}, {window.pads_begin[0], 0}, {window.pads_end[0], 0}};
  const Value columns = reshape(slices, {x.dim(0), x.dim(1), x.dim(2), element_count(plane)});
  const Value y = slide(columns, {kernel[0], 1}, along_depth);
  return reshape(y, joined({dims_between(y, 0, 3), plane}));
}

}  // namespace

Value conv(const Value& x, const Value& weights, const ConvOptions& options) {
  VKC_ASSIGN_OR_REFUSE(x, "conv", const WindowOptions window, conv_window(x, weights, options));
  const Value bias = options.bias ? *options.bias : filled(x, {weights.dim(0)}, 0, x.dtype());
  if (x.rank() <= 4) return planar_conv(op::Conv{planar(window), options.groups}, x, weights, bias);

  const Dim room =
      x.dim(2) + window.pads_begin[0] + window.pads_end[0] - window_extent(window, 0, weights.dim(2));
  const Dim depth = floor_div(room, window.strides[0]) + 1;
  const Value folded = fold_depth_taps(x, window_sources(x, window, 0, depth, weights.dim(2)));
  const Value y =
      conv(folded, merge_with_next_axis(weights, 1), {without_depth(window), options.groups, bias});
  return unfold_depth(y, x.dim(0), depth);
}

Value conv_transpose(const Value& x, const Value& weights, const ConvOptions& options) {
  VKC_ASSIGN_OR_REFUSE(x, "conv_transpose", const WindowOptions window, conv_window(x, weights, options));
  const Value bias =
      options.bias ? *options.bias : filled(x, {weights.dim(1) * options.groups}, 0, x.dtype());
  if (x.rank() <= 4) return planar_conv(op::ConvTranspose{planar(window), options.groups}, x, weights, bias);

  const int64_t stride = window.strides[0];
  const Dim depth = (x.dim(2) - 1) * stride + window_extent(window, 0, weights.dim(2)) -
                    window.pads_begin[0] - window.pads_end[0];
  // Tap k of output position p reads input (p + pad - k * dilation) / stride, where that is whole.
  const Value positions = arange(Builder::of(x), depth) + dim_scalar(x, window.pads_begin[0]);
  const Value offsets =
      unsqueeze(positions, {1}) - arange(Builder::of(x), weights.dim(2)) * window.dilations[0];
  const Value folded = fold_depth_taps(x, where(equal(mod(offsets, stride), 0), offsets / stride, -1));
  const Value y = conv_transpose(folded, merge_with_next_axis(move_axis(weights, 2, 1), 0),
                                 {without_depth(window), options.groups, bias});
  return unfold_depth(y, x.dim(0), depth);
}

Value max_pool(const Value& x, const Shape& kernel, const PoolOptions& options) {
  // float32 holds every 8- and 16-bit integer.
  const Value floats = is_integer(x.dtype()) && size_of(x.dtype()) <= 2 ? cast(x, f32) : x;
  return cast(pool(op::Pool::Kind::max, floats, kernel, options), x.dtype());
}

Value average_pool(const Value& x, const Shape& kernel, const PoolOptions& options) {
  return pool(op::Pool::Kind::average, x, kernel, options);
}

}  // namespace vkc

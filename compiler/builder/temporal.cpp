// Carrying a result from one frame to the next.
#include "builder/arguments.h"
#include "common/shape_rules.h"
#include "vkc/functions/image.h"

namespace vkc {
namespace {

/// [1, 2, h, w]: the centre of each pixel, from -1 to 1.
Value pixel_centres(const Value& like) {
  const auto along = [&](const Dim& size) {
    return (arange(Builder::of(like), size, f32) * 2 + 1) / dim_scalar(like, size, f32) - 1;
  };
  const Dims plane = {1, like.dim(2), like.dim(3)};
  return stack({broadcast_to(along(plane[2]), plane), broadcast_to(unsqueeze(along(plane[1]), {1}), plane)},
               1);
}

Value channels_last(const Value& x) { return transpose(x, {0, 2, 3, 1}); }

}  // namespace

Value warp(const Value& previous, const Value& motion) {
  if (previous.rank() != 4 || motion.rank() != 4 || motion.dtype() != f32 || differ(motion.dim(1), 2)) {
    return refuse(previous, "warp",
                  invalid("expected NxCxHxW, and motion as float32 Nx2xHxW; found {} and {} {}",
                          to_string(previous.dims()), name_of(motion.dtype()), to_string(motion.dims())));
  }
  const Value centres = pixel_centres(previous);
  Value moved = motion;
  if (dims_between(motion, 2, 4) != dims_between(previous, 2, 4)) {
    const Value grid =
        broadcast_to(channels_last(centres), {motion.dim(0), previous.dim(2), previous.dim(3), 2});
    moved = grid_sample(motion, grid, {.padding = SamplePadding::border});
  }
  const Value size = cast(from_dims(Builder::of(previous), {motion.dim(3), motion.dim(2)}), f32);
  const Value sources = channels_last(centres - moved * (2 / reshape(size, {2, 1, 1})));
  if (is_float(previous.dtype())) return grid_sample(previous, sources);
  return cast(grid_sample(cast(previous, f32), sources, {.interpolation = Interpolation::nearest}),
              previous.dtype());
}

// The state is a weighted sum of the frames so far, and in one more channel the sum of the weights. Dividing
// by that gives the first frame, and whatever moves into view, its full strength at once.
Value smooth_over_time(const Value& current, const std::string& state, const SmoothingOptions& options) {
  constexpr std::string_view call = "smooth_over_time";
  if (current.rank() != 4 || current.dtype() != f32 || !is_static(current.dims())) {
    return refuse(
        current, call,
        invalid("expected float32 NxCxHxW of a fixed size, found {} {}; smooth the scores or the matte, "
                "at the model's size",
                name_of(current.dtype()), to_string(current.dims())));
  }
  if (const double number = options.memory.number();
      !options.memory.value() && !(number >= 0 && number < 1)) {
    return refuse(current, call, invalid("expected a memory from 0 to just under 1, found {}", number));
  }
  Shape shape = to_shape(current.dims());
  const int64_t channels = shape[1]++;
  VKC_ASSIGN_OR_REFUSE(current, call, Tensor nothing, Tensor::zeros(f32, shape));
  Builder builder = Builder::of(current);
  Value past = builder.parameter(state, std::move(nothing));
  if (options.motion) past = warp(past, *options.motion);
  const Value present = pad(current, {0, 0, 0, 0}, {0, 1, 0, 0}, 1);
  const Value sums = past * clip(value_of(options.memory, current, f32, call), 0, 0.9999) + present;
  builder.output(state + "_next", sums);
  return slice(sums, 1, 0, channels) / slice(sums, 1, channels, channels + 1);
}

}  // namespace vkc

#include "gpu/call.h"
#include "gpu/pixels.h"
#include "paint_image/paint_image.h"
#include "resize/resampling.h"
#include "shaders/paint_image.h"
#include "shaders/paint_image_planes.h"

namespace vkc::op {
namespace {

using Format = PaintImage::Format;

/// Four pixels to an invocation, and for each a loop over lanes that a driver may leave rolled.
constexpr int64_t loops_per_slice = 24;

template <class Launch>
void bind_inputs(GpuCall& call, const PaintImage& op, Launch& launch) {
  PlanBuilder& plan = call.plan;
  (op.has_frame() ? PixelBindings::of(plan, call.input(PaintImage::frame))
                  : PixelBindings::none(plan, op.width.value(), op.height.value()))
      .bind(launch);
  launch.bindings.matrix = as_uniform(plan, call.input(PaintImage::matrix));
  launch.bindings.region = as_uniform(plan, call.input(PaintImage::region));
  launch.bindings.threshold = as_uniform(plan, call.input(PaintImage::threshold));
  launch.bindings.opacity = as_uniform(plan, call.input(PaintImage::opacity));
  GpuWords colours(op.colours.begin(), op.colours.end());
  colours.resize(PaintImage::most_colours);
  launch.bindings.colours = plan.upload({PaintImage::most_colours}, std::move(colours)).resource;
}

shaders::Canvas canvas_of(const PaintImage& op, const Extent& source) {
  const auto zoom = [](int64_t size, const Dim& mapped) {
    return static_cast<float>(size) / static_cast<float>(mapped.value());
  };
  return {.source_width = narrow(source.width),
          .source_height = narrow(source.height),
          .channels = narrow(source.channels),
          .zoom_x = zoom(source.width, op.mapped_width),
          .zoom_y = zoom(source.height, op.mapped_height),
          .gain = static_cast<float>(op.gain),
          .bias = static_cast<float>(op.bias),
          .colour_count = narrow(std::ssize(op.colours)),
          .background = static_cast<uint32_t>(op.background)};
}

template <class Launch>
void dispatch_painting(GpuCall& call, const PaintImage& op, Launch launch) {
  PlanBuilder& plan = call.plan;
  GpuTensor& output = call.output();
  const Extent source = Extent::of(call.input().shape);
  bind_inputs(call, op, launch);
  launch.constants.element = element_kind(call.input().dtype);
  launch.constants.reading = static_cast<int32_t>(op.reading);
  launch.constants.paint = static_cast<int32_t>(op.paint);
  launch.constants.format = static_cast<int32_t>(op.format);
  launch.constants.thresholds = op.thresholds;
  launch.constants.swaps_red_and_blue = op.swaps_red_and_blue;
  launch.constants.encodes_srgb = op.encodes_srgb;
  launch.push.canvas = canvas_of(op, source);
  if (op.reading == PaintImage::Reading::highest)
    plan.need_loop_iterations((source.slices() + 2) * loops_per_slice);

  const auto dispatch = [&](const View& result, int64_t first, int64_t count) {
    launch.bindings.result = result.resource;
    launch.push.canvas.result_start = narrow(result.start);
    launch.push.canvas.first_invocation = narrow(first);
    launch.push.canvas.invocations = narrow(count);
    plan.dispatch(launch, count);
  };
  const bool is_view = op.format == Format::words || op.format == Format::r32f;
  const View result = is_view ? allocate_view(plan, output) : allocate_pixels(plan, output);
  if (op.format == Format::words && output.shape[1] > 1) {
    return dispatch(result, 0, source.slices() * op.width.value() * op.height.value());
  }
  const int64_t words_each = op.format == Format::rgba16f ? 2 : 1;
  const int64_t invocations = element_count(result.shape) / words_each;
  const int64_t at_once = plan.max_window_words() / words_each;
  for (int64_t first = 0; first < invocations; first += at_once) {
    const int64_t count = std::min(at_once, invocations - first);
    dispatch(plan.window(result, first * words_each, count * words_each), first, count);
  }
}

void paint_planes(GpuCall& call, const PaintImage& op, const Resampled& read) {
  shaders::PaintImagePlanes launch = {.bindings = {.table = read.upload_table(call.plan)}};
  read.bind(launch);
  dispatch_painting(call, op, launch);
}

}  // namespace

bool paints_resized(const PaintImage& op, const Resize& resize) {
  if (op.reading != PaintImage::Reading::highest) return false;
  const Extent scores = Extent::of(to_shape(resize.sizes));
  // Each pixel of the picture resizes its own four scores, so scores much smaller than it are better stored.
  return 2 * scores.pixels() >= op.width.value() * op.height.value() &&
         2 * (scores.width + scores.height + 1) <= DeviceTraits().max_texels;
}

Status paint_resized(GpuCall& call, const PaintImage& op, const Resize& resize, GpuTensor& source) {
  paint_planes(call, op, Resampled::of(call.plan, resize, source, 1));
  return {};
}

Status PaintImage::lower(GpuCall& call) const {
  if (const std::optional<Packed> source = call.input().packed) {
    paint_planes(call, *this, {*source});
    return {};
  }
  const View source = view_of(call.plan, call.input());
  dispatch_painting(call, *this,
                    shaders::PaintImage{.bindings = {.source = source.resource},
                                        .push = {.source_start = narrow(source.start),
                                                 .channel_stride = narrow(source.strides[1]),
                                                 .row_stride = narrow(source.strides[2]),
                                                 .column_stride = narrow(source.strides[3])}});
  return {};
}

}  // namespace vkc::op

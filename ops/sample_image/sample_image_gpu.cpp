#include "gpu/call.h"
#include "gpu/pixels.h"
#include "gpu/tuning.h"
#include "sample_image/sample_image.h"
#include "shaders/place_image.h"
#include "shaders/sample_image.h"
#include "shaders/sample_image_planes.h"

namespace vkc::op {
namespace {

/// For a kernel that includes shaders/image/placement.glsl.
template <class Launch>
void bind_framing(GpuCall& call, const Framing& framing, Launch& launch) {
  const View boxes = contiguous_view_of(call.plan, call.input(0));
  launch.bindings.boxes = boxes.resource;
  launch.bindings.rotation = as_uniform(call.plan, call.input(1));
  launch.bindings.flip = as_uniform(call.plan, call.input(2));
  launch.constants.fit = static_cast<int32_t>(framing.fit);
  launch.constants.centres_letterbox = framing.centres_letterbox;
  launch.constants.boxes_are_relative = framing.boxes_are_relative;
  launch.constants.rotation_is_float = is_float(call.input(1).dtype);
  launch.push.crops = {.start = narrow(boxes.start),
                       .count = narrow(boxes.shape[0]),
                       .width = narrow(framing.width.value()),
                       .height = narrow(framing.height.value())};
}

/// How many invocations share an antialiased pixel: enough to keep the device busy, and each within the
/// number of loop iterations that the driver allows.
int32_t choose_team(PlanBuilder& plan, const Shape& image, double radius, int64_t pixels) {
  const auto taps = static_cast<int64_t>(2 * radius) + 2;
  const int64_t rows = std::min(taps, image[0]);
  const int64_t columns = std::min(taps, image[1]);
  const auto iterations = [&](int64_t team) { return rows * (div_up(columns, team) + 2) + 64; };
  const Tuning& tuning = plan.tuning();
  int32_t team = 1;
  while (team < std::min(tuning.max_team, tuning.group_size) && team < columns / 8 &&
         pixels * team < tuning.busy_invocations) {
    team *= 2;
  }
  while (team < tuning.group_size && iterations(team) >= plan.device().max_loop_iterations) team *= 2;
  plan.need_loop_iterations(iterations(team));
  return team;
}

template <class Launch>
void dispatch_sampling(GpuCall& call, const SampleImage& op, Launch launch) {
  GpuTensor& image = call.input(3);
  PixelBindings::of(call.plan, image).bind(launch);
  bind_framing(call, op.framing, launch);
  const int64_t pixels = element_count(call.output().shape) / op.channel_count();
  const double radius = op.widest_radius(image.shape);
  launch.constants.team_size = op.antialias ? choose_team(call.plan, image.shape, radius, pixels) : 1;
  launch.constants.antialiases = op.antialias;
  launch.constants.decodes_srgb = op.decodes_srgb;
  launch.constants.channels = static_cast<int32_t>(op.channels);
  launch.push.widest_radius = static_cast<float>(radius);
  for (size_t i = 0; i < op.pad.size(); ++i) {
    launch.push.pad[i] = static_cast<float>(op.pad[i]);
    launch.push.gain[i] = static_cast<float>(op.gain[i]);
    launch.push.bias[i] = static_cast<float>(op.bias[i]);
  }
  call.plan.dispatch(launch, pixels * launch.constants.team_size);
}

}  // namespace

Status SampleImage::lower(GpuCall& call) const {
  GpuTensor& output = call.output();
  if (output.wanted_packed) {
    const Packed result = allocate_packed(call.plan, output);
    dispatch_sampling(call, *this,
                      shaders::SampleImagePlanes{.bindings = {.result = result.resource},
                                                 .push = {.result = result.planes()}});
    return {};
  }
  const Ints order = output.wanted_channels_last ? Ints{0, 2, 3, 1} : Ints{0, 1, 2, 3};
  const View result =
      call.plan.allocate(permuted(output.shape, order)).transposed(inverse_permutation(order));
  output.view = result;
  dispatch_sampling(call, *this,
                    shaders::SampleImage{.bindings = {.result = result.resource},
                                         .push = {.result_start = narrow(result.start),
                                                  .channels = narrow(channel_count()),
                                                  .channel_stride = narrow(result.strides[1]),
                                                  .pixel_stride = narrow(result.strides[3])}});
  return {};
}

Status PlaceImage::lower(GpuCall& call) const {
  const View matrices = allocate_view(call.plan, *call.outputs[0]);
  const View regions = allocate_view(call.plan, *call.outputs[1]);
  shaders::PlaceImage launch = {
      .bindings = {.matrices = matrices.resource, .regions = regions.resource},
      .push = {.image_size = {narrow(image_width.value()), narrow(image_height.value())},
               .matrices_start = narrow(matrices.start),
               .regions_start = narrow(regions.start)}};
  bind_framing(call, framing, launch);
  call.plan.dispatch(launch, regions.shape[0]);
  return {};
}

}  // namespace vkc::op

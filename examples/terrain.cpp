// A model between two passes of an app's frame. The app's compute shader writes heights into its own buffer,
// vkc turns them into the steepness of the ground in the app's R32F image, and the app draws that. All three
// are in one command buffer, and nothing passes through the host.
#include <cinttypes>
#include <cstdio>

#include "glsl.h"
#include "support.h"
#include "vkc/functions.h"
#include "vkc/functions/image.h"
#include "with_engine.h"

using example::must;

constexpr std::int64_t width = 256, height = 192;

/// Central differences, which leave out a border of one cell.
vkc::Result<vkc::Model> steepness() {
  using vkc::Slice;
  vkc::Builder builder;
  const vkc::Value heights = builder.input("heights", vkc::f32, {height, width});
  const Slice before = {0, -2}, inner = {1, -1};
  const vkc::Value east = heights[{inner, Slice{2, width}}] - heights[{inner, before}];
  const vkc::Value south = heights[{Slice{2, height}, inner}] - heights[{before, inner}];
  const vkc::Value slope = vkc::sqrt(east * east + south * south) / 2;
  builder.image_output("slope", vkc::to_image(slope, {.format = vkc::PixelFormat::r32f}));
  return vkc::compile(builder);
}

int main(int argc, char** argv) {
  const auto paths = example::arguments(argc, argv, {"OUT.png"});
  const auto app = example::start_engine();
  engine::Resources resources(app->handles());
  const vkc::VulkanBuffer heights = must(resources.buffer(width * height * sizeof(float)));
  const engine::Image slope = must(resources.image(VK_FORMAT_R32_SFLOAT, {width - 2, height - 2}));
  const engine::Target screen = must(resources.off_screen(slope.size));
  const engine::Pipeline waves = must(resources.compute(glsl::waves_comp, {engine::storage_buffer}));
  const engine::Pipeline picture =
      must(resources.graphics(screen.pass, glsl::screen_vert, glsl::picture_frag, {engine::sampled_image}));

  // The buffer and the image are handed over once.
  const vkc::Device device = must(vkc::adopt_device(app->handles()));
  vkc::Session session = must(must(steepness()).create_session(device));
  must(session.set_input("heights", must(vkc::wrap_buffer(device, heights, vkc::f32, {height, width}))));
  must(session.set_output("slope", must(vkc::wrap_image_output(device, example::describe(slope)))));

  for (int step = 0; step < 10; ++step) {
    const engine::Frame frame = must(app->begin_frame());
    must(frame.use(waves, {heights}));
    frame.push(waves, static_cast<float>(step));
    vkCmdDispatch(frame.commands, width / 8, height / 8, 1);

    // vkc brings the barriers on both sides, and leaves the image ready to be sampled.
    must(vkc::record(session, frame.commands));

    frame.begin_pass(screen);
    must(frame.use(picture, {slope}));
    frame.push(picture, std::int32_t{0});
    vkCmdDraw(frame.commands, 3, 1, 0, 0);
    frame.end_pass();
    must(app->end_frame(frame));
  }
  example::save_screen(*app, screen.image, paths[0]);
  std::printf("vkc made %" PRIu64 " uploads and %" PRIu64 " readbacks\n", device.transfers().uploads,
              device.transfers().readbacks);
}

// An app that owns its Vulkan device and keeps three frames in flight. Each frame it draws a scene, hands the
// VkImage to two models that share a budget, records their chunk into its own command buffer, and draws the
// newest mask and boxes from GPU memory. vkc reads nothing back, and never waits.
//
//   vkc compile deeplab.onnx --mean 127.5 --std 127.5 --add-palette --add-resize source
//   vkc compile yolox.onnx --bgr --fit letterbox --anchor top-left --pad 114 --add-detect yolox
//   build/examples/renderer deeplab.vkc yolox.vkc photo.jpg last_frame.png
#include <cinttypes>
#include <cstdio>

#include "glsl.h"
#include "support.h"
#include "vkc/model.h"
#include "vkc/stream_vulkan.h"
#include "with_engine.h"

using example::must;
using namespace std::chrono_literals;

/// The app's own drawing.
class Renderer {
 public:
  Renderer(engine::Resources& resources, const vkc::Tensor& photo)
      : size_{static_cast<std::uint32_t>(photo.shape()[1]), static_cast<std::uint32_t>(photo.shape()[0])},
        photo_rows_(must(resources.host_buffer(photo.bytes()))),
        photo_(must(resources.image(engine::rgba8, size_))),
        scene_(must(resources.off_screen(size_))),
        screen_(must(resources.off_screen(size_))),
        picture_(must(resources.graphics(screen_.pass, glsl::screen_vert, glsl::picture_frag,
                                         {engine::sampled_image}))),
        mask_(must(
            resources.graphics(screen_.pass, glsl::screen_vert, glsl::mask_frag, {engine::storage_buffer}))),
        boxes_(must(
            resources.graphics(screen_.pass, glsl::box_vert, glsl::box_frag, {engine::storage_buffer}))) {}

  const engine::Image& scene() const { return scene_.image; }
  const engine::Image& screen() const { return screen_.image; }

  /// The photo slides to the right, a pixel in each frame, and starts again.
  void draw_scene(const engine::Frame& frame) const {
    if (frame.number == 0) frame.copy(photo_rows_, photo_);
    frame.begin_pass(scene_);
    draw_picture(frame, photo_, static_cast<std::int32_t>(frame.number % 32));
    frame.end_pass();
  }

  void draw_screen(const engine::Frame& frame, const std::optional<vkc::StreamResult>& mask,
                   const std::optional<vkc::StreamResult>& found) const {
    frame.begin_pass(screen_);
    draw_picture(frame, scene_.image, 0);
    if (mask) {
      must(frame.use(mask_, {must(vkc::vulkan_buffer(must(mask->output("palette"))))}));
      frame.push(mask_, size_);
      vkCmdDraw(frame.commands, 3, 1, 0, 0);
    }
    if (found) {
      // Only the GPU knows how many boxes there are.
      const vkc::VulkanBuffer count = must(vkc::vulkan_buffer(must(found->draw_arguments("boxes"))));
      must(frame.use(boxes_, {must(vkc::vulkan_buffer(must(found->output("boxes"))))}));
      frame.push(boxes_, size_);
      vkCmdDrawIndirect(frame.commands, count.buffer, count.offset, 1, 0);
    }
    frame.end_pass();
  }

 private:
  void draw_picture(const engine::Frame& frame, const engine::Image& image, std::int32_t shift) const {
    must(frame.use(picture_, {image}));
    frame.push(picture_, shift);
    vkCmdDraw(frame.commands, 3, 1, 0, 0);
  }

  VkExtent2D size_;
  engine::HostBuffer photo_rows_;
  engine::Image photo_;
  engine::Target scene_, screen_;
  engine::Pipeline picture_, mask_, boxes_;
};

int main(int argc, char** argv) {
  const auto paths = example::arguments(argc, argv, {"SEGMENTER.vkc", "DETECTOR.vkc", "PHOTO", "OUT.png"});
  const auto app = example::start_engine();
  engine::Resources resources(app->handles());
  const Renderer renderer(resources, example::load_photo(paths[2]));

  const vkc::Device device = must(vkc::adopt_device(app->handles()));
  const vkc::DeviceTensor scene = must(vkc::wrap_image_input(device, example::describe(renderer.scene())));
  const vkc::Scheduler scheduler = must(vkc::Scheduler::create(device));
  vkc::Stream segmenter = must(must(vkc::Model::load(paths[0])).create_stream(scheduler, {}));
  vkc::Stream detector =
      must(must(vkc::Model::load(paths[1])).create_stream(scheduler, {.draws = {{"boxes"}}}));

  for (bool is_last = false; !is_last;) {
    const engine::Frame frame = must(app->begin_frame());
    scheduler.frames_complete(frame.number - engine::frames_in_flight);
    renderer.draw_scene(frame);

    // The chunk copies the scene first, so the next frame may draw over it.
    must(segmenter.submit(scene, frame.number));
    must(detector.submit(scene, frame.number));
    must(vkc::record(scheduler, 4ms, frame.commands, frame.number));

    // Each is leased until this frame is reported complete.
    const auto mask = segmenter.latest(frame.number), found = detector.latest(frame.number);
    renderer.draw_screen(frame, mask, found);
    must(app->end_frame(frame));

    is_last = mask && found && std::min(mask->tag(), found->tag()) >= 20;
    if (is_last) {
      std::printf("frame %" PRId64 " shows the mask of frame %" PRIu64 " and the boxes of frame %" PRIu64
                  "\n",
                  frame.number, mask->tag(), found->tag());
    }
  }
  example::save_screen(*app, renderer.screen(), paths[3]);
  std::printf("vkc made %" PRIu64 " readbacks\n", device.transfers().readbacks);
}

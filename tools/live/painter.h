// Draws a frame, a result over it, and a line of text. Results stay in GPU memory.
#pragma once

#include "engine.h"
#include "live/atlas.h"
#include "live/show.h"
#include "vkc/device_tensor.h"

namespace vkc::cli {

class Painter {
 public:
  static Result<std::unique_ptr<Painter>> create(engine::Engine& engine, VkRenderPass pass, const Show& show,
                                                 Atlas atlas);

  /// Takes the pixels to draw from now on.
  Status set_frame(const engine::Frame& frame, const DeviceTensor& pixels);
  /// Needs set_frame().
  Status draw(const engine::Frame& frame, const engine::Target& target,
              const std::optional<StreamResult>& result, std::string_view text);

 private:
  struct Rect {
    float x, y, width, height;
  };
  /// An image that follows the size of what it holds.
  struct Texture {
    engine::Resources resources;
    engine::Image image = {};
  };

  Painter(engine::Engine& engine, const Show& show, Atlas atlas);
  Status create_objects(VkRenderPass pass);
  Status fit(Texture& texture, const DeviceTensor& pixels);
  Status set_picture(const engine::Frame& frame, const StreamResult& result);

  void draw_quad(const engine::Frame& frame, Rect to, Rect from, std::array<float, 4> colour) const;
  Result<Rect> draw_image(const engine::Frame& frame, const engine::Image& image, float opacity) const;
  Status draw_captions(const engine::Frame& frame, const StreamResult& result, Rect shown) const;
  Status draw_text(const engine::Frame& frame, std::string_view text) const;

  engine::Engine& engine_;
  Show show_;
  Atlas atlas_;
  engine::Resources own_;
  engine::Pipeline to_rgba_, quads_, captions_;
  engine::HostBuffer letter_rows_, strips_;
  engine::Image letters_;
  bool has_letters_ = false;

  Texture frame_, picture_;
  std::optional<std::uint64_t> picture_tag_;
  std::array<float, 2> screen_ = {};
};

}  // namespace vkc::cli

#include "live/painter.h"

#include <cmath>

#include "glsl.h"
#include "gpu/tensor_storage.h"

namespace vkc::cli {
namespace {

constexpr std::array<float, 4> white = {1, 1, 1, 1};

Result<VulkanBuffer> buffer_of(const Result<DeviceTensor>& tensor) {
  VKC_TRY(tensor);
  return vulkan_buffer(*tensor);
}

VulkanBuffer as_buffer(const BufferRange& range) {
  return {range.buffer, range.info().offset, range.info().range};
}

std::array<float, 2> size_of(const engine::Image& image) {
  return {static_cast<float>(image.size.width), static_cast<float>(image.size.height)};
}

}  // namespace

Painter::Painter(engine::Engine& engine, const Show& show, Atlas atlas)
    : engine_(engine),
      show_(show),
      atlas_(std::move(atlas)),
      own_(engine.handles()),
      frame_{engine::Resources(engine.handles())},
      picture_{engine::Resources(engine.handles())} {}

Result<std::unique_ptr<Painter>> Painter::create(engine::Engine& engine, VkRenderPass pass, const Show& show,
                                                 Atlas atlas) {
  std::unique_ptr<Painter> painter(new Painter(engine, show, std::move(atlas)));
  VKC_TRY(painter->create_objects(pass));
  return painter;
}

Status Painter::create_objects(VkRenderPass pass) {
  using engine::sampled_image, engine::storage_buffer;
  VKC_ASSIGN(to_rgba_,
             own_.compute(glsl::to_rgba_comp, {engine::storage_image, storage_buffer, storage_buffer,
                                               storage_buffer, engine::uniform_buffer}));
  VKC_ASSIGN(quads_, own_.graphics(pass, glsl::quad_vert, glsl::quad_frag, {sampled_image}));
  VKC_ASSIGN(captions_,
             own_.graphics(pass, glsl::captions_vert, glsl::quad_frag,
                           {sampled_image, storage_buffer, storage_buffer, storage_buffer, storage_buffer}));
  VKC_ASSIGN(letter_rows_, own_.host_buffer(std::as_bytes(std::span(atlas_.image.pixels))));
  VKC_ASSIGN(strips_, own_.host_buffer(std::as_bytes(std::span(atlas_.strips))));
  VKC_ASSIGN(letters_, own_.image(engine::rgba8, {static_cast<uint32_t>(atlas_.image.width),
                                                  static_cast<uint32_t>(atlas_.image.height)}));
  return {};
}

Status Painter::fit(Texture& texture, const DeviceTensor& pixels) {
  const VkExtent2D size = {static_cast<uint32_t>(pixels.shape()[1]),
                           static_cast<uint32_t>(pixels.shape()[0])};
  if (size.width == texture.image.size.width && size.height == texture.image.size.height) return {};
  VKC_TRY(engine_.wait_idle());
  texture.resources.clear();
  VKC_ASSIGN(texture.image, texture.resources.image(engine::rgba8, size, VK_IMAGE_USAGE_STORAGE_BIT));
  return {};
}

/// The pixels are still in the source's format, and are read as the model reads them.
Status Painter::set_frame(const engine::Frame& frame, const DeviceTensor& pixels) {
  VKC_TRY(fit(frame_, pixels));
  const engine::Image& image = frame_.image;
  const TensorStorage& storage = *DeviceTensorAccess::storage(pixels);
  const VulkanBuffer bytes = as_buffer(storage.elements());
  frame.barrier(image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  VKC_TRY(frame.use(to_rgba_, {{image, VK_IMAGE_LAYOUT_GENERAL},
                               bytes,
                               bytes,
                               bytes,
                               as_buffer(storage.range().part(0, image_header_bytes))}));
  vkCmdDispatch(frame.commands, (image.size.width + 7) / 8, (image.size.height + 7) / 8, 1);
  frame.barrier(image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  return {};
}

Status Painter::set_picture(const engine::Frame& frame, const StreamResult& result) {
  if (std::exchange(picture_tag_, result.tag()) == result.tag()) return {};
  VKC_ASSIGN(const DeviceTensor pixels, result.output(Show::picture));
  VKC_TRY(fit(picture_, pixels));
  VKC_ASSIGN(const VulkanBuffer rows, vulkan_buffer(pixels));
  frame.copy(rows, picture_.image);
  return {};
}

Status Painter::draw(const engine::Frame& frame, const engine::Target& target,
                     const std::optional<StreamResult>& result, std::string_view text) {
  const Show::Picture picture = result ? show_.picture_kind : Show::Picture::none;
  if (!std::exchange(has_letters_, true)) frame.copy(letter_rows_, letters_);
  if (result && picture != Show::Picture::none) VKC_TRY(set_picture(frame, *result));
  screen_ = size_of(target.image);

  frame.begin_pass(target);
  VKC_ASSIGN(const Rect shown,
             draw_image(frame, (picture == Show::Picture::replaces_frame ? picture_ : frame_).image, 1));
  if (picture == Show::Picture::tints_frame) VKC_TRY(draw_image(frame, picture_.image, 0.5F));
  if (result && show_.captions != Show::Captions::none) VKC_TRY(draw_captions(frame, *result, shown));
  VKC_TRY(draw_text(frame, text));
  frame.end_pass();
  return {};
}

void Painter::draw_quad(const engine::Frame& frame, Rect to, Rect from, std::array<float, 4> colour) const {
  const struct {
    Rect to, from;
    std::array<float, 4> colour;
    std::array<float, 2> screen;
  } constants = {to, from, colour, screen_};
  frame.push(quads_, constants);
  vkCmdDraw(frame.commands, 6, 1, 0, 0);
}

/// As large as fits, in the middle.
Result<Painter::Rect> Painter::draw_image(const engine::Frame& frame, const engine::Image& image,
                                          float opacity) const {
  const auto [width, height] = size_of(image);
  const float scale = std::min(screen_[0] / width, screen_[1] / height);
  const Rect to = {std::floor((screen_[0] - width * scale) / 2 + 0.25F),
                   std::floor((screen_[1] - height * scale) / 2 + 0.25F), width * scale, height * scale};
  VKC_TRY(frame.use(quads_, {image}));
  draw_quad(frame, to, {0, 0, width, height}, {1, 1, 1, opacity});
  return to;
}

Status Painter::draw_captions(const engine::Frame& frame, const StreamResult& result, Rect shown) const {
  const bool has_boxes = show_.captions == Show::Captions::on_boxes;
  VKC_ASSIGN(const VulkanBuffer labels, buffer_of(result.output(Show::labels)));
  VKC_ASSIGN(const VulkanBuffer scores, buffer_of(result.output(Show::scores)));
  VKC_ASSIGN(const VulkanBuffer boxes, has_boxes ? buffer_of(result.output(Show::boxes)) : scores);
  VKC_ASSIGN(const VulkanBuffer count,
             buffer_of(result.draw_arguments(show_.stream_options.draws[0].output)));
  VKC_TRY(frame.use(captions_, {letters_, strips_, labels, scores, boxes}));
  const auto line_height = static_cast<float>(atlas_.line_height);
  for (const bool draws_sides : {true, false}) {
    const struct {
      Rect shown;
      std::array<float, 2> frame, screen;
      float line_height;
      VkBool32 has_boxes, draws_sides;
    } constants = {shown, size_of(frame_.image), screen_, line_height, has_boxes, draws_sides};
    frame.push(captions_, constants);
    vkCmdDrawIndirect(frame.commands, count.buffer, count.offset, 1, 0);
  }
  return {};
}

/// ASCII along the bottom edge, made smaller if the screen is narrow.
Status Painter::draw_text(const engine::Frame& frame, std::string_view text) const {
  const auto line = static_cast<float>(atlas_.line_height);
  float width = 0;
  for (const char letter : text) width += atlas_.strips[letter].width;
  const float scale = std::min(1.0F, screen_[0] / width), top = screen_[1] - line * scale;
  const Atlas::Strip& solid = atlas_.strips[Atlas::solid];
  VKC_TRY(frame.use(quads_, {letters_}));
  draw_quad(frame, {0, top, width * scale, line * scale}, {solid.x + 1.5F, solid.y + 1.5F}, {0, 0, 0, 0.75F});
  float pen = 0;
  for (const char letter : text) {
    const Atlas::Strip& strip = atlas_.strips[letter];
    draw_quad(frame, {pen, top, strip.width * scale, line * scale}, {strip.x, strip.y, strip.width, line},
              white);
    pen += strip.width * scale;
  }
  return {};
}

}  // namespace vkc::cli

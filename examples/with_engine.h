// What the examples that draw share. Their Vulkan boilerplate is in tools/engine.
#pragma once

#include "engine.h"
#include "support.h"

namespace example {

inline std::unique_ptr<engine::Engine> start_engine() {
  return must(engine::Engine::create({device_options()}));
}

/// An image that is ready to be sampled whenever vkc's commands run.
inline vkc::VulkanImage describe(const engine::Image& image) {
  return {.image = image.handle,
          .format = image.format,
          .width = image.size.width,
          .height = image.size.height,
          .layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
}

/// Stands in for a display. Every frame is complete after it.
inline void save_screen(engine::Engine& app, const engine::Image& screen, const std::string& path) {
  const auto [width, height] = screen.size;
  engine::Resources resources(app.handles());
  const engine::HostBuffer rows = must(resources.host_buffer(VkDeviceSize{4} * width * height));
  const engine::Frame frame = must(app.begin_frame());
  frame.copy(screen, rows);
  must(app.end_frame(frame));
  must(app.wait_idle());
  save_png(path, must(vkc::Tensor::from_bytes(vkc::u8, {height, width, 4}, rows.memory)));
}

}  // namespace example

// The C API from a C++ test.
#pragma once

#include <doctest/doctest.h>

#include <cstring>
#include <memory>

#include "support/callers_vulkan.h"
#include "vkc/c.h"
#include "vkc/c/vulkan.h"

namespace vkc {

inline void succeeds(vkc_status status) { REQUIRE_MESSAGE(status == VKC_OK, std::string(vkc_last_error())); }

/// Calls a function whose last parameter gives a handle.
template <class T, class Function, class... Arguments>
std::shared_ptr<T> made(Function function, Arguments... arguments) {
  T* handle = nullptr;
  succeeds(function(arguments..., &handle));
  return {handle, vkc_release};
}

inline CallersVulkan& the_app() {
  static CallersVulkan app({.is_discrete = true});
  return app;
}

constexpr VkBufferUsageFlags any_use =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

template <class T>
VulkanBuffer buffer_holding(const std::vector<T>& elements) {
  const VulkanBuffer buffer = the_app().create_buffer(elements.size() * sizeof(T), any_use);
  std::memcpy(the_app().bytes_of(buffer).data(), elements.data(), buffer.bytes);
  return buffer;
}

template <class T>
std::vector<T> elements_in(const VulkanBuffer& buffer) {
  std::vector<T> elements(buffer.bytes / sizeof(T));
  std::memcpy(elements.data(), the_app().bytes_of(buffer).data(), buffer.bytes);
  return elements;
}

/// Of a 2x2 RGBA8 image.
using Quad = std::vector<std::uint8_t>;
inline const Quad quad = {1, 2, 3, 4, 10, 20, 30, 40, 50, 60, 70, 80, 100, 110, 120, 255};
inline const Quad inverted = {254, 253, 252, 251, 245, 235, 225, 215, 205, 195, 185, 175, 155, 145, 135, 0};
constexpr VkBufferImageCopy whole_quad = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                          .imageExtent = {2, 2, 1}};

/// `image` is left in the layout for a copy from it.
inline Quad pixels_in(VkImage image, VkImageLayout layout) {
  constexpr VkImageLayout reading = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  const VulkanBuffer buffer = buffer_holding(Quad(quad.size()));
  the_app().run([&](VkCommandBuffer commands) {
    record_transition(the_app().vulkan(), commands, image, {by_anything, by_copies, layout, reading});
    VKC_FIND(the_app(), vkCmdCopyImageToBuffer)(commands, image, reading, buffer.buffer, 1, &whole_quad);
  });
  return elements_in<std::uint8_t>(buffer);
}

/// From the image "camera": "picture" is its inverse, and "numbers" are its bytes as floats.
inline std::shared_ptr<vkc_model> inverting_model() {
  const auto builder = made<vkc_builder>(vkc_builder_create);
  vkc_builder* b = builder.get();
  vkc_value* floats = vkc_cast(b, vkc_image_input(b, "camera"), VKC_F32);
  vkc_image_output(b, "picture", vkc_cast(b, vkc_binary(b, VKC_SUB, vkc_number(b, 255), floats), VKC_U8));
  vkc_output(b, "numbers", floats);
  return made<vkc_model>(vkc_compile, b);
}

}  // namespace vkc

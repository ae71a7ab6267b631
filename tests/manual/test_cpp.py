"""The manual's C++ compiles against the installed headers, and its CMake finds the installed package."""

import re
from pathlib import Path

from code_blocks import blocks

# What each page's statements take for granted.
GIVEN = {
    "builder.md": """vkc::Model detector, vkc::Model model, vkc::Builder& b, vkc::Value image,
        vkc::Value previous""",
    "custom-shaders.md": "vkc::Builder& b, vkc::Value grey, vkc::Dim height, vkc::Dim width",
    "device-tensors.md": """vkc::Device device, vkc::ImageView image, vkc::Session detector,
        vkc::Session landmarks""",
    "eager.md": """vkc::Device device, vkc::DeviceTensor logits, vkc::DeviceTensor noise, vkc::DeviceTensor x,
        int frame, vkc::Dims dims""",
    "engine-integration.md": """VkInstance instance, VkPhysicalDevice physical_device, VkDevice vk_device,
        VkQueue queue, std::uint32_t family""",
    "failures.md": "vkc::Model model, vkc::Result<vkc::Device> device, vkc::Result<vkc::Session> session",
    "frames.md": """vkc::Model model, vkc::Model hand_model, vkc::Model scene_model, vkc::Device device,
        vkc::ImageView camera_image, std::uint64_t timestamp, void draw(vkc::DeviceTensor),
        vkc::Stream stream, vkc::Scheduler scheduler, vkc::DeviceTensor camera, VkCommandBuffer commands,
        std::int64_t n""",
    "heads.md": """vkc::Builder& builder, vkc::Value logits, vkc::Value photo, vkc::Model yolox,
        vkc::ImageToTensorOptions options, vkc::Model face_landmark, vkc::Session session,
        vkc::Candidates candidates, vkc::ImageMapping mapping""",
    "images.md": """vkc::Model network, vkc::Session session, std::span<const std::byte> camera_bytes,
        std::span<std::byte> screen_bytes""",
    "phones.md": """vkc::Device device, AHardwareBuffer* buffer, std::uint32_t width, std::uint32_t height,
        vkc::Stream stream, std::uint64_t timestamp""",
    "self-test.md": "vkc::Model model, vkc::Device device, void log(std::string)",
    "tuning.md": "vkc::Model model, vkc::Device device, std::string path, std::vector<vkc::Tensor> inputs",
}
# Pages name these in their prose.
HEADERS = ["device_tensor", "eager", "heads", "stream_vulkan", "vulkan"]
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)


def placed(block, text):
    return f'#line {block.line} "{block.page}"\n{text}'


def test_the_cpp_compiles(shell):
    # These are whole functions. They come first, so that no other page's headers help them.
    parts = [placed(block, block.text) for block in blocks("cpp", "api.md")]
    parts += [f'#include "vkc/{name}.h"' for name in HEADERS] + ["using namespace std::chrono_literals;"]
    for number, block in enumerate(blocks("cpp")):
        if block.page not in ("api.md", "tutorial.md"):
            statements = placed(block, INCLUDE.sub("", block.text))
            parts += INCLUDE.findall(block.text)
            parts += [f"void block_{number}({GIVEN[block.page]}) {{{{\n{statements}}}}}"]
    Path("manual.cpp").write_text("\n".join(parts))
    shell(
        "c++ -std=c++20 -fsyntax-only -Werror -Wno-unused-result $(pkg-config --cflags vkc-custom) manual.cpp"
    )


def test_the_cmake_lines_that_find_the_package_configure(shell):
    """scripts/test-packages tries FetchContent, and the lines for Android need the NDK."""
    found = [block for block in blocks("cmake") if block.text.startswith("find_package")]
    assert found
    lines = ["cmake_minimum_required(VERSION 3.25)", "project(manual LANGUAGES CXX)"]
    for number, block in enumerate(found):
        # Imported targets belong to a folder, so no block helps another.
        Path(f"{number}").mkdir()
        text = "add_executable(app ../app.cpp)\n" + block.text
        Path(f"{number}/CMakeLists.txt").write_text(text.replace("(app ", f"(app{number} "))
        lines.append(f"add_subdirectory({number})")
    Path("CMakeLists.txt").write_text("\n".join(lines))
    Path("app.cpp").touch()
    shell("cmake -B build")

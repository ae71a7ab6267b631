// Pixels in memory, as cameras, decoders and renderers lay them out. See docs/images.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#pragma GCC visibility push(default)
namespace vkc {

/// An image input takes any of the 8-bit formats. An image output is rgba8, r8, r32f or rgba16f.
enum class PixelFormat : std::uint8_t {
  rgba8,
  bgra8,
  rgb8,
  bgr8,
  r8,    ///< Grey.
  nv12,  ///< A plane of Y, and one of U, V pairs at half the size, rounded up.
  nv21,  ///< The same with V, U pairs.
  i420,  ///< Planes of Y, U and V. With pixel strides, this is Android's YUV_420_888.
  r32f,
  rgba16f,
};

enum class YuvMatrix : std::uint8_t { bt601, bt709 };
enum class YuvRange : std::uint8_t { limited, full };

/// In bytes. The defaults leave no gaps.
struct ImagePlane {
  std::optional<std::int64_t> offset = {};  ///< Default: where the plane before it ends.
  std::int64_t row_stride = 0;
  std::int64_t pixel_stride = 0;  ///< At most 4; for YUV at most 2.

  friend bool operator==(const ImagePlane&, const ImagePlane&) = default;
};

/// The first row is the top one. Only the size takes part in planning; the rest may change every frame.
struct ImageLayout {
  PixelFormat format = PixelFormat::rgba8;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::array<ImagePlane, 3> planes = {};
  YuvMatrix matrix = YuvMatrix::bt601;
  YuvRange range = YuvRange::limited;

  friend bool operator==(const ImageLayout&, const ImageLayout&) = default;
};

/// An image in host memory, which it does not own.
struct ImageView {
  ImageLayout layout;
  std::span<const std::byte> bytes;
  /// For a second and third plane that lie outside `bytes`. Their offsets then count from the start of these.
  std::array<std::span<const std::byte>, 2> chroma_bytes = {};
};

/// Host memory for an image output to be written into.
struct MutableImageView {
  ImageLayout layout;
  std::span<std::byte> bytes;
};

}  // namespace vkc
#pragma GCC visibility pop

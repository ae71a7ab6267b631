// Telling by its bytes what a file is that was given in place of another.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace vkc {

struct FileKind {
  std::string_view name;  ///< Such as "a Git LFS pointer".
  /// What to do if a model was meant.
  std::string_view way_to_model;
};

/// Knows what people mistake for a model, an array or a photo. It does not know ONNX or blobs.
std::optional<FileKind> recognise_file(std::span<const std::byte> bytes);

/// An ONNX file has no magic number, so this is a guess.
bool looks_like_onnx(std::span<const std::byte> bytes);

}  // namespace vkc

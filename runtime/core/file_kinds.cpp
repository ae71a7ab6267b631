#include "core/file_kinds.h"

#include <algorithm>
#include <array>

namespace vkc {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view export_it = "export the model to ONNX";
constexpr std::string_view export_from_torch = "export the model with torch.onnx.export";
constexpr std::string_view unpack_it = "unpack it";
constexpr std::string_view name_the_model = "name the model's file in its place";
constexpr std::string_view download_it = "download the file itself, not the page about it";

struct FileMark {
  std::size_t offset;
  std::string_view bytes;
  FileKind kind;
};

constexpr auto file_marks = std::to_array<FileMark>({
    {4, "TFL3", {"a TensorFlow Lite model", "convert it to ONNX, for example with tf2onnx"}},
    {4, "ORTM", {"an ONNX Runtime .ort model", "use the ONNX file that it was made from"}},
    {4, "ET12", {"an ExecuTorch program", export_from_torch}},
    {0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", {"a PyTorch checkpoint", export_from_torch}},
    {0, "\x89HDF", {"an HDF5 file, such as a Keras model", export_it}},
    {0, "GGUF", {"a GGUF model", export_it}},
    {0, "7767517", {"an ncnn model", "use the ONNX file that it was made from"}},
    {4, "\0\0\0\0{\""sv, {"a safetensors file, which holds only weights", export_it}},
    {0, "\x1f\x8b\x08", {"a gzip archive", unpack_it}},
    {257, "ustar", {"a tar archive", unpack_it}},
    {0, "\x93NUMPY", {"a .npy array", name_the_model}},
    {0, "\x89PNG", {"a PNG image", name_the_model}},
    {0, "\xff\xd8\xff", {"a JPEG image", name_the_model}},
    {8, "WEBPVP8", {"a WebP image", name_the_model}},
    {0, "II*\0"sv, {"a TIFF image", name_the_model}},
    {0, "MM\0*"sv, {"a TIFF image", name_the_model}},
    {4, "ftyphei", {"a HEIC image", name_the_model}},
    {4, "ftypavi", {"an AVIF image", name_the_model}},
    {4, "ftyp", {"a video", name_the_model}},
});

/// In lower case. They may follow blanks and a byte-order mark.
constexpr auto text_marks = std::to_array<FileMark>({
    {0, "version https://git-lfs", {"a Git LFS pointer", "fetch the model with `git lfs pull`"}},
    {0, "<!doctype html", {"an HTML page", download_it}},
    {0, "<html", {"an HTML page", download_it}},
    {0, "<head", {"an HTML page", download_it}},
    {0, "<!--", {"an HTML page", download_it}},
    {0, "<?xml", {"an XML document", "download the model again, or export it to ONNX"}},
    {0, "{\"", {"a JSON document", "download the model again, or export it to ONNX"}},
});

FileKind kind_of_zip(std::string_view file) {
  if (file.find("data.pkl") != file.npos) return {"a PyTorch checkpoint", export_from_torch};
  if (file.substr(0, 256).find(".npy") != file.npos) return {"a .npz archive of arrays", name_the_model};
  return {"a zip archive", unpack_it};
}

std::optional<FileKind> kind_of_text(std::string_view file) {
  file.remove_prefix(std::min(file.find_first_not_of(" \t\r\n\xef\xbb\xbf"), file.size()));
  const auto is_same = [](char found, char lower) {
    return (found >= 'A' && found <= 'Z' ? found - 'A' + 'a' : found) == lower;
  };
  for (const FileMark& mark : text_marks) {
    if (std::ranges::equal(file.substr(0, mark.bytes.size()), mark.bytes, is_same)) return mark.kind;
  }
  return std::nullopt;
}

}  // namespace

std::optional<FileKind> recognise_file(std::span<const std::byte> bytes) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (file.starts_with("PK\x03\x04")) return kind_of_zip(file);
  for (const FileMark& mark : file_marks) {
    if (file.substr(std::min(mark.offset, file.size())).starts_with(mark.bytes)) return mark.kind;
  }
  if (file.size() > 2 && file[0] == '\x80' && file[1] >= 2 && file[1] <= 5 && file.ends_with('.'))
    return FileKind{"a Python pickle", export_it};
  return kind_of_text(file);
}

/// Writers put the small `ir_version`, which is field 1, first.
bool looks_like_onnx(std::span<const std::byte> bytes) {
  return bytes.size() > 2 && bytes[0] == std::byte{0x08} && bytes[1] < std::byte{0x40};
}

}  // namespace vkc

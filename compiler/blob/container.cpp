#include "blob/container.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "blob/blob.h"
#include "core/errors.h"
#include "core/file_kinds.h"

namespace vkc {
namespace {

static_assert(std::endian::native == std::endian::little,
              "the header and weights are stored as they lie in memory");

constexpr std::array<unsigned char, 8> magic = {0x89, 'V', 'K', 'C', '\r', '\n', 0x1a, '\n'};

struct Header {
  std::array<unsigned char, 8> magic;
  uint32_t version;
  uint32_t graph_size;
  std::uint64_t file_size;
  std::uint64_t checksum;
};
static_assert(sizeof(Header) == 32);

std::uint64_t weights_start(const Header& header) {
  return round_up(int64_t{sizeof(Header)} + header.graph_size, weight_alignment);
}

/// The seed brings in the one field of the header that no other check covers.
std::uint64_t checksum(const Header& header, std::span<const std::byte> file) {
  return XXH3_64bits_withSeed(file.data() + sizeof(Header), file.size() - sizeof(Header), header.graph_size);
}

Status not_a_blob(std::span<const std::byte> bytes) {
  if (bytes.empty()) return invalid("expected a vkc blob, but it is empty; make one with `vkc compile`");
  if (const std::optional<FileKind> kind = recognise_file(bytes))
    return invalid("expected a vkc blob, found {}; {}", kind->name, kind->way_to_model);
  if (looks_like_onnx(bytes))
    return invalid("expected a vkc blob, found what looks like an ONNX model; run `vkc compile` on it first");
  return invalid("expected a vkc blob, found other data; make one with `vkc compile`");
}

Status truncated(size_t found, std::uint64_t expected) {
  return invalid("the blob is truncated: expected at least {} bytes, found {}; copy or compile it again",
                 expected, found);
}

Status damaged(std::string_view sign) {
  return invalid("the blob is damaged: {}; copy or compile it again", sign);
}

}  // namespace

bool is_blob(std::span<const std::byte> bytes) {
  return !bytes.empty() && std::memcmp(bytes.data(), magic.data(), std::min(bytes.size(), magic.size())) == 0;
}

std::vector<std::byte> pack_blob(const BlobSections& sections) {
  Header header = {magic, format_version, static_cast<uint32_t>(sections.graph.size())};
  header.file_size = weights_start(header) + sections.weights.size();
  std::vector<std::byte> file(header.file_size);
  std::copy(sections.graph.begin(), sections.graph.end(), file.data() + sizeof(Header));
  std::copy(sections.weights.begin(), sections.weights.end(), file.data() + weights_start(header));
  header.checksum = checksum(header, file);
  std::memcpy(file.data(), &header, sizeof(Header));
  return file;
}

Result<BlobSections> unpack_blob(std::span<const std::byte> bytes) {
  if (!is_blob(bytes)) return not_a_blob(bytes);
  if (bytes.size() < sizeof(Header)) return truncated(bytes.size(), sizeof(Header));

  Header header;
  std::memcpy(&header, bytes.data(), sizeof(Header));
  if (header.version > format_version) {
    return unsupported(
        "the blob needs a vkc that reads format version {}, and this one reads up to {}; update vkc, or "
        "compile the model again with this one",
        header.version, format_version);
  }
  if (bytes.size() < header.file_size) return truncated(bytes.size(), header.file_size);
  if (bytes.size() > header.file_size) {
    return damaged(fmt::format("expected {} bytes, found {}", header.file_size, bytes.size()));
  }
  if (header.version == 0 || weights_start(header) > bytes.size()) {
    return damaged("its header is wrong");
  }
  if (header.checksum != checksum(header, bytes)) return damaged("its checksum does not match");
  return BlobSections{bytes.subspan(sizeof(Header), header.graph_size), bytes.subspan(weights_start(header))};
}

}  // namespace vkc

// Writes a header anew, or changes its text, and keeps the lengths of the header and the data right.
#include <fmt/core.h>

#include "core/shapes.h"
#include "fuzz/exercise.h"
#include "fuzz/target.h"

namespace vkc::fuzz {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

std::string npy_file(const std::string& header, std::string_view data, Dice& dice) {
  const int version = 1 + dice.below(3);
  std::string bytes = std::string(npy_magic) + static_cast<char>(version) + '\0';
  for (int i = 0; i < (version == 1 ? 2 : 4); ++i) bytes += static_cast<char>(header.size() >> (8 * i));
  return bytes.append(header).append(data);
}

std::string fresh_file(std::string data, Dice& dice) {
  constexpr int64_t most_bytes = 2048;
  const int width = 1 << dice.below(4);
  std::string sizes;
  Dim bytes = width;
  for (int rank = dice.below(dice.one_in(8) ? 19 : 5); rank > 0; --rank) {
    const int64_t size = dice.one_in(2) ? 1 + dice.below(2) : dice.number(3);
    sizes += fmt::format("{}{}, ", size, dice.one_in(8) ? "L" : "");
    bytes = bytes * size;
  }
  data.resize(std::clamp<int64_t>(bytes.value(), 0, most_bytes), '\x02');
  const char order = dice.among(std::string_view("<>|="));
  const char kind = dice.among(std::string_view("ffiiubcS"));
  return npy_file(fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}), }}\n", order, kind,
                              width, dice.one_in(2) ? "True" : "False", sizes),
                  data, dice);
}

}  // namespace

Status exercise(std::string_view bytes) { return exercise_npy(bytes); }

std::string mutated(std::string_view bytes, std::string_view /*donor*/, Dice& dice) {
  const size_t start = bytes.find('{');
  const size_t end = bytes.find('\n', start);
  if (end == std::string_view::npos) return fresh_file({}, dice);
  const std::string data(bytes.substr(end + 1));
  if (dice.one_in(3)) return fresh_file(data, dice);
  const std::string header(bytes.substr(start, end + 1 - start));
  return dice.one_in(8) ? npy_file(header, dice.bytes(data), dice) : npy_file(dice.bytes(header), data, dice);
}

}  // namespace vkc::fuzz

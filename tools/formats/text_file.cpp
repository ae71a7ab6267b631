#include "formats/text_file.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdlib>

#include "core/errors.h"
#include "core/files.h"

namespace vkc::cli {
namespace {

void append_utf8(std::string& text, char32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const unsigned lead = trailing == 0 ? 0 : 0xff80U >> trailing;
  text += static_cast<char>(lead | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) append_utf8(text, static_cast<unsigned char>(byte));
  return text;
}

bool looks_like_utf8(std::string_view bytes) {
  int awaited = 0;
  for (const char next : bytes) {
    const auto byte = static_cast<unsigned char>(next);
    if (((byte & 0xc0) == 0x80) != (awaited > 0)) return false;
    awaited = awaited > 0 ? awaited - 1 : byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : byte >= 0xc0 ? 1 : 0;
  }
  return awaited == 0;
}

std::string to_utf8(std::string_view bytes) {
  // Without a byte-order mark, UTF-16 shows in the zero half of its first character.
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xff\xfe") || bytes[1] == 0) return from_utf16(bytes, false);
    if (bytes.starts_with("\xfe\xff") || bytes[0] == 0) return from_utf16(bytes, true);
  }
  return looks_like_utf8(bytes) ? std::string(bytes) : from_latin1(bytes);
}

}  // namespace

Result<std::string> decode_text(std::string_view bytes) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::string text = to_utf8(bytes);
  if (text.find('\0') != std::string::npos)
    return invalid("expected text, found binary data; save it as UTF-8");
  while (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

Result<std::string> read_text_file(const std::filesystem::path& path) {
  VKC_ASSIGN(const FileBytes file, read_file(path));
  return decode_text(as_text(file.bytes)).with_context(display(path));
}

bool ends_in_any_case(std::string_view text, std::string_view ending) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return text.size() >= ending.size() &&
         std::ranges::equal(text.substr(text.size() - ending.size()), ending, {}, lower);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (true) {
    const size_t end = text.find_first_of(separators);
    parts.push_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// Android's library has no from_chars for reals. strtod follows the locale, which the command never sets.
std::optional<double> parse_finite(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != std::string_view::npos)
    return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(terminated.c_str(), &end);
  return errno == 0 && *end == 0 ? std::optional(value) : std::nullopt;
}

}  // namespace vkc::cli

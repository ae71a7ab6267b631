#include "formats/labels.h"

#include <algorithm>
#include <cmath>

#include "core/errors.h"
#include "core/files.h"
#include "formats/text_file.h"

namespace vkc::cli {
namespace {

constexpr std::string_view gap_characters = " \t,;:";

struct Line {
  size_t number = 0;
  std::string_view text;
  std::int64_t index = -1;  ///< If it reads as "index name".
  std::string_view name;
};

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// As a spreadsheet saves one. In a list without indices it is a name, such as an alphabet's comma.
bool is_empty_row(std::string_view text) {
  return text.find_first_not_of(gap_characters) == std::string_view::npos;
}

/// -1 if it is none. Spreadsheets may write one as 3.0.
std::int64_t parse_index(std::string_view text) {
  const double index = parse_finite(unquoted(text)).value_or(-1);
  return index >= 0 && index <= INT32_MAX && index == std::floor(index) ? static_cast<std::int64_t>(index)
                                                                        : -1;
}

Line parse_line(size_t number, std::string_view text) {
  const size_t gap = text.find_first_of(gap_characters);
  const size_t name = text.find_first_not_of(gap_characters, gap);
  if (name == std::string_view::npos) return {number, text};
  // Spreadsheets may end a row with a separator.
  const size_t end = text.find_last_not_of(gap_characters) + 1;
  return {number, text, parse_index(text.substr(0, gap)), text.substr(name, end - name)};
}

std::vector<Line> filled_lines(std::string_view text) {
  const bool has_line_feeds = text.find('\n') != std::string_view::npos;
  std::vector<Line> lines;
  size_t number = 0;
  for (const std::string_view line : split(text, has_line_feeds ? "\n" : "\r")) {
    ++number;
    if (!line.empty()) lines.push_back(parse_line(number, line));
  }
  return lines;
}

/// Whether a line above the numbered ones is a heading, such as "id,name", and not a class that lost its
/// index.
bool is_heading(const Line& line, bool has_class_0) {
  const size_t gap = line.text.find_first_of(gap_characters);
  const std::string_view first = line.text.substr(0, gap);
  if (first.find_first_of("0123456789") != std::string_view::npos) return false;
  return has_class_0 || is_empty_row(line.text) || first.starts_with('#') ||
         (first.size() > 1 && gap != std::string_view::npos);
}

Result<Labels> by_index(std::span<const Line> lines) {
  Labels labels;
  for (const Line& line : lines) {
    if (is_empty_row(line.text)) continue;
    if (line.index < 0) {
      return invalid("line {}: expected an index and a name, as on the other lines; number all lines or none",
                     line.number);
    }
    if (!labels.emplace(line.index, unquoted(line.name)).second) {
      return invalid("line {}: class {} already has a name; keep one of them", line.number, line.index);
    }
  }
  return labels;
}

/// A separator between quotes is text.
std::vector<std::string_view> cells_of(std::string_view row, char separator) {
  std::vector<std::string_view> cells;
  bool is_quoted = false;
  for (size_t start = 0, at = 0; at <= row.size(); ++at) {
    if (at < row.size() && row[at] == '"') is_quoted = !is_quoted;
    if (at < row.size() && (is_quoted || row[at] != separator)) continue;
    cells.push_back(trimmed(row.substr(start, at - start)));
    start = at + 1;
  }
  return cells;
}

/// The first column whose heading ends in one of `endings`, as "Class_ID" does in "id".
size_t column_named(const std::vector<std::string_view>& headings,
                    std::initializer_list<std::string_view> endings) {
  const auto fits = [&](std::string_view heading) {
    return std::ranges::any_of(
        endings, [&](std::string_view end) { return ends_in_any_case(unquoted(heading), end); });
  };
  return std::ranges::find_if(headings, fits) - headings.begin();
}

/// The rows of a table whose first line names its columns, if they are other than an index and then a name.
std::optional<std::vector<Line>> as_table(std::span<const Line> lines) {
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<std::string_view> headings = cells_of(lines[0].text, separator);
    const size_t index = column_named(headings, {"id", "idx", "index"});
    const size_t name = column_named(headings, {"name", "label", "class"});
    if (lines[0].index >= 0 || std::max(index, name) >= headings.size() ||
        (headings.size() == 2 && index == 0))
      continue;
    std::vector<Line> rows;
    for (const Line& line : lines.subspan(1)) {
      std::vector<std::string_view> cells = cells_of(line.text, separator);
      cells.resize(headings.size());
      rows.push_back(
          {line.number, line.text, cells[name].empty() ? -1 : parse_index(cells[index]), cells[name]});
    }
    if (!rows.empty() && rows[0].index >= 0) return rows;
  }
  return std::nullopt;
}

Result<Labels> by_position(std::span<const Line> lines) {
  Labels labels;
  for (const Line& line : lines) {
    if (line.number != labels.size() + 1) {
      return invalid("line {} is blank, so it is unclear which class the next name is for; delete or fill it",
                     labels.size() + 1);
    }
    labels.emplace(labels.size(), unquoted(line.text));
  }
  return labels;
}

/// As JSON or Python writes a list or a dictionary. A name such as [PAD] or [0-2] is neither.
bool is_bracketed_list(std::string_view text) {
  if (!text.starts_with('[') && !text.starts_with('{')) return false;
  const std::string_view first_letters = text.starts_with('{') ? "\"'0123456789" : "\"'{[";
  return (text.ends_with(']') || text.ends_with('}')) &&
         trimmed(text.substr(1)).find_first_of(first_letters) == 0;
}

}  // namespace

Result<Labels> parse_labels(std::string_view text) {
  if (is_bracketed_list(trimmed(text)))
    return invalid("expected one class name a line, found JSON or Python; save only the names, in order");
  const std::vector<Line> lines = filled_lines(text);
  if (lines.empty()) return invalid("expected one class name a line, found none");
  if (const std::optional<std::vector<Line>> rows = as_table(lines)) return by_index(*rows);
  const auto is_numbered = [](const Line& line) { return line.index >= 0; };
  const auto is_plain = [](const Line& line) { return line.index < 0 && !is_empty_row(line.text); };
  // A few names that start with a number, such as "20 km/h", do not make a numbered list.
  if (std::count_if(lines.begin(), lines.end(), is_numbered) <=
      std::count_if(lines.begin(), lines.end(), is_plain))
    return by_position(lines);
  const bool has_class_0 = std::ranges::count(lines, 0, &Line::index) > 0;
  const auto is_passed_over = [&](const Line& line) { return is_heading(line, has_class_0); };
  return by_index({std::ranges::find_if_not(lines, is_passed_over), lines.end()});
}

Result<Labels> read_labels(const std::filesystem::path& path) {
  VKC_ASSIGN(const std::string text, read_text_file(path));
  return parse_labels(text).with_context(display(path));
}

}  // namespace vkc::cli

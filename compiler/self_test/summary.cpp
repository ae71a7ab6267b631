// A row that is longer than its sketch is folded into it with pseudo-random signs (a count sketch). Every
// element takes part, so a fault shows wherever it lies. Stored sketches depend on all that is here.
#include "self_test/summary.h"

#include <cmath>

#include "core/elements.h"
#include "core/errors.h"
#include "self_test/scramble.h"

namespace vkc {
namespace {

/// An output as rows, and their sketches.
struct Rows {
  Rows(const OutputReading& reading, const Shape& shape)
      : split(reading.list_axis ? split_at(shape, static_cast<int64_t>(*reading.list_axis))
                                : AxisSplit{1, 1, element_count(shape)}),
        count(split.length),
        kept(std::min(count, most_kept_rows)),
        width(split.outer * split.inner),
        sketch_size(std::min<int64_t>(width, reading.list_axis ? 16 : 512)),
        as_labels(reading.as_labels) {}

  int64_t kept_row(int64_t number) const { return number * count / kept; }
  bool is_folded() const { return width > sketch_size; }

  void append_sketch(const std::vector<double>& values, int64_t row, std::vector<double>& sketches) const {
    const size_t start = sketches.size();
    sketches.resize(start + sketch_size);
    for (int64_t i = 0; i < width; ++i) {
      const double value = values[(i / split.inner * count + row) * split.inner + i % split.inner];
      if (!std::isfinite(value)) continue;
      // A label picks the bucket and the sign, so one that changes moves two buckets by 1.
      const std::uint64_t bits = scramble(i, as_labels ? value : 0);
      const double term = as_labels ? 1 : value;
      if (is_folded()) {
        sketches[start + bits % sketch_size] += bits >> 63 != 0 ? -term : term;
      } else {
        sketches[start + i] = value;
      }
    }
  }

  double distance(const double* a, const double* b) const {
    double squares = 0;
    for (int64_t i = 0; i < sketch_size; ++i)
      squares +=
          as_labels && !is_folded() ? static_cast<double>(a[i] != b[i]) : (a[i] - b[i]) * (a[i] - b[i]);
    return !as_labels ? std::sqrt(squares) : is_folded() ? squares / 2 : squares;
  }

  AxisSplit split;
  int64_t count, kept, width, sketch_size;
  bool as_labels;
};

int64_t count_non_finite(const std::vector<double>& values) {
  return std::ranges::count_if(values, [](double value) { return !std::isfinite(value); });
}

bool shapes_go_together(const ExpectedOutput& expected, Shape found) {
  const Shape& shape = expected.summary.shape;
  if (const std::optional<size_t> axis = expected.reading.list_axis; axis && *axis < found.size())
    found[*axis] = shape[*axis];
  return found == shape;
}

std::string describe_distance(const ExpectedOutput& expected, double distance, double allowed) {
  if (expected.reading.as_labels) {
    const Rows rows(expected.reading, expected.summary.shape);
    return fmt::format("differs in {}{:.0f} of {} elements, where rounding explains up to {:.0f}",
                       rows.is_folded() && distance > 0 ? "about " : "",
                       std::min(distance, static_cast<double>(rows.width)), rows.width, std::floor(allowed));
  }
  const double norm = typical_norm(expected.reading, expected.summary);
  const double unit = norm > 0 ? norm : 1;
  return fmt::format("has {} error of {:.1e}, where rounding explains up to {:.1e}",
                     norm > 0 ? "a relative" : "an", distance / unit, allowed / unit);
}

}  // namespace

int64_t row_count(const OutputReading& reading, const Shape& shape) { return Rows(reading, shape).count; }

OutputSummary summarise(const OutputReading& reading, const Tensor& output) {
  const Rows rows(reading, output.shape());
  const std::vector<double> values = to_doubles(output);
  OutputSummary summary = {output.shape(), count_non_finite(values)};
  for (int64_t i = 0; i < rows.kept; ++i) rows.append_sketch(values, rows.kept_row(i), summary.sketches);
  return summary;
}

Status check_summary(const OutputReading& reading, const OutputSummary& summary) {
  VKC_TRY(check_dims(to_dims(summary.shape)));
  if (reading.list_axis && *reading.list_axis >= summary.shape.size())
    return invalid("shape {} has no axis {}", to_string(summary.shape), *reading.list_axis);
  const Rows rows(reading, summary.shape);
  if (std::ssize(summary.sketches) == rows.kept * rows.sketch_size) return {};
  return invalid("expected {} numbers, found {}", rows.kept * rows.sketch_size, summary.sketches.size());
}

double typical_norm(const OutputReading& reading, const OutputSummary& summary) {
  double squares = 0;
  for (const double number : summary.sketches) squares += number * number;
  return std::sqrt(squares / static_cast<double>(std::max<int64_t>(Rows(reading, summary.shape).kept, 1)));
}

Deviation deviation_of(const ExpectedOutput& expected, const Tensor& found, const Allowance& allowance) {
  const Rows wanted(expected.reading, expected.summary.shape);
  if (!shapes_go_together(expected, found.shape())) return {.lost_rows = wanted.count};
  const Rows rows(expected.reading, found.shape());
  const std::vector<double> values = to_doubles(found);
  std::vector<double> sketches;
  for (int64_t row = 0; row < rows.count; ++row) rows.append_sketch(values, row, sketches);

  Deviation deviation;
  std::vector<bool> is_taken(rows.count);
  int64_t lost = 0;
  for (int64_t i = 0; i < wanted.kept; ++i) {
    const int64_t place = wanted.kept_row(i);
    double nearest = HUGE_VAL;
    bool is_matched = false;
    for (int64_t row = std::max<int64_t>(place - allowance.reach, 0);
         row < rows.count && row <= place + allowance.reach; ++row) {
      const double distance = rows.distance(expected.summary.sketches.data() + i * rows.sketch_size,
                                            sketches.data() + row * rows.sketch_size);
      nearest = std::min(nearest, distance);
      if (!is_matched && !is_taken[row] && distance <= allowance.distance) is_taken[row] = is_matched = true;
    }
    deviation.distances.push_back(nearest);
    lost += is_matched ? 0 : 1;
  }
  deviation.lost_rows =
      std::max(lost * wanted.count / std::max<int64_t>(wanted.kept, 1), std::abs(rows.count - wanted.count));
  return deviation;
}

Verdict judge(const ExpectedOutput& expected, const Tensor& found, const Allowance& allowance) {
  const OutputSummary& summary = expected.summary;
  if (!shapes_go_together(expected, found.shape()))
    return {false, fmt::format("has shape {}, not {}", to_string(found.shape()), to_string(summary.shape))};
  if (const int64_t count = count_non_finite(to_doubles(found)); count > summary.non_finite)
    return {false, fmt::format("has {} NaN or infinite elements, not {}", count, summary.non_finite)};

  const Deviation deviation = deviation_of(expected, found, allowance);
  double worst = -1;
  for (const double distance : deviation.distances) {
    if (std::isfinite(distance) || !expected.reading.list_axis) worst = std::max(worst, distance);
  }
  std::string detail = worst < 0 ? "" : describe_distance(expected, worst, allowance.distance);
  if (expected.reading.list_axis) {
    detail =
        fmt::format("has {} rows for {}, of which {} are off, where rounding explains up to {}{}",
                    row_count(expected.reading, found.shape()), row_count(expected.reading, summary.shape),
                    deviation.lost_rows, allowance.lost_rows, worst > 0 ? "; the worst " + detail : "");
  }
  return {deviation.lost_rows <= allowance.lost_rows, std::move(detail)};
}

}  // namespace vkc

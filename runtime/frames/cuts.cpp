#include "frames/cuts.h"

#include <cmath>

namespace vkc {
namespace {

/// A split costs a launch and idles the device twice. It is not made to gain less than this of a chunk.
constexpr double least_gain = 0.1;

struct Reach {
  Span piece;  ///< What is open of the dispatch in which the time runs out; empty if it does not.
  double parts = 0;
  double part_ms = 0;
};

Reach reach(const CostModel& costs, Span open, double ms) {
  for (std::size_t dispatch = costs.dispatch_at(open.from); open.from < open.to; ++dispatch) {
    const Span piece = {open.from, std::min(open.to, costs.start_of(dispatch + 1))};
    const double part_ms = costs.part_ms(dispatch);
    const double piece_ms = part_ms * static_cast<double>(piece.to - piece.from);
    if (piece_ms > ms) return {piece, std::max(ms, 0.0) / part_ms, part_ms};
    ms -= piece_ms;
    open.from = piece.to;
  }
  return {open};
}

}  // namespace

Position cut_by_time(const CostModel& costs, Span open, double allowance_ms, double budget_ms) {
  const auto [piece, parts, part_ms] = reach(costs, open, allowance_ms);
  if (piece.from == piece.to) return open.to;
  const auto whole_parts = static_cast<Position>(parts);
  const bool worthwhile =
      whole_parts >= costs.grain(costs.dispatch_at(piece.from)) && parts * part_ms >= least_gain * budget_ms;
  return piece.from + (worthwhile ? whole_parts : 0);
}

Position cut_at_grain(const CostModel& costs, Span open) {
  if (open.from == open.to) return open.to;
  const std::size_t dispatch = costs.dispatch_at(open.from);
  return std::min(open.from + costs.grain(dispatch), costs.start_of(dispatch + 1));
}

Position cut_evenly(const CostModel& costs, Position from, std::int64_t frames) {
  const Span open = {from, costs.end()};
  frames = std::min(frames, open.to - from);
  if (frames <= 1) return open.to;
  const double share_ms = costs.ms(open) / static_cast<double>(frames);
  const auto [piece, parts, part_ms] = reach(costs, open, share_ms);
  const double slack = least_gain * share_ms / part_ms;
  Position cut = piece.from + std::llround(parts);
  if (parts < slack) {
    cut = piece.from;
  } else if (static_cast<double>(piece.to - piece.from) - parts < slack) {
    cut = piece.to;
  }
  return std::clamp(cut, from + 1, open.to - (frames - 1));
}

}  // namespace vkc

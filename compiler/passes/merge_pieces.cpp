// A Concat of pieces that are each some arithmetic on a slice of one tensor, as indexed assignment makes, is
// that arithmetic on the whole, with a vector for each constant. Each position along the axis is traced back
// by itself; a step that it lacks gets a constant that changes nothing.
#include <cmath>

#include "builder/indices.h"
#include "concat/concat.h"
#include "core/elements.h"
#include "gather/gather.h"
#include "map/map.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "reshape/reshape.h"
#include "slice/slice.h"

namespace vkc {
namespace {

constexpr int64_t most_positions = 256;
constexpr size_t longest_trace = 256;
/// More would take over two dispatches on the whole, which the pieces and their copies may beat.
constexpr size_t most_steps = 4;

/// One position along an axis of a value. Without an axis, the value holds that position alone.
struct Place {
  ValueId value;
  std::optional<size_t> axis;
  int64_t position = 0;
};

struct Step {
  enum class Constant { none, left, right };
  ScalarOp operation;
  Constant side = Constant::none;
  double constant = 0;

  bool is_like(const Step& other) const { return operation == other.operation && side == other.side; }

  /// The constant with which it gives back every number, even -0.
  std::optional<double> neutral() const {
    if (side != Constant::right) return std::nullopt;
    switch (operation) {
      case ScalarOp::add: return -0.0;
      case ScalarOp::sub: return 0.0;
      case ScalarOp::mul:
      case ScalarOp::div:
      case ScalarOp::prelu: return 1;
      case ScalarOp::min: return HUGE_VAL;
      case ScalarOp::max: return -HUGE_VAL;
      default: return std::nullopt;
    }
  }
  bool changes_nothing() const {
    return neutral() == constant && std::signbit(*neutral()) == std::signbit(constant);
  }
};

/// Where one position of the result comes from, latest first.
struct Trail {
  struct Stop {
    Place place;
    size_t steps;  ///< How many lie between it and the result.
  };
  std::vector<Stop> stops;
  std::vector<Step> steps;

  const Stop* at(ValueId value, size_t axis) const {
    const auto stop = std::find_if(stops.begin(), stops.end(), [&](const Stop& candidate) {
      return candidate.place.value == value && candidate.place.axis == axis;
    });
    return stop != stops.end() ? &*stop : nullptr;
  }
};

class Tracer {
 public:
  explicit Tracer(const Graph& graph) : graph_(graph) {}

  Trail trace(const ValueIds& parts, size_t axis, int64_t position) {
    trail_ = {};
    for (std::optional<Place> place = within(parts, axis, position);
         place && trail_.stops.size() < longest_trace; place = before(*place)) {
      trail_.stops.push_back({*place, trail_.steps.size()});
    }
    return std::move(trail_);
  }

 private:
  const Dims& dims(ValueId value) const { return graph_.type(value).dims; }

  std::optional<Place> within(const ValueIds& parts, size_t axis, int64_t position) const {
    for (const ValueId part : parts) {
      const Dim& size = dims(part)[axis];
      if (!size.is_static()) break;
      if (position < size.value()) return Place{part, axis, position};
      position -= size.value();
    }
    return std::nullopt;
  }

  std::optional<Place> before(Place place) {
    const Node* node = graph_.producer(place.value);
    if (node == nullptr) return std::nullopt;
    if (place.axis && dims(place.value)[*place.axis] == 1) place.axis.reset();
    if (const auto* map = node->op.as<op::Map>()) return before_map(*node, map->operation, place);
    if (const auto* part = node->op.as<op::Slice>()) return before_slice(node->inputs[0], *part, place);
    if (const auto* joint = node->op.as<op::Concat>(); joint != nullptr && place.axis == joint->axis)
      return within(node->inputs, joint->axis, place.position);
    if (place.axis) return std::nullopt;
    if (const auto* pick = node->op.as<op::Gather>()) return before_gather(*node, pick->axis);
    return node->op.as<op::Reshape>() != nullptr ? std::optional(Place{node->inputs[0]}) : std::nullopt;
  }

  std::optional<Place> before_slice(ValueId source, const op::Slice& part, const Place& place) const {
    Place earlier = {source, place.axis, place.position};
    for (size_t axis = 0; axis < part.sizes.size(); ++axis) {
      if (part.starts[axis] == 0 && part.steps[axis] == 1 && part.sizes[axis] == dims(source)[axis]) continue;
      const bool is_traced = earlier.axis ? earlier.axis == axis : part.sizes[axis] == 1;
      if (!is_traced || !part.starts[axis].is_static()) return std::nullopt;
      // Beside a symbolic size, the shape rule has not checked the positions.
      const Dim position = part.starts[axis] + Dim(place.position) * part.steps[axis];
      const Dim& size = dims(source)[axis];
      if (position.value() < 0 || position.value() >= (size.is_static() ? size.value() : max_elements))
        return std::nullopt;
      earlier = {source, axis, position.value()};
    }
    return earlier;
  }

  std::optional<Place> before_gather(const Node& node, size_t axis) const {
    const Tensor* indices = graph_.constant(node.inputs[1]);
    const Dim& size = dims(node.inputs[0])[axis];
    if (indices == nullptr || indices->size() != 1 || !size.is_static()) return std::nullopt;
    const int64_t index = to_ints(*indices)[0];
    if (index < -size.value() || index >= size.value()) return std::nullopt;
    return Place{node.inputs[0], axis, index < 0 ? index + size.value() : index};
  }

  std::optional<Place> before_map(const Node& node, ScalarOp operation, const Place& place) {
    if (node.inputs.size() > 2) return std::nullopt;
    const bool is_left = graph_.constant(node.inputs[0]) != nullptr;
    const ValueId source = is_left ? node.inputs.back() : node.inputs[0];
    if (graph_.type(source) != graph_.type(place.value)) return std::nullopt;
    Step step = {operation};
    if (node.inputs.size() == 2) {
      const std::optional<double> number = constant_at(node.inputs[is_left ? 0 : 1], place);
      if (!number) return std::nullopt;
      const bool commutes = operation == ScalarOp::add || operation == ScalarOp::mul;
      step = {operation, is_left && !commutes ? Step::Constant::left : Step::Constant::right, *number};
    }
    if (operation == ScalarOp::cast || operation == ScalarOp::bit_cast) return std::nullopt;
    if (!step.changes_nothing()) trail_.steps.push_back(step);
    return Place{source, place.axis, place.position};
  }

  /// If `value` is a constant that varies along the traced axis at most.
  std::optional<double> constant_at(ValueId value, const Place& place) const {
    const Tensor* tensor = graph_.constant(value);
    if (tensor == nullptr) return std::nullopt;
    if (tensor->size() == 1) return to_doubles(*tensor)[0];
    if (!place.axis || tensor->shape()[*place.axis] != tensor->size() || tensor->size() > most_positions)
      return std::nullopt;
    return to_doubles(*tensor)[place.position];
  }

  const Graph& graph_;
  Trail trail_;
};

/// A step of the merged arithmetic, with a constant for each position.
struct VectorStep {
  Step step;
  Floats constants;
};

/// One way to compute the result: steps, first to last, on evenly spaced positions of a source.
struct Merged {
  ValueId source;
  int64_t first, stride;
  std::vector<VectorStep> steps;
};

/// Lines up the steps that each position still has to take, of which the next is at the back.
std::optional<std::vector<VectorStep>> line_up(std::vector<std::span<const Step>> chains) {
  std::vector<VectorStep> merged;
  const auto shorter = [](const auto& a, const auto& b) { return a.size() < b.size(); };
  for (auto longest = chains.begin();
       !(longest = std::max_element(chains.begin(), chains.end(), shorter))->empty();) {
    if (merged.size() == most_steps) return std::nullopt;
    VectorStep& next = merged.emplace_back(VectorStep{longest->back()});
    for (std::span<const Step>& chain : chains) {
      const bool takes_it = !chain.empty() && chain.back().is_like(next.step);
      const std::optional<double> constant = takes_it ? chain.back().constant : next.step.neutral();
      if (!constant) return std::nullopt;
      next.constants.push_back(*constant);
      if (takes_it) chain = chain.first(chain.size() - 1);
    }
  }
  return merged;
}

std::optional<Merged> merge_at(ValueId source, size_t axis, const std::vector<Trail>& trails) {
  std::vector<std::span<const Step>> chains;
  Ints positions;
  for (const Trail& trail : trails) {
    const Trail::Stop* stop = trail.at(source, axis);
    if (stop == nullptr) return std::nullopt;
    chains.push_back(std::span(trail.steps).first(stop->steps));
    positions.push_back(stop->place.position);
  }
  const int64_t stride = positions[1] - positions[0];
  const auto is_uneven = [&](int64_t a, int64_t b) { return b - a != stride || stride == 0; };
  if (std::adjacent_find(positions.begin(), positions.end(), is_uneven) != positions.end())
    return std::nullopt;
  std::optional<std::vector<VectorStep>> steps = line_up(std::move(chains));
  return steps ? std::optional(Merged{source, positions[0], stride, *std::move(steps)}) : std::nullopt;
}

/// The way with the fewest steps, and of those the one from the earliest source, which leaves most work dead.
std::optional<Merged> best_merge(const Graph& graph, const std::vector<Trail>& trails, const TensorType& type,
                                 size_t axis) {
  std::optional<Merged> best;
  for (const Trail::Stop& stop : trails[0].stops) {
    TensorType alike = graph.type(stop.place.value);
    if (stop.place.axis != axis) continue;
    alike.dims[axis] = type.dims[axis];
    std::optional<Merged> merged = alike == type ? merge_at(stop.place.value, axis, trails) : std::nullopt;
    if (merged && (!best || merged->steps.size() <= best->steps.size())) best = std::move(merged);
  }
  return best;
}

Value build(BuilderState& builder, const Merged& merged, const TensorType& type, int64_t axis) {
  Value x = narrow(builder.value(merged.source), axis, merged.first, type.dims[axis], merged.stride);
  for (const auto& [step, constants] : merged.steps) {
    Values operands = {x};
    if (step.side != Step::Constant::none) {
      const Value vector =
          with_rank(aligned_at(builder.handle().vector(constants, type.dtype), axis, x.rank()), x.rank());
      operands.insert(step.side == Step::Constant::left ? operands.begin() : operands.end(), vector);
    }
    x = vkc::apply(op::Map{step.operation}, operands);
  }
  return x;
}

Value merged_pieces(const Site& site) {
  const auto* joint = site.node.op.as<op::Concat>();
  if (joint == nullptr || !is_float(site.type.dtype)) return {};
  const Dim& length = site.type.dims[joint->axis];
  if (!length.is_static() || length.value() < 2 || length.value() > most_positions) return {};
  BuilderState& builder = *BuilderState::of(site.inputs[0]);
  ValueIds parts;
  for (const Value& part : site.inputs) parts.push_back(BuilderState::id(part));
  Tracer tracer(builder.graph);
  std::vector<Trail> trails;
  for (int64_t position = 0; position < length.value(); ++position)
    trails.push_back(tracer.trace(parts, joint->axis, position));
  const std::optional<Merged> merged = best_merge(builder.graph, trails, site.type, joint->axis);
  if (!merged) return {};
  for (const Trail& trail : trails) {
    for (const Trail::Stop* stop = trail.stops.data(); stop->place.value != merged->source; ++stop)
      merge_origins(builder.origins, builder.graph.producer(stop->place.value)->origins);
  }
  return build(builder, *merged, site.type, joint->axis);
}

}  // namespace

Result<Graph> merge_pieces(const Graph& graph) { return rewrite(graph, merged_pieces); }

}  // namespace vkc

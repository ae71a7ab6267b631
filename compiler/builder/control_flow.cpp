#include "builder/control_flow.h"

#include "control/control.h"
#include "control/require.h"
#include "core/elements.h"
#include "core/limits.h"
#include "ir/bodies.h"
#include "pad/pad.h"
#include "passes/passes.h"
#include "slice/slice.h"

namespace vkc {
namespace {

constexpr int64_t most_unrolled_trips = 32;
/// For a whole graph, as nested loops multiply.
constexpr int64_t most_unrolled_iterations = 1024;
/// By default, a loop that may stop early has room for as many rows as fill a stack of so many elements.
constexpr int64_t least_default_loop_limit = 64;
constexpr int64_t default_stack_elements = 1 << 22;

bool is_known_true(const Value& condition) { return uniform_value(condition) == 1; }

/// Gives results of one type, and a size for each axis on which they differed.
void pad_alike(std::array<Value*, 2> results, std::array<Values*, 2> sizes, Axes& counted_axes) {
  const SymbolValues& capacities = BuilderState::of(*results[0])->counted->capacities;
  const Dims then_dims = results[0]->dims();
  const Dims else_dims = results[1]->dims();
  Dims room = then_dims;
  for (size_t axis = 0; axis < room.size(); ++axis) {
    if (then_dims[axis] == else_dims[axis]) continue;
    room[axis] =
        max(bounds_of(then_dims[axis], capacities).high, bounds_of(else_dims[axis], capacities).high);
    counted_axes.push_back(static_cast<int64_t>(axis));
  }
  for (size_t branch = 0; branch < results.size(); ++branch) {
    Value& result = *results[branch];
    Dims after(room.size(), 0);
    for (const int64_t axis : counted_axes) {
      sizes[branch]->push_back(dim_scalar(result, result.dim(axis)));
      after[axis] = room[axis] - result.dim(axis);
    }
    if (counted_axes.empty()) continue;
    // Not pad(), which cannot see that these amounts are never negative.
    result =
        apply(op::Pad{Dims(room.size(), 0), after}, {result, Builder::of(result).scalar(0, result.dtype())});
  }
}

Status check_branches(const Values& then_results, const Values& else_results) {
  if (then_results.size() != else_results.size())
    return invalid("one branch has {} results and the other {}", then_results.size(), else_results.size());
  for (size_t i = 0; i < then_results.size(); ++i) {
    const Types types = types_of({then_results[i], else_results[i]});
    if (types[0].dtype == types[1].dtype && types[0].dims.size() == types[1].dims.size()) continue;
    return unsupported(
        "result {} is {} in one branch and {} in the other, but its type and rank must be known when "
        "compiling; if the condition is on sizes, fix them with --shape NAME=SIZES",
        i, to_string(types[0]), to_string(types[1]));
  }
  return {};
}

/// Empty if the body ran into a failure, which the builder then holds.
Values run_body(const LoopBody& body, const Value& iteration, const Values& carried) {
  Values results = body(iteration, carried);
  if (results.size() <= carried.size()) {
    fail(iteration, invalid("expected a condition and {} carried values from the body, found {} results",
                            carried.size(), results.size()));
  }
  if (!Builder::of(iteration).status()) return {};
  results[0] = reshape(results[0], {});
  return results;
}

/// Gives up once it is not known that the loop goes on. Here carried values are free to change shape.
std::optional<Values> unrolled(Builder builder, int64_t trips, Values carried, const LoopBody& body) {
  int64_t& spent = BuilderState::of(builder).unrolled_iterations;
  if (trips < 1 || trips > most_unrolled_trips || spent + trips > most_unrolled_iterations)
    return std::nullopt;
  spent += trips;
  std::vector<Values> rows;
  for (int64_t i = 0; i < trips; ++i) {
    const Values results = run_body(body, builder.scalar(static_cast<double>(i), i64), carried);
    if (results.empty()) return Values();
    if (i + 1 < trips && !is_known_true(results[0])) return std::nullopt;
    std::copy_n(results.begin() + 1, carried.size(), carried.begin());
    rows.resize(results.size() - 1 - carried.size());
    for (size_t k = 0; k < rows.size(); ++k) rows[k].push_back(results[1 + carried.size() + k]);
  }
  for (const Values& parts : rows) carried.push_back(stack(parts, 0));
  return carried;
}

/// The sizes that the body gives its carried values, each with the size that it must turn out to be.
using SettledSizes = std::vector<std::pair<Dim, Dim>>;

/// Leaves the run to check a size that is not provably the same. `goes_on` reads the check, to keep it alive.
Value with_type_of(const Value& next, const Value& before, SettledSizes& settled, Value& goes_on) {
  const Types types = types_of({before, next});
  const std::string complaint = fmt::format(
      "a carried value goes in as {} and comes out as {}; it must keep its shape, so "
      "gather what grows in a scan output",
      to_string(types[0]), to_string(types[1]));
  int open_sizes = 0;
  for (int64_t axis = 0; axis < std::min(next.rank(), before.rank()); ++axis) {
    if (next.dim(axis) == before.dim(axis)) continue;
    const bool drifts = (next.dim(axis) - before.dim(axis)).is_static();
    open_sizes += drifts ? 2 : 1;
    settled.emplace_back(next.dim(axis), before.dim(axis));
    if (drifts) continue;
    const Value is_kept =
        equal(dim_scalar(next, next.dim(axis), i64), dim_scalar(next, before.dim(axis), i64));
    goes_on = goes_on & apply(op::Require{complaint}, {is_kept});
  }
  if (may_be_equal(types[0], types[1]) && open_sizes <= 1) return reshape(next, before.dims());
  return fail(next, unsupported("{}", complaint));
}

Value as_row(const Value& row, const Trace& trace, const SettledSizes& settled) {
  Dims dims = row.dims();
  for (Dim& dim : dims) {
    for (const auto& [found, kept] : settled) dim = dim == found && trace.is_local(dim) ? kept : dim;
    if (!trace.is_local(dim)) continue;
    return fail(row,
                unsupported("the shape {} of a scan output depends on the data of each iteration; give it "
                            "one shape for all",
                            to_string(row.dims())));
  }
  return reshape(row, dims);
}

Dim loop_limit(const BuilderState& builder, std::span<const Value> rows) {
  if (builder.counted->limit) return std::min(*builder.counted->limit, max_loop_trips);
  Dim limit = default_capacity;
  for (const Value& row : rows) {
    const Dim elements = bounds_of(element_count(row.dims()), builder.counted->capacities).high;
    limit = min(limit, floor_div(default_stack_elements, max(elements, 1)));
  }
  return max(limit, least_default_loop_limit);
}

Value is_within(const Value& iteration, const Trips& trips) {
  if (const Dim* size = std::get_if<Dim>(&trips)) return less(iteration, dim_scalar(iteration, *size, i64));
  const Value* count = std::get_if<Value>(&trips);
  return count != nullptr ? less(iteration, *count) : Builder::of(iteration).scalar(1, boolean);
}

Values rolled(const Trips& trips, const Value& condition, const Values& carried, const LoopBody& body) {
  Builder builder = Builder::of(condition);
  const Value zero = builder.scalar(0, i64);
  Values states = {condition & is_within(zero, trips), zero};
  states.insert(states.end(), carried.begin(), carried.end());

  Trace trace(builder);
  const Values parameters = trace.parameters_like(states);
  const Value& iteration = parameters[op::Loop::iteration];
  Values results =
      run_body(body, iteration, {parameters.begin() + op::Loop::first_carried, parameters.end()});
  if (results.empty()) return {};
  const Dim* size = std::get_if<Dim>(&trips);
  const bool runs_all_trips = size != nullptr && is_known_true(condition) && is_known_true(results[0]);
  results.insert(results.begin() + op::Loop::iteration, iteration + 1);
  results[0] = results[0] & is_within(results[op::Loop::iteration], trips);
  SettledSizes settled;
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = i < states.size() ? with_type_of(results[i], states[i], settled, results[0])
                                   : as_row(results[i], trace, settled);

  Dim limit = loop_limit(BuilderState::of(builder), std::span(results).subspan(states.size()));
  // A vast trip count on a loop that may stop early is a way to write "while".
  if (runs_all_trips) {
    limit = *size;
  } else if (size != nullptr) {
    const bool is_only_bound =
        results.size() == states.size() && !provably_less_equal(max_loop_trips + 1, *size);
    limit = min(*size, is_only_bound ? max_loop_trips : limit);
  }
  Values outputs = trace.finish_loop(limit, states, results);
  if (!runs_all_trips && outputs.size() > states.size()) {
    const Dim done = counted_size(outputs[op::Loop::iteration], limit);
    for (Value& stacked : std::span(outputs).subspan(states.size())) stacked = first_along(stacked, 0, done);
  }
  return {outputs.begin() + op::Loop::first_carried, outputs.end()};
}

/// The values that a region takes from the graph around it, in order.
std::set<ValueId> outer_values(const Graph& graph, const Region& region, size_t first_of_body) {
  const std::vector<bool> live = live_values(graph, region);
  std::set<ValueId> values(region.outputs.begin(), region.outputs.end());
  for (const Node& node : std::span(graph.nodes()).subspan(region.first_node)) {
    if (live[node.outputs[0]]) values.insert(node.inputs.begin(), node.inputs.end());
  }
  std::erase_if(values, [&](ValueId id) {
    if (static_cast<size_t>(id) < first_of_body) return graph.constant(id) != nullptr;
    // A model that is called in a body may add a parameter to the graph, after the body has begun.
    const auto input =
        std::lower_bound(graph.inputs().begin(), graph.inputs().end(), id,
                         [](const NamedValue& value, ValueId other) { return value.id < other; });
    return input == graph.inputs().end() || input->id != id;
  });
  return values;
}

}  // namespace

Dim counted_size(const Value& count, const Dim& capacity, std::string name) {
  if (!count.valid() || capacity == 0) return 0;
  if (const std::optional<Tensor> known = count.constant(); known && count.rank() == 0)
    return to_ints(*known)[0];
  CountedSizes& counted = *BuilderState::of(count)->counted;
  const auto is_taken = [&] {
    return counted.capacities.contains(name) || counted.input_symbols.contains(name);
  };
  for (size_t n = counted.capacities.size() + 1; name.empty() || is_taken(); ++n)
    name = fmt::format("count#{}", n);
  const Dim room = counted.limit ? min(capacity, *counted.limit) : capacity;
  apply(op::Size{Dim::symbol(name), room}, {count});
  counted.capacities.emplace(name, bounds_of(room, counted.capacities).high);
  return Dim::symbol(name);
}

Dim counted_size(const Value& count, const Dim& capacity) { return counted_size(count, capacity, ""); }

Value first_along(const Value& x, int64_t axis, const Dim& size) {
  if (!x.valid() || x.dim(axis) == size) return x;
  op::Slice part = {Dims(x.rank(), 0), Ints(x.rank(), 1), x.dims()};
  part.sizes[axis] = size;
  return apply(part, {x});
}

Trace::Trace(const Builder& builder)
    : builder_(builder),
      first_node_(BuilderState::of(builder).graph.nodes().size()),
      first_value_(BuilderState::of(builder).graph.value_count()),
      outer_capacities_(BuilderState::of(builder).counted->capacities) {}

Values Trace::parameters_like(const Values& states) {
  BuilderState& builder = BuilderState::of(builder_);
  Values parameters;
  for (TensorType& type : types_of(states)) {
    parameters_.push_back(builder.graph.add_placeholder(std::move(type)));
    parameters.push_back(builder.value(parameters_.back()));
  }
  return parameters;
}

bool Trace::is_local(const Dim& dim) const {
  const Symbols symbols = symbols_in(dim);
  return std::any_of(symbols.begin(), symbols.end(), [&](const std::string& name) {
    return BuilderState::of(builder_).counted->capacities.contains(name) && !outer_capacities_.contains(name);
  });
}

Values Trace::finish_if(const Value& condition, const Values& then_results, const Values& else_results) {
  return finish(op::If{}, {condition}, {BuilderState::id(condition)}, {then_results, else_results});
}

Values Trace::finish_loop(const Dim& limit, const Values& states, const Values& results) {
  return finish(op::Loop{.states = std::ssize(states), .limit = limit}, states, parameters_, {results});
}

Values Trace::finish(const Primitive& op, Values inputs, ValueIds parameters,
                     const std::vector<Values>& results) {
  BuilderState& builder = BuilderState::of(builder_);
  const size_t varying = op.as<op::Loop>() != nullptr ? inputs.size() : 0;
  std::vector<Region> regions;
  std::set<ValueId> taken(parameters.begin(), parameters.end());
  for (const Values& list : results) {
    Region& region = regions.emplace_back(Region{.first_node = first_node_});
    for (const Value& result : list) {
      if (builder.accepts(result)) region.outputs.push_back(BuilderState::id(result));
    }
    if (!builder.status) return Values(list.size(), builder.value(-1));
    for (const ValueId id : outer_values(builder.graph, region, first_value_)) {
      if (!taken.insert(id).second) continue;
      parameters.push_back(id);
      inputs.push_back(builder.value(id));
    }
  }
  Bodies bodies;
  for (Region& region : regions) {
    region.inputs = parameters;
    Result<Graph> body = outline(builder, builder.graph, region, inputs, varying, {});
    if (body) body = optimize(*body);
    if (!body) return Values(region.outputs.size(), builder.fail(body.status()));
    bodies.push_back(std::make_shared<Graph>(*std::move(body)));
  }
  Values outputs = builder.apply(op, inputs, bodies);
  outputs.resize(results[0].size(), outputs[0]);
  return outputs;
}

ValueList choose(const Value& condition, const Branch& then_branch, const Branch& else_branch) {
  const NamedCall call(condition, "choose");
  const Value holds = reshape(condition, {});
  if (const std::optional<double> known = uniform_value(holds))
    return *known != 0 ? then_branch() : else_branch();
  const Builder builder = Builder::of(holds);
  Trace trace(builder);
  Values then_results = then_branch();
  Values else_results = builder.status() ? else_branch() : Values();
  for (const Values* results : {&then_results, &else_results}) {
    for (const Value& result : *results) BuilderState::of(builder).accepts(result);
  }
  if (!builder.status()) return {};
  if (const Status alike = check_branches(then_results, else_results); !alike)
    return Values{fail(holds, alike)};

  Values then_sizes;
  Values else_sizes;
  std::vector<Axes> counted_axes(then_results.size());
  for (size_t i = 0; i < counted_axes.size(); ++i)
    pad_alike({&then_results[i], &else_results[i]}, {&then_sizes, &else_sizes}, counted_axes[i]);
  then_results.insert(then_results.end(), then_sizes.begin(), then_sizes.end());
  else_results.insert(else_results.end(), else_sizes.begin(), else_sizes.end());

  Values outputs = trace.finish_if(holds, then_results, else_results);
  size_t next_size = counted_axes.size();
  for (size_t i = 0; i < counted_axes.size(); ++i) {
    for (const int64_t axis : counted_axes[i])
      outputs[i] = first_along(outputs[i], axis, counted_size(outputs[next_size++], outputs[i].dim(axis)));
  }
  outputs.resize(counted_axes.size());
  return outputs;
}

ValueList repeat(const Trips& trips, const Value& condition, const Values& carried, const LoopBody& body) {
  const NamedCall call(condition, "repeat");
  const Value starts = reshape(condition, {});
  const Dim* size = std::get_if<Dim>(&trips);
  if (size != nullptr && size->is_static() && is_known_true(starts)) {
    if (std::optional<Values> outputs = unrolled(Builder::of(starts), size->value(), carried, body))
      return *std::move(outputs);
  }
  return rolled(trips, starts, carried, body);
}

ValueList scan(const Values& carried, const Values& sequences, const ScanBody& body) {
  if (sequences.empty())
    return Values{
        fail(carried.empty() ? Value() : carried[0], invalid("scan: expected at least one sequence"))};
  const NamedCall call(sequences[0], "scan");
  const Dim length = sequences[0].dim(0);
  Values alike;
  // The reshape checks that the lengths agree.
  for (const Value& sequence : sequences)
    alike.push_back(reshape(sequence, joined({{length}, dims_between(sequence, 1, sequence.rank())})));
  const Value yes = Builder::of(sequences[0]).scalar(1, boolean);
  return repeat(length, yes, carried, [&](const Value& iteration, const Values& states) {
    const std::optional<double> known = uniform_value(iteration);
    Values entries;
    for (const Value& sequence : alike)
      entries.push_back(known ? sequence[static_cast<int64_t>(*known)] : take(sequence, iteration, 0));
    Values results = body(states, entries);
    results.insert(results.begin(), yes);
    return results;
  });
}

}  // namespace vkc

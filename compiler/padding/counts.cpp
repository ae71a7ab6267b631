#include "padding/counts.h"

#include "control/control.h"
#include "detect/detect.h"

namespace vkc {

Counts::Counts(Builder builder, Words& faults)
    : fault(builder.scalar(0, i32)), builder_(std::move(builder)), faults_(&faults) {}

void Counts::define(const std::string& symbol, const Value& count, const Dim& limit) {
  const Dim room = bounds_of(limit, capacities_).high;
  const Value found = cast(count, i32);
  const auto detector = producer<op::Detect>(count);
  const bool is_within = detector && provably_less_equal(detector->op.room, limit);
  const Value held = is_within ? found : clip(found, 0, value(limit));
  if (!is_within) require(equal(found, held), op::past_capacity(room.value()));
  capacities_[symbol] = room;
  values_.emplace_back(Dim::symbol(symbol), held);
}

Value Counts::value(const Dim& size) {
  if (size.is_static())
    return builder_.scalar(static_cast<double>(std::clamp(size.value(), -max_elements, max_elements)), i32);
  for (const auto& [known, result] : values_) {
    if (known == size) return result;
  }
  const Value result = evaluate(decompose(size));
  return values_.emplace_back(size, result).second;
}

Value Counts::evaluate(const DimNode& node) {
  using Kind = DimNode::Kind;
  if (node.kind == Kind::symbol) return fail(fault, invalid("nothing defines a symbol in its sizes"));
  if (node.kind == Kind::float_numerator || node.kind == Kind::float_denominator) {
    return fail(
        fault,
        unsupported("a size is a count times a float; compute it with integers, or use the CPU back end"));
  }
  const Value left = value(node.left);
  const Value right = value(node.right);
  if (node.kind == Kind::add) return left + right;
  if (node.kind == Kind::multiply) return left * right;
  if (node.kind == Kind::floor_div) return (left - mod(left, right)) / right;
  return node.kind == Kind::min ? minimum(left, right) : maximum(left, right);
}

int64_t Counts::capacity(const Dim& size) {
  if (size.is_static()) return size.value();
  const Dim most = bounds_of(size, capacities_).high;
  if (most.is_static()) return std::max<int64_t>(most.value(), 1);
  fail(fault, invalid("the size {} has no bound", size.to_string()));
  return 1;
}

Dims Counts::capacities(const Dims& dims) {
  Dims room;
  for (const Dim& size : dims) room.emplace_back(capacity(size));
  return room;
}

Value Counts::fit(const Value& x, const Dims& dims) {
  Dims after = capacities(dims);
  for (int64_t axis = 0; axis < std::ssize(after); ++axis) after[axis] = after[axis] - x.dim(axis);
  return pad(x, Dims(dims.size(), 0), after);
}

Value Counts::positions(const Dim& size) {
  Value& known = positions_[capacity(size)];
  if (!known.valid()) known = arange(builder_, capacity(size));
  return known;
}

Value Counts::masked(const Padded& x, int64_t axis, const Operand& fill) {
  const Dim& size = x.dims[axis];
  if (size.is_static()) return x.value;
  return where(aligned_at(less(positions(size), value(size)), axis, x.value.rank()), x.value, fill);
}

void Counts::require(const Value& holds, const std::string& otherwise) {
  if (uniform_value(holds) == 1) return;
  const Origins& origins = BuilderState::of(builder_).origins;
  faults_->push_back(origins.empty() ? otherwise : "node " + origins.front() + ": " + otherwise);
  const Value number = value(std::ssize(*faults_));
  fault = where(~holds & equal(fault, 0), number, fault);
}

void Counts::require_at_most(const Dim& a, const Dim& b, const std::string& otherwise) {
  if (provably_less_equal(a, b) || provably_less_equal(bounds_of(a - b, capacities_).high, 0)) return;
  require(less_equal(value(a), value(b)), otherwise);
}

void Counts::require_equal(const Dim& a, const Dim& b) {
  if (a == b) return;
  require(equal(value(a), value(b)),
          fmt::format("the sizes {} and {} must be equal, and for this data they are not", a.to_string(),
                      b.to_string()));
}

}  // namespace vkc

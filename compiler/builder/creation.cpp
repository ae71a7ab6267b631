#include "builder/indices.h"
#include "dim_value/dim_value.h"
#include "iota/iota.h"
#include "random/random.h"

namespace vkc {
namespace {

/// For each element of a matrix, how far it lies above the diagonal.
Value diagonal_offsets(const Builder& builder, const Dim& rows, const Dim& columns) {
  const Value row_numbers = unsqueeze(arange(builder, rows, i64), {1});
  return arange(builder, columns, i64) - row_numbers;
}

Value triangle(const Value& x, const Operand& offset, bool upper) {
  const NamedCall call(x, upper ? "triu" : "tril");
  const Value offsets = diagonal_offsets(Builder::of(x), x.dim(-2), x.dim(-1));
  const Value diagonal = cast(value_of(offset, x, i64, ""), i64);
  return where(upper ? diagonal <= offsets : offsets <= diagonal, x, 0);
}

Value random(std::string_view name, op::Random::Distribution distribution, const Value& seed,
             const Dims& dims) {
  const NamedCall call(seed, name);
  return apply(op::Random{distribution, dims}, {seed});
}

}  // namespace

Value arange(const Builder& builder, const Dim& length, DType dtype) {
  return BuilderState::of(builder).apply(op::Iota{length, dtype}, {})[0];
}

Value from_dims(const Builder& builder, Dims dims) {
  return BuilderState::of(builder).apply(op::DimValue{std::move(dims)}, {})[0];
}

Value from_dim(const Builder& builder, const Dim& dim, DType dtype) {
  return cast(reshape(from_dims(builder, {dim}), {}), dtype);
}

Value full(const Builder& builder, const Dims& dims, double value, DType dtype) {
  return broadcast_to(Builder(builder).scalar(value, dtype), dims);
}

Value eye(const Builder& builder, const Dim& rows, const Dim& columns, int64_t offset, DType dtype) {
  const NamedCall call(builder, "eye");
  return cast(equal(diagonal_offsets(builder, rows, columns), static_cast<double>(offset)), dtype);
}

Value triu(const Value& x, const Operand& offset) { return triangle(x, offset, true); }
Value tril(const Value& x, const Operand& offset) { return triangle(x, offset, false); }

Value one_hot(const Value& indices, const Dim& depth, int64_t axis, const Operand& on, const Operand& off) {
  const NamedCall call(indices, "one_hot");
  VKC_ASSIGN_OR_FAIL(indices, axis, resolve_axis(axis, indices.rank() + 1));
  const Value classes = aligned_at(arange(Builder::of(indices), depth, i64), axis, indices.rank() + 1);
  return where(equal(unsqueeze(counted_from_start(indices, depth), {axis}), classes), on, off);
}

Value random_uniform(const Value& seed, const Dims& dims) {
  return random("random_uniform", op::Random::Distribution::uniform, seed, dims);
}

Value random_normal(const Value& seed, const Dims& dims) {
  return random("random_normal", op::Random::Distribution::normal, seed, dims);
}

}  // namespace vkc

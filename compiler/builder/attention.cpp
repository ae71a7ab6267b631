// Attention, and the layers that keep its caches and states.
#include <limits>

#include "builder/indices.h"
#include "common/shape_rules.h"

namespace vkc {
namespace {

constexpr double masked = -std::numeric_limits<double>::infinity();
constexpr int64_t longest_unrolled_sequence = 1024;

Status check_heads(const Value& queries, const Value& keys, const Value& values) {
  const auto same = [](const Value& a, const Value& b, int64_t axis) {
    return !differ(a.dim(axis), b.dim(axis));
  };
  if (queries.rank() == 4 && keys.rank() == 4 && values.rank() == 4 && same(queries, keys, 3) &&
      same(keys, values, 2))
    return {};
  return invalid(
      "expected queries, keys and values of [batch, heads, time, size] that agree, found shapes {}, {} and "
      "{}",
      to_string(queries.dims()), to_string(keys.dims()), to_string(values.dims()));
}

/// A product for each head, where groups of the heads of `a` share one of `b`. Stacking a group's rows spares
/// repeating `b`.
Value grouped_matmul(const Value& a, const Value& b) {
  const Value stacked = reshape(a, {a.dim(0), b.dim(1), floor_div(a.dim(1), b.dim(1)) * a.dim(2), a.dim(3)});
  return reshape(matmul(stacked, b), {a.dim(0), a.dim(1), a.dim(2), b.dim(3)});
}

Value scaled_queries(const Value& queries, std::optional<double> scale) {
  const Value wide = widened(queries);
  return scale ? wide * *scale : wide * (1 / sqrt(dim_scalar(wide, wide.dim(3), wide.dtype())));
}

Value apply_masks(Value scores, const AttentionOptions& options) {
  if (const std::optional<Value>& mask = options.mask)
    scores += cast(mask->dtype() == boolean ? where(*mask, 0, masked) : *mask, scores.dtype());
  const Builder builder = Builder::of(scores);
  const Value keys = arange(builder, scores.dim(3), i64);
  if (options.causal) {
    const Value queries = arange(builder, scores.dim(2), i64) + dim_scalar(keys, options.past_length, i64);
    scores = where(keys <= unsqueeze(queries, {1}), scores, masked);
  }
  if (options.key_lengths)
    scores = where(keys < aligned_at(cast(*options.key_lengths, i64), 0, 4), scores, masked);
  return scores;
}

}  // namespace

Value split_heads(const Value& x, int64_t heads) {
  const NamedCall call(x, "split_heads");
  if (heads < 1)
    return fail(x, invalid("expected a positive number of heads for data of rank 3, found {}", heads));
  return transpose(reshape(x, {x.dim(0), x.dim(1), heads, floor_div(x.dim(2), heads)}), {0, 2, 1, 3});
}

Value merge_heads(const Value& x) {
  const NamedCall call(x, "merge_heads");
  const Value by_time = transpose(x, {0, 2, 1, 3});
  return reshape(by_time, {x.dim(0), x.dim(2), x.dim(1) * x.dim(3)});
}

AttentionResult attention(const Value& queries, const Value& keys, const Value& values,
                          const AttentionOptions& options) {
  const NamedCall call(queries, "attention");
  VKC_TRY_OR_FAIL(queries, check_heads(queries, keys, values));
  const Value products =
      grouped_matmul(scaled_queries(queries, options.scale), transpose(widened(keys), {0, 1, 3, 2}));
  const Value capped = options.softcap > 0 ? tanh(products / options.softcap) * options.softcap : products;
  const Value scores = apply_masks(capped, options);
  const Value weights = softmax(scores, -1);
  const Value output = grouped_matmul(weights, cast(values, scores.dtype()));
  const DType dtype = queries.dtype();
  return {cast(output, dtype), cast(products, dtype), cast(capped, dtype), cast(scores, dtype),
          cast(weights, dtype)};
}

StatefulResult linear_attention(const Value& queries, const Value& keys, const Value& values,
                                const LinearAttentionOptions& options) {
  const NamedCall call(queries, "linear_attention");
  VKC_TRY_OR_FAIL(queries, check_heads(queries, keys, values));
  const Dim length = keys.dim(2);
  if (!length.is_static() || length == 0 || length.value() > longest_unrolled_sequence) {
    return {
        fail(queries,
             unsupported(
                 "expected a fixed sequence length from 1 to {}, found {}; set one with --shape NAME=SIZES",
                 longest_unrolled_sequence, length.to_string()))};
  }
  const Value scaled = scaled_queries(queries, options.scale);
  const Value gates = options.decay ? exp(widened(*options.decay)) : Value();
  const Value initial = options.state.value_or(
      filled(keys, {keys.dim(0), keys.dim(1), keys.dim(3), values.dim(3)}, 0, queries.dtype()));
  Value state = cast(initial, scaled.dtype());
  std::vector<Value> outputs;
  for (int64_t time = 0; time < length.value(); ++time) {
    const auto row = [&](const Value& x) { return widened(slice(x, 2, time, time + 1)); };
    const auto column = [&](const Value& x) { return transpose(row(x), {0, 1, 3, 2}); };
    if (options.decay) state *= column(gates);
    const Value update =
        options.rates ? (row(values) - matmul(row(keys), state)) * row(*options.rates) : row(values);
    state += column(keys) * update;
    outputs.push_back(grouped_matmul(row(scaled), state));
  }
  return {cast(concat(outputs, 2), queries.dtype()), cast(state, initial.dtype())};
}

Value rotary_embedding(const Value& x, const Value& cosines, const Value& sines,
                       const RotaryOptions& options) {
  const NamedCall call(x, "rotary_embedding");
  const Dim size = options.size.value_or(x.dim(-1));
  const Dim half = floor_div(size, 2);
  const Value real = options.interleaved ? slice(x, -1, 0, size, 2) : slice(x, -1, 0, half);
  const Value imaginary = options.interleaved ? slice(x, -1, 1, size, 2) : slice(x, -1, half, size);
  const std::vector<Value> turned = {real * cosines - imaginary * sines, real * sines + imaginary * cosines};
  const Value y = options.interleaved
                      ? reshape(stack(turned, -1), joined({dims_between(x, 0, x.rank() - 1), {size}}))
                      : concat(turned, -1);
  return size == x.dim(-1) ? y : concat({y, slice(x, -1, size, x.dim(-1))}, -1);
}

StatefulResult causal_conv(const Value& x, const Value& weights, const std::optional<Value>& bias,
                           const std::optional<Value>& state) {
  const NamedCall call(x, "causal_conv");
  const Dim channels = weights.dim(0);
  if (!channels.is_static())
    return {fail(x, unsupported("expected fixed weights, found shape {}", to_string(weights.dims())))};
  const Value history = state ? concat({*state, x}, 2) : pad(x, {0, 0, weights.dim(2) - 1}, {0, 0, 0});
  return {conv(history, weights, {.groups = channels.value(), .bias = bias}),
          slice(history, 2, x.dim(2), history.dim(2))};
}

Value update_cache(const Value& cache, const Value& update, int64_t axis, const std::optional<Value>& starts,
                   bool wraps) {
  const NamedCall call(cache, "update_cache");
  VKC_ASSIGN_OR_FAIL(cache, axis, resolve_axis(axis, cache.rank()));
  if (axis == 0) return fail(cache, invalid("expected an axis after the batch axis, found 0"));
  // Each place in the cache looks up its own update, if it has one.
  Value offsets = arange(Builder::of(cache), cache.dim(axis), i64);
  if (starts) offsets -= aligned_at(cast(*starts, i64), 0, axis + 1);
  if (wraps) offsets = mod(offsets, dim_scalar(cache, cache.dim(axis), i64));
  if (update.dim(axis) == 0) return cache;
  const Value length = dim_scalar(cache, update.dim(axis), i64);
  const Value nearest = clip(offsets, 0, length - 1);
  const Value rows = unsqueeze(numbered(cache, dims_between(update, 0, axis)), {-1}) * length + nearest;
  const Value is_written = aligned_at(with_rank(equal(nearest, offsets), axis + 1), 0, cache.rank());
  return where(is_written, take_rows(update, axis + 1, rows), cache);
}

Value reverse_sequences(const Value& x, const Value& lengths) {
  const NamedCall call(x, "reverse_sequences");
  const Value ends = unsqueeze(cast(lengths, i64), {1});
  const Value times = arange(Builder::of(x), x.dim(1), i64);
  const Value shifts = where(times < ends, ends - 1 - times * 2, 0);
  return take_rows(x, 2, numbered(x, dims_between(x, 0, 2)) + shifts);
}

}  // namespace vkc

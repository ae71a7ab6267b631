#include <limits>

#include "operators/table.h"

namespace vkc::onnx {
namespace {

constexpr double masked = -std::numeric_limits<double>::infinity();

/// [batch, time, heads * size] to [batch, time, heads, size].
Value unpack_heads(const Value& x, int64_t heads) {
  if (heads < 1)
    return fail(x, invalid("expected a positive number of heads for data of rank 3, found {}", heads));
  return reshape(x, {x.dim(0), x.dim(1), heads, floor_div(x.dim(2), heads)});
}

/// To [batch, heads, time, size], if it is not that already.
Value heads_first(const Value& x, int64_t heads) {
  return x.rank() == 4 ? x : transpose(unpack_heads(x, heads), {0, 2, 1, 3});
}

Value pack_heads(const Value& x) {
  return reshape(transpose(x, {0, 2, 1, 3}), {x.dim(0), x.dim(2), x.dim(1) * x.dim(3)});
}

/// A product for each head, where groups of the heads of `a` share one of `b`. Stacking a group's rows spares
/// repeating `b`.
Value grouped_matmul(const Value& a, const Value& b) {
  const Value stacked = reshape(a, {a.dim(0), b.dim(1), floor_div(a.dim(1), b.dim(1)) * a.dim(2), a.dim(3)});
  return reshape(matmul(stacked, b), {a.dim(0), a.dim(1), a.dim(2), b.dim(3)});
}

Value scaled_queries(const Value& queries, std::optional<double> scale) {
  return scale ? queries * *scale
               : queries * (1 / sqrt(dim_scalar(queries, queries.dim(3), queries.dtype())));
}

Value with_past(const Value& x, const std::optional<Value>& past) { return past ? concat({*past, x}, 2) : x; }

Value apply_masks(Call& call, Value scores, const Dim& past_length) {
  if (const std::optional<Value> mask = call.optional_input(3)) {
    const Value given = with_rank(*mask, 4);
    const Value bias = cast(given.dtype() == boolean ? where(given, 0, masked) : given, scores.dtype());
    const Dim missing = call.opset() < 24 ? 0 : max(scores.dim(3) - bias.dim(3), 0);
    scores = scores + pad(bias, {0, 0, 0, 0}, {0, 0, 0, missing}, masked);
  }
  const Value keys = arange(call.builder(), scores.dim(3), i64);
  if (call.flag("is_causal")) {
    const Value queries = arange(call.builder(), scores.dim(2), i64) + dim_scalar(keys, past_length, i64);
    scores = where(less_equal(keys, unsqueeze(queries, {1})), scores, masked);
  }
  if (const std::optional<Value> lengths = call.optional_input(6)) {
    scores = where(less(keys, aligned_at(*lengths, 0, 4)), scores, masked);
  }
  return scores;
}

Outputs import_attention(Call& call) {
  // Everything is worked out in at least float32.
  call.ignore("softmax_precision");
  const Value input = call.input(0);
  const int64_t key_heads = call.integer("kv_num_heads", 0);
  const Value queries = widened(heads_first(input, call.integer("q_num_heads", 0)));
  const std::optional<Value> past_keys = call.optional_input(4);
  const Value keys = with_past(heads_first(call.input(1), key_heads), past_keys);
  const Value values = with_past(heads_first(call.input(2), key_heads), call.optional_input(5));

  const Value products = grouped_matmul(scaled_queries(queries, call.attribute<double>("scale")),
                                        transpose(widened(keys), {0, 1, 3, 2}));
  const double cap = call.real("softcap", 0);
  const Value capped = cap > 0 ? tanh(products / cap) * cap : products;
  const Value scores = apply_masks(call, capped, past_keys ? past_keys->dim(2) : 0);
  const Values stages = {products, capped, scores, softmax(scores, -1)};
  const Value y = cast(grouped_matmul(stages.back(), cast(values, scores.dtype())), input.dtype());

  const int64_t stage = call.integer("qk_matmul_output_mode", 0);
  if (stage < 0 || stage > 3) return invalid("expected qk_matmul_output_mode 0 to 3, found {}", stage);
  return {input.rank() == 3 ? pack_heads(y) : y, keys, values, cast(stages[stage], input.dtype())};
}

Outputs import_rotary_embedding(Call& call) {
  const Value input = call.input(0);
  const int64_t heads = call.integer("num_heads", 0);
  const Value x = input.rank() == 4 ? input : unpack_heads(input, heads);
  const int64_t stated = call.integer("rotary_embedding_dim", 0);
  const Dim rotated = stated == 0 ? x.dim(3) : stated;
  const Dim half = floor_div(rotated, 2);
  const auto table = [&](size_t index) {
    const std::optional<Value> positions = call.optional_input(3);
    const Value rows = positions ? take(call.input(index), *positions, 0) : call.input(index);
    return unsqueeze(rows, {input.rank() == 4 ? 1 : 2});
  };
  const Value cosines = table(1);
  const Value sines = table(2);
  const bool interleaved = call.flag("interleaved");
  const Value real = interleaved ? slice(x, 3, 0, rotated, 2) : slice(x, 3, 0, half);
  const Value imaginary = interleaved ? slice(x, 3, 1, rotated, 2) : slice(x, 3, half, rotated);
  const Values turned = {real * cosines - imaginary * sines, real * sines + imaginary * cosines};
  Value y =
      interleaved ? reshape(stack(turned, 4), joined({dims_between(x, 0, 3), {rotated}})) : concat(turned, 3);
  if (rotated != x.dim(3)) y = concat({y, slice(x, 3, rotated, x.dim(3))}, 3);
  return reshape(y, input.dims());
}

constexpr int64_t longest_unrolled_sequence = 1024;

/// The recurrence on a [key size, value size] state for each head, one step after another.
Outputs import_linear_attention(Call& call) {
  // A hint for tuning.
  call.ignore("chunk_size");
  const std::string_view rule = call.choice("update_rule", {"gated_delta", "gated", "delta", "linear"});
  const bool gated = rule.starts_with("gated");
  const bool corrected = rule.ends_with("delta");
  const auto key_heads = call.required<int64_t>("kv_num_heads");
  const auto operand = [&](size_t index, int64_t heads) {
    return heads_first(widened(call.input(index)), heads);
  };
  const double scale = call.real("scale", 0);
  const Value queries = scaled_queries(operand(0, call.required<int64_t>("q_num_heads")),
                                       scale == 0 ? std::nullopt : std::optional(scale));
  const Value keys = operand(1, key_heads);
  const Value values = operand(2, key_heads);
  const Value gates = gated ? exp(operand(4, key_heads)) : Value();
  const Value rates = corrected ? operand(5, call.input(5).dim(2) == 1 ? 1 : key_heads) : Value();
  const Dim length = keys.dim(2);
  if (!length.is_static() || length == 0 || length.value() > longest_unrolled_sequence) {
    return unsupported(
        "expected a fixed sequence length from 1 to {}, found {}; set one with --shape NAME=SIZES",
        longest_unrolled_sequence, length.to_string());
  }

  const Value initial = call.optional_input(3).value_or(
      filled(keys, {keys.dim(0), key_heads, keys.dim(3), values.dim(3)}, 0, call.input(0).dtype()));
  Value state = cast(initial, keys.dtype());
  Values outputs;
  for (int64_t time = 0; time < length.value(); ++time) {
    const auto row = [&](const Value& x) { return slice(x, 2, time, time + 1); };
    const auto column = [&](const Value& x) { return transpose(row(x), {0, 1, 3, 2}); };
    if (gated) state = state * column(gates);
    const Value update = corrected ? (row(values) - matmul(row(keys), state)) * row(rates) : row(values);
    state = state + column(keys) * update;
    outputs.push_back(grouped_matmul(row(queries), state));
  }
  return {cast(pack_heads(concat(outputs, 2)), call.input(0).dtype()), cast(state, initial.dtype())};
}

constexpr Operator attention_rows[] = {
    {"Attention", 23, import_attention},
    {"LinearAttention", 27, import_linear_attention,
     "Unrolled, so the sequence has a fixed length of at most 1,024."},
    {"RotaryEmbedding", 23, import_rotary_embedding},
};

}  // namespace

Operators attention_operators() { return attention_rows; }

}  // namespace vkc::onnx

#include <limits>

#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// To [batch, heads, time, size], if it is not that already.
Value heads_first(const Value& x, int64_t heads) { return x.rank() == 4 ? x : split_heads(x, heads); }

Value with_past(const Value& x, const std::optional<Value>& past) { return past ? concat({*past, x}, 2) : x; }

/// From opset 24 on, a mask that is too short hides the remaining keys.
std::optional<Value> read_mask(Call& call, const Dim& key_count) {
  std::optional<Value> given = call.optional_input(3);
  if (!given || call.opset() < 24) return given;
  const bool is_boolean = given->dtype() == boolean;
  const Value mask = with_rank(is_boolean ? *given : as_floats(*given), 4);
  return pad(mask, {0, 0, 0, 0}, {0, 0, 0, max(key_count - mask.dim(3), 0)},
             is_boolean ? 0 : -std::numeric_limits<double>::infinity());
}

Outputs import_attention(Call& call) {
  // Everything is worked out in at least float32.
  call.ignore("softmax_precision");
  const Value input = call.input(0);
  const int64_t key_heads = call.integer("kv_num_heads", 0);
  const Value queries = heads_first(input, call.integer("q_num_heads", 0));
  const std::optional<Value> past_keys = call.optional_input(4);
  const Value keys = with_past(heads_first(call.input(1), key_heads), past_keys);
  const Value values = with_past(heads_first(call.input(2), key_heads), call.optional_input(5));
  const AttentionResult result = attention(queries, keys, values,
                                           {.mask = read_mask(call, keys.dim(2)),
                                            .causal = call.flag("is_causal"),
                                            .past_length = past_keys ? past_keys->dim(2) : 0,
                                            .key_lengths = call.optional_input(6),
                                            .scale = call.attribute<double>("scale"),
                                            .softcap = call.real("softcap", 0)});
  const Values stages = {result.products, result.capped, result.masked, result.weights};
  const int64_t stage = call.integer("qk_matmul_output_mode", 0);
  if (stage < 0 || stage > 3) return invalid("expected qk_matmul_output_mode 0 to 3, found {}", stage);
  return {input.rank() == 3 ? merge_heads(result.output) : result.output, keys, values, stages[stage]};
}

Outputs import_rotary_embedding(Call& call) {
  const Value input = call.input(0);
  const auto table = [&](size_t index) {
    const std::optional<Value> positions = call.optional_input(3);
    return unsqueeze(positions ? take(call.input(index), *positions, 0) : call.input(index), {1});
  };
  RotaryOptions options = {.interleaved = call.flag("interleaved")};
  if (const int64_t size = call.integer("rotary_embedding_dim", 0); size != 0) options.size = size;
  const Value y =
      rotary_embedding(heads_first(input, call.integer("num_heads", 0)), table(1), table(2), options);
  return reshape(input.rank() == 4 ? y : merge_heads(y), input.dims());
}

Outputs import_linear_attention(Call& call) {
  // A hint for tuning.
  call.ignore("chunk_size");
  const std::string_view rule = call.choice("update_rule", {"gated_delta", "gated", "delta", "linear"});
  const auto key_heads = call.required<int64_t>("kv_num_heads");
  const auto operand = [&](size_t index, int64_t heads) { return heads_first(call.input(index), heads); };
  LinearAttentionOptions options = {.state = call.optional_input(3)};
  if (rule.starts_with("gated")) options.decay = operand(4, key_heads);
  if (rule.ends_with("delta")) options.rates = operand(5, call.input(5).dim(2) == 1 ? 1 : key_heads);
  if (const double scale = call.real("scale", 0); scale != 0) options.scale = scale;
  const Value queries = operand(0, call.required<int64_t>("q_num_heads"));
  const auto [output, state] =
      linear_attention(queries, operand(1, key_heads), operand(2, key_heads), options);
  return {merge_heads(output), state};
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

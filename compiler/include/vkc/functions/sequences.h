// Attention and recurrent layers.
#pragma once

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

/// [batch, time, heads * size] to [batch, heads, time, size], and back.
Value split_heads(const Value& x, std::int64_t heads);
Value merge_heads(const Value& x);

struct AttentionOptions {
  /// Broadcasts to [batch, heads, queries, keys]. A boolean says which keys count; a number is added.
  std::optional<Value> mask;
  /// Query i sees the keys up to i + `past_length`.
  bool causal = false;
  Dim past_length;
  /// int64 [batch]: how many keys count.
  std::optional<Value> key_lengths;
  /// By default 1 / sqrt(size).
  std::optional<double> scale;
  /// If above 0, products are bounded by softcap * tanh(product / softcap).
  double softcap = 0;
};
/// All but the first are [batch, heads, queries, keys], and cost nothing unless they are used.
struct AttentionResult {
  Value output;
  Value products;
  Value capped;
  Value masked;
  Value weights;
};
/// Scaled dot-product attention on [batch, heads, time, size]. Groups of query heads may share one head of
/// keys and values.
AttentionResult attention(const Value& queries, const Value& keys, const Value& values,
                          const AttentionOptions& options = {});

/// A result, and what the next call needs to go on from it.
struct StatefulResult {
  Value output;
  Value state;
};

struct LinearAttentionOptions {
  /// [batch, key heads, key size, value size]; zeros by default.
  std::optional<Value> state;
  /// The logarithm of what each step multiplies the state by; like the keys, or of size 1.
  std::optional<Value> decay;
  /// [batch, key heads or 1, time, 1]: the rates of the delta rule, which is used only with them.
  std::optional<Value> rates;
  /// By default 1 / sqrt(size).
  std::optional<double> scale;
};
/// On [batch, heads, time, size]. It is unrolled, so time has a fixed length of at most 1,024.
StatefulResult linear_attention(const Value& queries, const Value& keys, const Value& values,
                                const LinearAttentionOptions& options = {});

struct RotaryOptions {
  /// Pairs are neighbours, and not half of the turned elements apart.
  bool interleaved = false;
  /// How many elements at the start of the last axis are turned; all by default.
  std::optional<Dim> size;
};
/// Turns pairs along the last axis. `cosines` and `sines` have one entry for each pair, and broadcast.
Value rotary_embedding(const Value& x, const Value& cosines, const Value& sines,
                       const RotaryOptions& options = {});

/// A depthwise convolution of [batch, channels, time] with `weights` [channels, 1, kernel] that sees no later
/// step. The state is the last kernel - 1 steps; zeros by default.
StatefulResult causal_conv(const Value& x, const Value& weights, const std::optional<Value>& bias = {},
                           const std::optional<Value>& state = {});

/// `cache` with the steps of `update` written along `axis`, for each entry of the batch from its place in
/// `starts` (int64; 0 by default). If `wraps`, those past the end go to the start.
Value update_cache(const Value& cache, const Value& update, std::int64_t axis,
                   const std::optional<Value>& starts = {}, bool wraps = false);
/// For [batch, time, ...]: reverses the first `lengths` steps of each sequence.
Value reverse_sequences(const Value& x, const Value& lengths);

/// With D directions, H units and G gates in ONNX's order.
struct RecurrentWeights {
  Value input;                     ///< [D, G * H, input size]
  Value hidden;                    ///< [D, G * H, H]
  std::optional<Value> bias;       ///< [D, 2 * G * H]: for the input, then for the hidden state.
  std::optional<Value> peepholes;  ///< [D, 3 * H], for an LSTM.
};
enum class RecurrentDirection { forward, reverse, both };
struct RecurrentActivation {
  enum class Kind {
    sigmoid,
    tanh,
    relu,
    affine,
    leaky_relu,
    thresholded_relu,
    scaled_tanh,
    hard_sigmoid,
    elu,
    softsign,
    softplus
  };
  Kind kind = Kind::tanh;
  double alpha = 0;
  double beta = 0;
};
struct RecurrentOptions {
  RecurrentDirection direction = RecurrentDirection::forward;
  /// The batch is the first axis of the data, the states and the results.
  bool batch_first = false;
  std::optional<Value> lengths;  ///< Integers [batch].
  std::optional<Value> hidden;   ///< The first states, [D, batch, H]; zeros by default.
  std::optional<Value> cell;
  /// For each direction one for an RNN, two for a GRU and three for an LSTM; or none, for the usual ones.
  std::vector<RecurrentActivation> activations;
  double clip = 0;                   ///< If above 0, a bound on each gate before its activation.
  bool couples_gates = false;        ///< An LSTM's forget gate is 1 minus its input gate.
  bool linear_before_reset = false;  ///< A GRU resets the weighted state, as PyTorch's does.
};
struct RecurrentResult {
  Value output;  ///< [time, D, batch, H]
  Value hidden;  ///< The last states.
  Value cell;    ///< For an LSTM.
};
/// `x` is [time, batch, input size].
RecurrentResult rnn(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options = {});
RecurrentResult gru(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options = {});
RecurrentResult lstm(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

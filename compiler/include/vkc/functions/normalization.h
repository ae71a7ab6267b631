// Normalisation layers. Channels are on axis 1, and statistics are taken in at least float32.
#pragma once

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

/// The mean and the deviation keep their axes, with size 1.
struct StandardizeResult {
  Value values;
  Value mean;
  Value inverse_deviation;
};
/// (x - mean) / sqrt(variance + epsilon), over `axes`. float16 gives float32.
StandardizeResult standardize(const Value& x, const Axes& axes, double epsilon = 1e-5);

/// With the stored statistics, as in inference. All four are vectors over the channels.
Value batch_norm(const Value& x, const Value& scale, const Value& bias, const Value& mean,
                 const Value& variance, double epsilon = 1e-5);
Value instance_norm(const Value& x, const Value& scale, const Value& bias, double epsilon = 1e-5);
/// `scale` and `bias` have an entry for each channel, or one for each group.
Value group_norm(const Value& x, std::int64_t groups, const Value& scale, const Value& bias,
                 double epsilon = 1e-5);

/// These two normalise over `axis` and all later ones, and give the type of `scale`.
Value layer_norm(const Value& x, std::int64_t axis, const Value& scale, const std::optional<Value>& bias = {},
                 double epsilon = 1e-5);
Value rms_norm(const Value& x, std::int64_t axis, const Value& scale, double epsilon = 1e-5);

/// (x - mean) / (deviation + 1e-9), over `axes`.
Value mean_variance_norm(const Value& x, const Axes& axes);
/// `x` divided by its p-norm along `axis`. Zeros stay zeros.
Value lp_normalize(const Value& x, double p, std::int64_t axis);

struct LocalResponseOptions {
  double alpha = 1e-4;
  double beta = 0.75;
  double bias = 1;
};
/// x / (bias + alpha * the mean square of the `size` nearest channels) ^ beta.
Value local_response_norm(const Value& x, std::int64_t size, const LocalResponseOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

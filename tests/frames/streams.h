// Small models, and ways to drive their streams.
#pragma once

#include "support/example.h"
#include "vkc/device_tensor.h"
#include "vkc/functions.h"
#include "vkc/stream.h"

namespace vkc {

inline constexpr Pace at_once = Pace::frames_per_result(1);

/// A float32 tensor that is `value` all over.
Tensor filled(float value, const Shape& shape = {4096});
bool same_bits(const Tensor& a, const Tensor& b);

/// "y" is "x" times the parameter "gain", which is 2.
Model scaler(const Dim& size = 4096);
/// "y" is the elements of "x" above 0, and "count" is how many they are.
Model selector();
/// "y" is "x", doubled until its sum is 100 or more.
Model doubler();

/// Advances and waits, and gives the first element of "y" in the latest result, if there is one.
std::optional<float> step(Stream& stream, Pace pace = at_once);

struct Finished {
  StreamResult result;
  int frames;
};
/// Submits a frame, and steps until its result comes.
Finished run_frame(Stream& stream, const Tensor& frame, Pace pace = at_once);

}  // namespace vkc

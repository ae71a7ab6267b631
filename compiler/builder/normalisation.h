// What turns pixels of 0 to 255 into a model's input: (pixel * scale - mean) / stddev.
#pragma once

#include <optional>
#include <vector>

#include "vkc/status.h"

namespace vkc {

/// Refuses numbers that are not finite, a stddev of 0, and a mean and stddev that were written for another
/// range of pixels than the scale gives. A scale that is set to 1 is taken at its word.
Status check_normalisation(std::optional<double> scale, const std::vector<double>& mean,
                           const std::vector<double>& stddev);

}  // namespace vkc

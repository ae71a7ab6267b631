// Resize along one axis as a table of weighted sources. It is worked out on the host, so that every device
// picks the same pixels.
#pragma once

#include "resize/resize.h"

namespace vkc::op {

struct ResizeTaps {
  int64_t count = 1;          ///< Per output position: 1 for nearest or an untouched axis, 2 for linear.
  Ints sources;               ///< [position][tap], always within the input.
  Floats weights;             ///< [position][tap]. A tap of weight 0 is not read, so NaN there stays out.
  std::vector<bool> outside;  ///< [position]: the result there is Resize::extrapolation.

  /// Whether the axis comes out as it went in.
  bool is_identity(int64_t input_size) const;
  bool extrapolates() const;
};

/// Needs a static size for `axis`.
ResizeTaps resize_taps(const Resize& resize, size_t axis, int64_t input_size);

}  // namespace vkc::op

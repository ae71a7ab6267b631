// Functions whose results have a size that depends on the data. It is a symbolic Dim like any other, and
// docs/dynamic-shapes.md says what may follow it.
#pragma once

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

/// A size that the data decides: `count`, an integer scalar from 0 to `capacity`. A run in which it is not
/// fails.
Dim counted_size(const Value& count, const Dim& capacity);

/// int64 [rank, count]: the coordinates of the elements that are not zero, in row-major order.
Value nonzero(const Value& x);
/// The positions along `axis` at which the boolean vector `mask` holds. A shorter mask leaves out the rest.
Value compress(const Value& x, const Value& mask, std::int64_t axis);

/// The last three are int64 vectors.
struct UniqueResult {
  Value values;
  Value first_positions;  ///< Where along the axis each value first occurs.
  Value inverse;          ///< For each position along the axis, which of the values it holds.
  Value counts;
};
/// The distinct slices along `axis`: ascending if `sorted`, and otherwise as they first occur.
UniqueResult unique(const Value& x, std::int64_t axis, bool sorted = true);

struct SuppressionOptions {
  /// A box goes if its intersection over union with a better one that stays is greater.
  Operand iou_threshold = 0.5;
  /// Only greater scores count.
  std::optional<Operand> score_threshold;
  /// For each class of each image. A small number also keeps everything that follows small.
  std::optional<Operand> max_per_class;
};
/// For boxes [images, N, 4], each two opposite corners, and scores [images, classes, N]: int64 [count, 3],
/// the image, class and number of each box that stays. Within a class the best comes first, and of equals the
/// earlier.
Value non_max_suppression(const Value& boxes, const Value& scores, const SuppressionOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

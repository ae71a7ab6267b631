#include "session/shape_advice.h"

#include "core/shapes.h"
#include "core/text.h"

namespace vkc {
namespace {

bool fits(const Dims& expected, const Dims& found) {
  return std::equal(expected.begin(), expected.end(), found.begin(), found.end(),
                    [](const Dim& dim, const Dim& size) { return !dim.is_static() || dim == size; });
}

/// Whether `order` makes it fit, or at least brings a picture's channels to `axis`.
bool is_helped_by(const Dims& expected, const Dims& found, const Ints& order, size_t axis) {
  if (expected.size() != 4 || found.size() != 4 || fits(expected, found)) return false;
  const Dims moved = permuted(found, order);
  const Dim& channels = expected[axis];
  const bool are_colours = channels == 1 || channels == 3 || channels == 4;
  return fits(expected, moved) || (are_colours && moved[axis] == channels && found[axis] != channels);
}

}  // namespace

std::string way_to_shape(const Dims& expected, Dims found) {
  std::vector<std::string> steps;
  if (found.size() + 1 == expected.size() && fits({expected[0]}, {1})) {
    found.insert(found.begin(), 1);
    steps.emplace_back("add a leading batch axis");
  }
  if (const Ints to_nchw = {0, 3, 1, 2}; is_helped_by(expected, found, to_nchw, 1)) {
    found = permuted(found, to_nchw);
    steps.emplace_back("transpose it from NHWC to NCHW, by {0, 3, 1, 2}");
  } else if (const Ints to_nhwc = {0, 2, 3, 1}; is_helped_by(expected, found, to_nhwc, 3)) {
    found = permuted(found, to_nhwc);
    steps.emplace_back("transpose it from NCHW to NHWC, by {0, 2, 3, 1}");
  }
  if (fits(expected, found)) return join(steps, ", then ");
  if (found.size() != expected.size()) return "reshape the data to match";
  steps.emplace_back("resize the data to match");
  return join(steps, ", then ");
}

}  // namespace vkc

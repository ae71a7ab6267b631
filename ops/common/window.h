// The geometry that convolution and pooling share.
#pragma once

#include "common/attributes.h"

namespace vkc {

/// Each list is {height, width}.
struct Window {
  Ints strides = {1, 1};
  Ints dilations = {1, 1};
  Dims pads_begin = {0, 0};
  Dims pads_end = {0, 0};

  void fields(Fields& field) {
    field("strides", strides);
    field("dilations", dilations);
    field("pads_begin", pads_begin);
    field("pads_end", pads_end);
  }
};

}  // namespace vkc

#pragma once

#include <doctest/doctest.h>

#include "builder/control_flow.h"
#include "support/example.h"

namespace vkc {

/// Compiles the example and passes it through a blob. The CPU, which runs true shapes, must give `expected`
/// if that is given, and Vulkan must give what the CPU does.
void check_both(const Example& example, const Tensors& inputs, const Tensors& expected = {});

/// Both back ends must refuse, or fail the run, with a message that holds `text`.
void check_both_fail(const Example& example, const Tensors& inputs, const char* text);
std::string failure_on_vulkan(const Example& example, const Tensors& inputs);

inline Tensor vector_of(DType dtype, const Floats& values) {
  return tensor_of(dtype, {std::ssize(values)}, values);
}
inline Tensor scalar_of(DType dtype, double value) { return tensor_of(dtype, {}, {value}); }

}  // namespace vkc

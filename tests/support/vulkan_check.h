#pragma once

#include "ir/graph.h"
#include "vkc/device.h"

namespace vkc {

class Executable;
struct Tuning;

/// The device of this test program, with validation on. Any message of the layer fails the running test.
const Device& validated_device();

/// Before and after the runs of a plan that has guards.
void poison_host_memory(const Executable& executable);
void check_guards(const Executable& executable);

/// Runs a static graph with the device's own tuning and then with others that between them force every
/// storage and kind of tile. Each run must give `expected` and leave its guard bytes alone.
void check_on_vulkan(const Graph& graph, TensorSpan inputs, const Tensors& expected);

/// The same, with this tuning alone.
void check_with_tuning(const Graph& graph, TensorSpan inputs, const Tensors& expected, const Tuning& tuning);

/// The same, with the default tuning of each family of GPU.
void check_with_every_family(const Graph& graph, TensorSpan inputs, const Tensors& expected);

}  // namespace vkc

// A model lowered for one device and one set of input shapes: plain data, with no Vulkan object in it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "plan/kernel.h"
#include "vkc/tensor.h"

namespace vkc {

using ResourceId = std::int32_t;

/// Every binding starts at a multiple of this, the coarsest alignment that Vulkan lets a device ask for.
inline constexpr std::int64_t resource_alignment = 256;

struct ImageExtent {
  std::int64_t width, height, layers;
  bool halves = false;

  friend bool operator==(const ImageExtent&, const ImageExtent&) = default;
};

/// Memory that a dispatch can bind: a range of a buffer, or an image array of texels.
struct Resource {
  enum class Role {
    scratch,   ///< Shares the arena with other scratch, by lifetime.
    constant,  ///< Filled from `contents` once.
    host,      ///< An input or output: the host reads or writes it between runs.
  };
  Role role = Role::scratch;
  std::int64_t bytes = 0;
  std::int64_t guard_bytes = 0;  ///< At each end, within `bytes`: no kernel may write there.
  bool halves = false;           ///< Whether a texel of it is four halves, not four floats.
  std::optional<ImageExtent> image;
  std::vector<std::uint32_t> contents;
  /// From the memory planner: the byte offset in its role's memory, or a constant's position in Plan::images.
  std::int64_t place = 0;
  std::string name = {};  ///< For errors, if it is an input of the model.
};

/// A resource, or a part of a buffer that is too large to bind whole.
struct Binding {
  ResourceId resource = 0;
  std::int64_t first_byte = 0;
  std::int64_t bytes = 0;
  Storage storage = Storage::buffer;

  friend bool operator<(const Binding& a, const Binding& b) {
    return std::tie(a.resource, a.first_byte, a.bytes) < std::tie(b.resource, b.first_byte, b.bytes);
  }
};

struct Dispatch {
  const Kernel* kernel = nullptr;
  std::vector<std::uint32_t> specialization;  ///< By constant_id.
  std::vector<std::uint32_t> push_constants;
  std::vector<Binding> bindings;
  std::array<std::uint32_t, 2> groups = {1, 1};
  bool barrier_before = false;
  /// Whether its pipeline is built for these push constants alone, which is faster but slower to start.
  bool freezes_push_constants = false;

  std::string label;                 ///< What it computes, such as "Conv+add+max -> 1x8x65x65".
  std::vector<std::string> origins;  ///< The source nodes that it stands for.
  std::int64_t flops = 0;            ///< For convolutions and matrix products; otherwise 0.
  /// Stands for the layer's operation and sizes, under which tuning results are kept.
  std::uint64_t layer = 0;

  // For a shader that the model's author wrote.
  std::uint32_t group_depth = 1;          ///< Workgroups along z, which are never split.
  bool is_indivisible = false;            ///< It reads gl_NumWorkGroups, so it runs whole or not at all.
  std::shared_ptr<const Kernel> foreign;  ///< Owns `kernel`, whose SPIR-V goes to the driver as it is.
};

/// Where an input or output lies: row-major, one word per element.
struct HostTensor {
  DType dtype = f32;
  Shape shape;
  ResourceId resource = 0;
  std::int64_t first_word = 0;
  /// Not 0 for an image, which takes this many words and lies as image/image_port.h says.
  std::int64_t image_words = 0;
};

/// The end of a segment of dispatches. Jump i ends segment i, and the segment after the last jump ends the
/// run.
struct Jump {
  std::size_t end = 0;                  ///< The first dispatch of the following segment.
  std::optional<HostTensor> condition;  ///< One word, which the host reads.
  std::size_t next = 0;                 ///< The segment to run, unless the condition is 0.
  std::size_t otherwise = 0;
};

struct Plan {
  std::vector<Resource> resources;
  std::vector<Dispatch> dispatches;
  std::vector<HostTensor> inputs, outputs;
  /// From If and Loop. Without any, the dispatches run once each, in order.
  std::vector<Jump> jumps;
  /// Where the data decides sizes or jumps, `outputs` have room for any result. This holds 0, or the number
  /// from 1 of the fault that spoilt the run, and then the true sizes of each output.
  std::optional<HostTensor> ledger;
  std::vector<std::string> faults;

  std::vector<ImageExtent> images;   ///< Those that are constants.
  std::int64_t arena_bytes = 0;      ///< The memory that scratch shares, buffers and images alike.
  std::int64_t image_bytes = 0;      ///< A second arena, where no memory holds both images and buffers.
  std::int64_t constant_bytes = 0;   ///< The buffer of weights.
  std::int64_t host_bytes = 0;       ///< The buffer of inputs and outputs.
  std::int64_t peak_live_bytes = 0;  ///< The most scratch alive at one dispatch.

  /// Why fusions that looked possible were not made.
  std::vector<std::string> notes;
};

}  // namespace vkc

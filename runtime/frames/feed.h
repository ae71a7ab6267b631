// A value for an input of a stream, in any of the forms that it may come in.
#pragma once

#include <variant>

#include "gpu/context.h"
#include "vkc/device_tensor.h"
#include "vkc/dim.h"
#include "vkc/image.h"

namespace vkc {

/// Refers to the caller's object. Nothing here allocates once `shape` has had the rank.
class Feed {
 public:
  template <class Value>
  explicit Feed(const Value& value) : value_(&value) {}

  /// Checks it against an input, and gives its shape.
  Status check(const GpuContext& context, const TensorInfo& input, Shape& shape) const;
  /// Null if it is in host memory.
  const DeviceTensor* on_device() const;
  /// Writes a host value as kernels read it, and gives how many leading bytes of the port now matter.
  Result<std::int64_t> write(const TensorInfo& input, std::span<std::uint32_t> port) const;

 private:
  std::variant<const Tensor*, const ImageView*, const DeviceTensor*> value_;
};

/// What set_input() left for the frames to come. The caller's host memory is not needed again.
struct HeldInput {
  /// A value of the wrong kind, type or shape leaves the last one in place.
  Status set(const GpuContext& context, const TensorInfo& input, const Feed& feed);

  bool is_set = false;
  std::uint64_t version = 0;
  Shape shape, offered_shape;
  DeviceTensor on_device;
  std::vector<std::uint32_t> words;
};

}  // namespace vkc

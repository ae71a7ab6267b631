#pragma once

#include "common/primitive.h"
#include "common/window.h"

namespace vkc::op {

/// 2-D pooling of floats [N, C, H, W]. NaN spreads. A window that holds no element gives -infinity for max,
/// and 0 for average.
struct Pool {
  enum class Kind { max, average };
  static constexpr std::array<std::string_view, 2> kind_names = {"max", "average"};

  Kind kind = Kind::max;
  Ints kernel = {1, 1};
  Window window;
  /// Keeps a last window that hangs past the pads, unless it starts beyond the data.
  bool ceil_mode = false;
  /// An average divides by the pads in its window too, but never by what hangs past them.
  bool count_pads = false;

  static constexpr std::string_view name = "Pool";
  void fields(Fields& field) {
    field("kind", kind, kind_names);
    field("kernel", kernel);
    window.fields(field);
    field("ceil_mode", ceil_mode);
    field("count_pads", count_pads);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
  static constexpr GpuHabits gpu = {.reads_packed = true, .takes_epilogue = true};
};

}  // namespace vkc::op

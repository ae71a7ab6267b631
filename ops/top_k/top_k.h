#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// The `k` largest or smallest elements along `axis`, best first, and as a second output their positions.
/// Of equal elements the earlier comes first. NaN counts as larger than every number.
struct TopK {
  Dim k = 1;
  int64_t axis = 0;
  bool largest = true;
  DType index_type = i32;  ///< int32 or int64.

  static constexpr std::string_view name = "TopK";
  void fields(Fields& field) {
    field("k", k);
    field("axis", axis);
    field("largest", largest);
    field("index_type", index_type);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

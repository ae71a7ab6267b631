#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// The position of the largest or smallest element along `axis`, which becomes size 1. As in NumPy, NaN
/// beats every number.
struct ArgReduce {
  enum class Kind { max, min };
  static constexpr std::array<std::string_view, 2> kind_names = {"max", "min"};

  Kind kind = Kind::max;
  int64_t axis = 0;
  bool last_of_ties = false;
  DType index_type = i32;  ///< int32 or int64.

  static constexpr std::string_view name = "ArgReduce";
  void fields(Fields& field) {
    field("kind", kind, kind_names);
    field("axis", axis);
    field("last_of_ties", last_of_ties);
    field("index_type", index_type);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

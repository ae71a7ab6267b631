#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Inputs: data, a vector of integer indices, and updates shaped like the data but with one position along
/// `axis` for each index. One after another, the updates replace or are combined with the positions that
/// their indices name. One whose index is negative or past the end is left out.
struct Scatter {
  enum class Kind { replace, sum, product, max, min };
  static constexpr std::array<std::string_view, 5> kind_names = {"replace", "sum", "product", "max", "min"};

  Kind kind = Kind::replace;
  int64_t axis = 0;

  static constexpr std::string_view name = "Scatter";
  void fields(Fields& field) {
    field("kind", kind, kind_names);
    field("axis", axis);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

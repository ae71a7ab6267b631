#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// No inputs: the int64 vector of these dimensions. It folds to a constant once symbols have values.
struct DimValue {
  Dims values;

  static constexpr std::string_view name = "DimValue";
  void fields(Fields& field) { field("values", values); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
};

}  // namespace vkc::op

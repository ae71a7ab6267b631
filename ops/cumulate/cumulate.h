#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Running sums or products along `axis`. Integers wrap.
struct Cumulate {
  enum class Kind { sum, product };
  static constexpr std::array<std::string_view, 2> kind_names = {"sum", "product"};

  Kind kind = Kind::sum;
  int64_t axis = 0;
  bool exclusive = false;  ///< Each result leaves out its own element.
  bool reverse = false;    ///< From the end of the axis toward its start.

  static constexpr std::string_view name = "Cumulate";
  void fields(Fields& field) {
    field("kind", kind, kind_names);
    field("axis", axis);
    field("exclusive", exclusive);
    field("reverse", reverse);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

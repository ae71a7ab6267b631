#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// One dispatch of a compute shader that the model's author wrote. The first input is its SPIR-V, a uint32
/// constant. The other inputs and then the outputs are its storage buffers, dense and a word to an element.
struct Shader {
  // What every Vulkan 1.1 device allows.
  static constexpr size_t max_bindings = 4, max_push_words = 32;
  static constexpr int64_t max_groups = 65535;

  Ints bindings;  ///< For each of those tensors: its binding number.
  Ints lanes;     ///< For each: how many elements the shader reads as one.
  /// For each output. Its dimensions follow the earlier outputs' in `dims`.
  Ints ranks;
  std::array<DType, max_bindings> dtypes = {};
  Dims dims;
  Dims groups;       ///< Along x, y and z.
  Dims push;         ///< Each word of the push constants: an integer, or the bits of a float.
  Ints push_floats;  ///< The positions of the integers that the shader takes as floats.
  bool reads_group_count = true;

  static constexpr std::string_view name = "Shader";
  void fields(Fields& field) {
    field("bindings", bindings);
    field("lanes", lanes);
    field("ranks", ranks);
    for (size_t i = 0; i < dtypes.size(); ++i) field("dtype" + std::to_string(i), dtypes[i]);
    field("dims", dims);
    field("groups", groups);
    field("push", push);
    field("push_floats", push_floats);
    field("reads_group_count", reads_group_count);
  }
  Result<Types> infer(TypeSpan inputs) const;
  static Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs);
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

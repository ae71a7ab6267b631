#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// float32 noise from an integer scalar, the seed. Elements 4i to 4i + 3 come from the four words of
/// Philox4x32-10 (Salmon et al., 2011) with the counter (i, 0, 0, 0) and the key (seed, 0). A uniform number
/// is a word's top 24 bits over 2^24; Box and Muller's transform makes two normal ones of two such.
struct Random {
  enum class Distribution { uniform, normal };
  static constexpr std::array<std::string_view, 2> distribution_names = {"uniform", "normal"};

  Distribution distribution = Distribution::uniform;
  Dims dims;

  static constexpr std::string_view name = "Random";
  void fields(Fields& field) {
    field("distribution", distribution, distribution_names);
    field("dims", dims);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

// What the parameters of image inputs and heads may hold. Kernels give any value a meaning, so a slip such as
// pixels for fractions would otherwise pass in silence.
#pragma once

#include <vector>

#include "vkc/model.h"

namespace vkc::cli {

struct NumbersRule {
  const char* expected;
  bool (*holds)(const std::vector<double>& numbers);
};

extern const NumbersRule relative_crop_rule, rotation_rule;

/// The rule for an input of the model, by what its graph does with it; null if there is none.
const NumbersRule* rule_for_input(const Model& model, std::size_t input);

}  // namespace vkc::cli

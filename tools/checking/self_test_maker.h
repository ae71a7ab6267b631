// Making the self-test of a blob; compiler/self_test/ runs it.
#pragma once

#include "self_test/record.h"
#include "vkc/model.h"

namespace vkc::cli {

struct ModelWithSelfTest {
  Model model;
  std::vector<std::string> warnings;
};

/// `inputs` are in the model's order. An empty one keeps its default.
Result<ModelWithSelfTest> add_self_test(const Model& model, std::span<const std::optional<Tensor>> inputs);

}  // namespace vkc::cli

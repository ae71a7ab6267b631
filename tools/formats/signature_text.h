// A model's inputs and outputs in words.
#pragma once

#include <string>

#include "vkc/model.h"

namespace vkc::cli {

/// Its type, and whether it is an image or has a default.
std::string describe_port(const TensorInfo& info);
/// One line for each input and each output.
void print_signature(const Model& model);

}  // namespace vkc::cli

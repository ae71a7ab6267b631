#pragma once

#include "file/model_file.h"

namespace vkc::onnx {

/// Refuses a function that calls itself, and a model that would be too large or too deep with its functions
/// inlined. It inlines none, so it is quick.
Status check_expansion(const ModelFile& file);

}  // namespace vkc::onnx

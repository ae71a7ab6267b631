// What the fuzz targets do with their input, and the replay of their findings with each file.
#pragma once

#include <string_view>

#include "vkc/status.h"

namespace vkc::fuzz {

// Each uses the bytes as an app would, as far as they allow. It may refuse them for any reason but
// StatusCode::internal, which is a finding.
Status exercise_onnx(std::string_view bytes);
Status exercise_blob(std::string_view bytes);
Status exercise_npy(std::string_view bytes);

/// Ends the program if `status` is a finding.
void stop_at_fault(const Status& status);

}  // namespace vkc::fuzz

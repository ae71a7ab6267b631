#pragma once

#include "gpu/tuning.h"
#include "vkc/model.h"

namespace vkc {

/// A session that takes `tuning` in place of its device's own, to measure another GPU's defaults here.
Result<Session> create_session_with(const Model& model, const Device& device, const SessionOptions& options,
                                    std::optional<Tuning> tuning);

}  // namespace vkc

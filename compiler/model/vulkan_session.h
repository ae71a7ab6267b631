#pragma once

#include "gpu/tuning.h"
#include "plan/plan.h"
#include "vkc/model.h"

namespace vkc {

/// A session that takes `tuning` in place of its device's own, to measure another GPU's defaults here.
Result<Session> create_session_with(const Model& model, const Device& device, const SessionOptions& options,
                                    std::optional<Tuning> tuning);

/// What a session would run for a model of fixed shapes. It needs no device.
Result<Plan> plan_for(const Model& model, const DeviceTraits& device, const SessionOptions& options);

}  // namespace vkc

#pragma once

#include <map>

#include "gpu/tuning.h"
#include "plan/plan.h"
#include "vkc/model.h"

namespace vkc {

/// In place of what the device would choose, to try a variant or to measure another GPU's defaults.
struct PlanChoices {
  Tuning tuning;
  std::map<std::uint64_t, Tuning> layers = {};  ///< By Dispatch::layer.
};

/// With `choices`, no simpler kernel takes over from one that fails to build.
Result<Session> create_session_with(const Model& model, const Device& device, const SessionOptions& options,
                                    std::optional<PlanChoices> choices);

inline bool uses_halves(const SessionOptions& options, const Tuning& tuning) {
  return options.precision == Precision::fp16 ||
         (options.precision == Precision::automatic && tuning.prefers_halves);
}

/// What a session would run for a model of fixed shapes. It needs no device.
Result<Plan> plan_for(const Model& model, const DeviceTraits& device, const SessionOptions& options);

}  // namespace vkc

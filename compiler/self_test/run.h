#pragma once

#include "self_test/summary.h"
#include "vkc/model.h"

namespace vkc {

/// Fails, saying how to add one, if the model has no self-test.
Status require_self_test(const Model& model);

/// Runs a model's self-test in one of its sessions, which was made for `device` with `options`. A null device
/// stands for the CPU reference. Gives a verdict for each output.
Result<std::vector<Verdict>> run_self_test(const Model& model, Session& session, const Device* device,
                                           const SessionOptions& options);

/// A device_error that lists the wrong outputs, if there are any.
Status status_of_verdicts(const Model& model, const std::vector<Verdict>& verdicts, const DeviceInfo& device);

}  // namespace vkc

// Whether this device's driver computes a model right. See docs/self-test.md.
#pragma once

#include "vkc/model.h"

#pragma GCC visibility push(default)
namespace vkc {

/// Whether the model is from a blob that was compiled with `--self-test`.
bool has_self_test(const Model& model);

/// Runs the stored input once, in a session of its own, and succeeds if every output is right. If one is not,
/// the code is device_error, and the message says which and by how much. A model without a self-test gives
/// invalid_argument. Call it after load_cache(), and with the options that the app will use.
Status self_test(const Model& model, const Device& device, const SessionOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

#pragma once

#include "gpu/executable.h"

namespace vkc {

/// The outputs of a finished run in their true shapes, or the fault that the run found in its data. The
/// memory of `outputs` is used again where it fits.
Status read_outputs(const Executable& executable, std::span<Tensor> outputs);

}  // namespace vkc

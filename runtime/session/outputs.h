#pragma once

#include "gpu/executable.h"

namespace vkc {

/// The fault that a finished run found in its data, if any. Its ledger must have been downloaded.
Status check_faults(const Executable& executable);
/// An output of a run without faults, in its true shape. The memory of `output` is used again where it fits.
Status read_output(const Executable& executable, std::size_t index, Tensor& output);
/// Both of those, for every output.
Status read_outputs(const Executable& executable, std::span<Tensor> outputs);

}  // namespace vkc

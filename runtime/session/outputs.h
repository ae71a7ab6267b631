#pragma once

#include "gpu/executable.h"

namespace vkc {

/// What the first word of a ledger means.
Status fault_of(const Plan& plan, std::uint32_t fault);
/// Checks a shape from the ledger against the room that its output has.
Status check_true_shape(const HostTensor& source, const Shape& shape);
/// The corner of this shape from the words of an output.
Status read_words(std::span<const std::uint32_t> words, const HostTensor& source, const Shape& shape,
                  Tensor& output);

/// The fault that a finished run found in its data, if any. Its ledger must have been downloaded.
Status check_faults(const Executable& executable);
/// An output of a run without faults, in its true shape. The memory of `output` is used again where it fits.
Status read_output(const Executable& executable, std::size_t index, Tensor& output);
/// Both of those, for every output.
Status read_outputs(const Executable& executable, std::span<Tensor> outputs);

}  // namespace vkc

#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vkc {

/// One of our own kernels with its specialization constants (indexed by constant_id) made ordinary ones.
///
/// Not every driver folds them: SwiftShader would interpret a fused program, and leave tiles in memory.
/// Those that do would first inline every operation that a program might use. So this also replaces a call
/// `f(constant, args...)`, where f only switches on its first parameter to return `g(args...)`, by that
/// call of g, empties the blocks that constants rule out, and drops the functions and bindings that are then
/// unused. With `push_constants`, loads of those become constants too.
///
/// SPIRV-Tools has these passes, but is larger than all of vkc may be.
std::vector<std::uint32_t> specialize_spirv(std::span<const std::uint32_t> spirv,
                                            std::span<const std::uint32_t> constants,
                                            std::span<const std::uint32_t> push_constants = {});

}  // namespace vkc

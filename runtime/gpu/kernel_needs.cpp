#include "gpu/kernel_needs.h"

#include <algorithm>
#include <map>

// Before any other include of it in the same translation unit, which would lack these functions.
#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include "core/errors.h"
#include "core/shapes.h"

namespace vkc {
namespace {

bool is_in_every_vulkan(std::uint32_t capability) {
  constexpr std::array always = {spv::CapabilityShader, spv::CapabilitySampledBuffer,
                                 spv::CapabilityImageBuffer, spv::CapabilityImageQuery,
                                 spv::CapabilityGroupNonUniform};
  return std::ranges::count(always, static_cast<spv::Capability>(capability)) > 0;
}

class NeedsReader {
 public:
  Status visit(spv::Op op, std::span<const std::uint32_t> operands) {
    switch (op) {
      case spv::OpCapability: needs_.optional_capabilities += is_in_every_vulkan(operands[0]) ? 0 : 1; break;
      case spv::OpExecutionMode:
        if (operands[1] == spv::ExecutionModeLocalSize)
          needs_.group_size = {operands[2], operands[3], operands[4]};
        break;
      case spv::OpDecorate:
        if (operands[1] == spv::DecorationBuiltIn && operands[2] == spv::BuiltInWorkgroupSize)
          group_size_id_ = operands[0];
        break;
      case spv::OpConstant:
      case spv::OpSpecConstant: constants_[operands[1]] = operands[2]; break;
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite:
        for (std::size_t axis = 0; operands[1] == group_size_id_ && axis < 3; ++axis) {
          if (!constants_.contains(operands[2 + axis])) return unknown("workgroup size");
          needs_.group_size[axis] = constants_[operands[2 + axis]];
        }
        break;
      case spv::OpVariable:
        if (operands[2] != spv::StorageClassWorkgroup) break;
        if (!layouts_.contains(operands[0])) return unknown("amount of shared memory");
        needs_.shared_bytes = after(needs_.shared_bytes, layouts_[operands[0]]);
        break;
      default: note_type(op, operands);
    }
    return {};
  }

  const KernelNeeds& needs() const { return needs_; }

 private:
  /// Sizes stop here, so that one times a count cannot overflow.
  static constexpr std::int64_t plenty = 1 << 30;

  /// By the rules of a storage buffer, which Vulkan gives as the most that shared variables may take.
  struct Layout {
    std::int64_t bytes, alignment;
  };

  static Status unknown(std::string_view what) {
    return unsupported("its {} is computed from specialization constants; make it a plain constant", what);
  }
  static std::int64_t after(std::int64_t offset, const Layout& layout) {
    return std::min(round_up(offset, layout.alignment) + layout.bytes, plenty);
  }
  static Layout repeated(const Layout& element, std::int64_t count) {
    return {std::min(round_up(element.bytes, element.alignment) * count, plenty), element.alignment};
  }

  /// A type that is made of one without a layout gets none.
  void note_type(spv::Op op, std::span<const std::uint32_t> operands) {
    const auto has = [&](std::size_t operand) { return layouts_.contains(operands[operand]); };
    if (op == spv::OpTypeBool) layouts_[operands[0]] = {4, 4};
    if (op == spv::OpTypeInt || op == spv::OpTypeFloat)
      layouts_[operands[0]] = {operands[1] / 8, operands[1] / 8};
    if (op == spv::OpTypePointer && has(2)) layouts_[operands[0]] = layouts_[operands[2]];
    if (op == spv::OpTypeVector) {
      const std::int64_t lane = layouts_[operands[1]].bytes;
      layouts_[operands[0]] = {lane * operands[2], lane * round_up(operands[2], 2)};
    }
    if (op == spv::OpTypeMatrix) layouts_[operands[0]] = repeated(layouts_[operands[1]], operands[2]);
    if (op == spv::OpTypeArray && has(1) && constants_.contains(operands[2]))
      layouts_[operands[0]] = repeated(layouts_[operands[1]], constants_[operands[2]]);
    if (op != spv::OpTypeStruct) return;
    Layout whole = {0, 1};
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (!has(i)) return;
      const Layout member = layouts_[operands[i]];
      whole = {after(whole.bytes, member), std::max(whole.alignment, member.alignment)};
    }
    layouts_[operands[0]] = {round_up(whole.bytes, whole.alignment), whole.alignment};
  }

  KernelNeeds needs_;
  std::uint32_t group_size_id_ = 0;
  std::map<std::uint32_t, std::int64_t> constants_;
  std::map<std::uint32_t, Layout> layouts_;
};

}  // namespace

Result<KernelNeeds> needs_of(std::span<const std::uint32_t> spirv) {
  constexpr std::size_t first_instruction = 5;
  NeedsReader reader;
  for (spirv = spirv.subspan(first_instruction); !spirv.empty();) {
    const std::size_t length = spirv[0] >> spv::WordCountShift;
    VKC_TRY(reader.visit(static_cast<spv::Op>(spirv[0] & spv::OpCodeMask), spirv.subspan(1, length - 1)));
    spirv = spirv.subspan(length);
  }
  return reader.needs();
}

}  // namespace vkc

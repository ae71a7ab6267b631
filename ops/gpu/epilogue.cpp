#include "gpu/epilogue.h"

namespace vkc {
namespace {

constexpr size_t max_channel_constants = 2;

bool is_channel_constant(const GpuTensor& tensor) {
  return tensor.constant && tensor.constant->size() == tensor.shape[1];
}

}  // namespace

int32_t broadcast_bits(const Extent& operand, const Extent& result) {
  return (operand.width < result.width ? 1 : 0) | (operand.height < result.height ? 2 : 0) |
         (operand.channels < result.channels ? 4 : 0);
}

Result<PackedResult> PackedResult::fuse(PlanBuilder& plan, const Expression& expression, GpuTensor& computed,
                                        GpuTensor& result) {
  if (!result.can_be_packed()) return unsupported("its result is not a float");
  std::vector<GpuTensor*> registers = {&computed, nullptr};
  std::vector<GpuWords> constants;
  for (GpuTensor* input : tensor_inputs(expression)) {
    if (input == &computed) continue;
    if (!input->can_be_packed()) return unsupported("it reads a tensor that is not of floats");
    if (is_channel_constant(*input) && input->constant && constants.size() < max_channel_constants) {
      registers.push_back(input);
      constants.push_back(plan.words_of(*input->constant));
    } else if (std::exchange(registers[1], input) != nullptr) {
      return unsupported("it needs more bindings than every device has");
    }
  }
  VKC_ASSIGN(Program program, assemble(expression, registers));
  if (program.needs_all_operations) return unsupported("it has an operation that only the Map kernels carry");

  PackedResult fused = {.program = std::move(program), .channel_constants = narrow(std::ssize(constants))};
  if (registers[1] != nullptr) fused.operand = packed_of(plan, *registers[1]);
  fused.packed = allocate_packed(plan, result);
  const Extent& extent = fused.packed.extent;
  fused.channel_words.resize(extent.slices() * constants.size() * 4);
  for (size_t i = 0; i < constants.size(); ++i) {
    for (size_t channel = 0; channel < constants[i].size(); ++channel) {
      fused.channel_words[(channel / 4 * constants.size() + i) * 4 + channel % 4] = constants[i][channel];
    }
  }
  return fused;
}

ResourceId PackedResult::upload_weights(PlanBuilder& plan, const GpuWords& own) const {
  GpuWords words = channel_words;
  words.insert(words.end(), own.begin(), own.end());
  words.resize(std::max<size_t>(round_up(std::ssize(words), 4), 4));  // Whole vectors.
  const int64_t count = std::ssize(words);
  return plan.upload({count}, std::move(words)).resource;
}

}  // namespace vkc

// Fused Maps, and their translation to the programs of shaders/program/program.glsl.
#pragma once

#include "common/scalar_op.h"
#include "gpu/gpu_tensor.h"

namespace vkc {

/// Maps in running order. The last gives the result.
struct Expression {
  struct Argument {
    bool is_step;  ///< Otherwise it is an input.
    size_t index;
  };
  struct Step {
    ScalarOp operation;
    DType target;        ///< Of a cast.
    DType operand_type;  ///< Of its last argument.
    std::vector<Argument> arguments;
  };
  std::vector<GpuTensor*> inputs;
  std::vector<Step> steps;
};

/// A constant of one element travels within the program, not as a tensor.
inline bool is_immediate(const GpuTensor& tensor) { return tensor.constant && tensor.constant->size() == 1; }

struct Program {
  static constexpr size_t max_steps = 12;
  static constexpr size_t max_tensors = 3;

  GpuWords steps, immediates;
  int32_t result = 0;
  /// Whether it needs operations that only the Map kernels carry.
  bool needs_all_operations = false;

  template <class Constants>
  void store(Constants& constants) const {
    static_assert(std::tuple_size_v<decltype(constants.program_step)> == max_steps);
    constants.program_result = result;
    std::copy(steps.begin(), steps.end(), constants.program_step.begin());
    std::copy(immediates.begin(), immediates.end(), constants.program_immediate.begin());
  }
};

/// `registers` are the tensors that the kernel loads into its registers, in order; every other input must
/// be an immediate. Fails if the program is too long, or an operation cannot be done in 32 bits.
Result<Program> assemble(const Expression& expression, const std::vector<GpuTensor*>& registers);

/// The inputs that are not immediates.
std::vector<GpuTensor*> tensor_inputs(const Expression& expression);

}  // namespace vkc

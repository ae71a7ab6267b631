#include "gpu/program.h"

#include <cfloat>

#include "core/elements.h"
#include "shaders/opcodes.h"

namespace vkc {
namespace {

using shaders::Opcode;
using enum Opcode;

constexpr uint32_t sign_bit = 0x80000000;
constexpr uint32_t positive_infinity = 0x7f800000;

struct Choice {
  ScalarOp op;
  Opcode for_float, for_signed = move, for_unsigned = move;
};

/// The operations that are one opcode. `move` stands where a type is not accepted, or nothing changes.
constexpr auto choices = std::to_array<Choice>({
    {ScalarOp::neg, float_neg, word_neg, word_neg},
    {ScalarOp::abs, float_abs, signed_abs},
    {ScalarOp::sign, float_sign, signed_sign, unsigned_sign},
    {ScalarOp::floor, float_floor},
    {ScalarOp::ceil, float_ceil},
    {ScalarOp::round, float_round},
    {ScalarOp::sqrt, float_sqrt},
    {ScalarOp::exp, float_exp},
    {ScalarOp::log, float_log},
    {ScalarOp::sin, float_sin},
    {ScalarOp::cos, float_cos},
    {ScalarOp::tan, float_tan},
    {ScalarOp::asin, float_asin},
    {ScalarOp::acos, float_acos},
    {ScalarOp::atan, float_atan},
    {ScalarOp::sinh, float_sinh},
    {ScalarOp::cosh, float_cosh},
    {ScalarOp::tanh, float_tanh},
    {ScalarOp::asinh, float_asinh},
    {ScalarOp::acosh, float_acosh},
    {ScalarOp::atanh, float_atanh},
    {ScalarOp::erf, float_erf},
    {ScalarOp::sigmoid, float_sigmoid},
    {ScalarOp::softplus, float_softplus},
    {ScalarOp::is_nan, float_is_nan},
    {ScalarOp::is_inf, float_is_inf},
    {ScalarOp::add, float_add, word_add, word_add},
    {ScalarOp::sub, float_sub, word_sub, word_sub},
    {ScalarOp::mul, float_mul, word_mul, word_mul},
    {ScalarOp::div, float_div, signed_div, unsigned_div},
    {ScalarOp::mod, float_mod, signed_mod, unsigned_mod},
    {ScalarOp::fmod, float_fmod, signed_fmod, unsigned_mod},
    {ScalarOp::pow, float_pow, signed_pow, unsigned_pow},
    {ScalarOp::min, float_min, signed_min, unsigned_min},
    {ScalarOp::max, float_max, signed_max, unsigned_max},
    {ScalarOp::prelu, float_prelu, signed_prelu},
    {ScalarOp::equal, float_equal, word_equal, word_equal},
    {ScalarOp::less, float_less, signed_less, unsigned_less},
    {ScalarOp::less_equal, float_less_equal, signed_less_equal, unsigned_less_equal},
    {ScalarOp::bit_and, move, word_and, word_and},
    {ScalarOp::bit_or, move, word_or, word_or},
    {ScalarOp::bit_xor, move, word_xor, word_xor},
    {ScalarOp::shift_left, move, word_shift_left, word_shift_left},
    {ScalarOp::shift_right, move, signed_shift_right, unsigned_shift_right},
    {ScalarOp::select, word_select, word_select, word_select},
});

bool may_overflow(ScalarOp op) {
  using S = ScalarOp;
  constexpr std::array ops = {S::neg, S::abs, S::add,   S::sub,       S::mul,
                              S::div, S::pow, S::prelu, S::shift_left};
  return std::find(ops.begin(), ops.end(), op) != ops.end();
}

struct Source {
  bool is_immediate;
  uint32_t value;  ///< The word itself, or a register's number.
};
constexpr Source immediate(uint32_t word) { return {true, word}; }

class Assembler {
 public:
  Result<Source> translate(const Expression::Step& step, const std::vector<Source>& arguments) {
    const ScalarOp op = step.operation;
    const DType type = step.operand_type;
    if (op == ScalarOp::cast) return cast(arguments[0], type, step.target);
    if (op == ScalarOp::bit_cast) return bit_cast(arguments[0], type, step.target);
    if (op == ScalarOp::bit_not) {
      if (type == u64) return needs_64_bits(op, type);
      return wrap(emit(word_xor, {arguments[0], immediate(type == boolean ? 1 : ~0U)}), type);
    }
    if (op == ScalarOp::div && is_float(type) && arguments[1].is_immediate &&
        (arguments[1].value & ~sign_bit) == 0) {
      // Lavapipe compiles a division by a constant zero to an undefined value.
      return emit(float_mul, {arguments[0], immediate(arguments[1].value | positive_infinity)});
    }
    const Choice& choice =
        *std::find_if(choices.begin(), choices.end(), [&](const Choice& c) { return c.op == op; });
    const Source result = emit(is_float(type)            ? choice.for_float
                               : is_signed_integer(type) ? choice.for_signed
                                                         : choice.for_unsigned,
                               arguments);
    return may_overflow(op) ? wrap(result, type) : result;
  }

  Result<Program> finish(Source result) {
    program_.result = static_cast<int32_t>(in_register(result).value);
    if (program_.steps.size() <= Program::max_steps) return program_;
    return unsupported("the program has more than {} steps", Program::max_steps);
  }

 private:
  static constexpr uint32_t first_step_register = 4;

  static Status needs_64_bits(ScalarOp op, DType type) {
    return unsupported(
        "{} of {} needs all 64 bits, and the GPU holds 32; cast to a 32-bit type, or use the CPU back end",
        name_of(op), name_of(type));
  }

  Source in_register(Source source) { return source.is_immediate ? emit(move, {source}) : source; }

  Source emit(Opcode opcode, std::vector<Source> arguments) {
    // A step has room for one immediate.
    std::optional<uint32_t> word;
    for (Source& argument : arguments) {
      if (argument.is_immediate && word.value_or(argument.value) != argument.value)
        argument = in_register(argument);
      if (argument.is_immediate) word = argument.value;
    }
    const auto own = static_cast<uint32_t>(first_step_register + program_.steps.size());
    auto step = static_cast<uint32_t>(opcode);
    for (size_t i = 0; i < arguments.size(); ++i) {
      step |= (arguments[i].is_immediate ? own : arguments[i].value) << (8 * (i + 1));
    }
    program_.steps.push_back(step);
    program_.immediates.push_back(word.value_or(0));
    program_.needs_all_operations |= opcode > shaders::last_epilogue_opcode;
    return {false, own};
  }

  /// Cuts a word to a narrower integer type.
  Source wrap(Source source, DType type) {
    const auto bits = static_cast<uint32_t>(8 * size_of(type));
    if (!is_integer(type) || bits >= 32) return source;
    if (is_signed_integer(type)) return emit(signed_wrap, {source, immediate(bits)});
    return emit(word_and, {source, immediate((1U << bits) - 1)});
  }

  Source cast(Source source, DType from, DType to) {
    if (from == to) return source;
    if (to == boolean) {
      return emit(word_xor,
                  {emit(is_float(from) ? float_equal : word_equal, {source, immediate(0)}), immediate(1)});
    }
    if (is_float(to)) {
      if (!is_float(from))
        source = emit(is_signed_integer(from) ? signed_to_float : unsigned_to_float, {source});
      return to == f16 ? emit(float_to_half, {source}) : source;
    }
    if (is_float(from)) source = emit(is_signed_integer(to) ? float_to_signed : float_to_unsigned, {source});
    return wrap(source, to);
  }

  Result<Source> bit_cast(Source source, DType from, DType to) {
    if (from == to) return source;
    if (size_of(from) == 8) return needs_64_bits(ScalarOp::bit_cast, from);
    if (to == boolean) return cast(source, from, to);
    if (to == f16) return emit(word_from_half_bits, {source});
    if (from == f16) source = emit(float_to_half_bits, {emit(float_to_half, {source})});
    return wrap(source, to);
  }

  Program program_;
};

/// A 64-bit bound that only means "no limit", such as INT64_MAX in a Clip, as the word that means the same.
std::optional<uint32_t> absent_bound(const Tensor& bound, ScalarOp op) {
  const DType type = bound.dtype();
  if (size_of(type) < 8) return std::nullopt;
  const double value = to_doubles(bound)[0];
  if (op == ScalarOp::min && value > (type == f64   ? FLT_MAX
                                      : type == i64 ? INT32_MAX * 1.0
                                                    : UINT32_MAX * 1.0)) {
    return type == f64 ? positive_infinity : type == i64 ? INT32_MAX : UINT32_MAX;
  }
  if (op == ScalarOp::max && value < (type == f64 ? -FLT_MAX : INT32_MIN * 1.0)) {
    return type == f64 ? sign_bit | positive_infinity : sign_bit;
  }
  return std::nullopt;
}

Result<Source> source_of(const GpuTensor& input, const std::vector<GpuTensor*>& registers, ScalarOp op) {
  const auto loaded = std::find(registers.begin(), registers.end(), &input);
  if (loaded != registers.end() || !input.constant)
    return Source{false, static_cast<uint32_t>(loaded - registers.begin())};
  if (const std::optional<uint32_t> bound = absent_bound(*input.constant, op)) return immediate(*bound);
  uint32_t word = 0;
  VKC_TRY(to_gpu_words(*input.constant, {&word, 1}));
  return immediate(word);
}

}  // namespace

Result<Program> assemble(const Expression& expression, const std::vector<GpuTensor*>& registers) {
  Assembler assembler;
  std::vector<Source> results;
  for (const Expression::Step& step : expression.steps) {
    std::vector<Source> arguments;
    arguments.reserve(step.arguments.size());
    for (const auto& [is_step, index] : step.arguments) {
      VKC_ASSIGN(arguments.emplace_back(),
                 is_step ? results[index] : source_of(*expression.inputs[index], registers, step.operation));
    }
    VKC_ASSIGN(const Source result, assembler.translate(step, arguments));
    results.push_back(result);
  }
  return assembler.finish(results.back());
}

std::vector<GpuTensor*> tensor_inputs(const Expression& expression) {
  std::vector<GpuTensor*> tensors = expression.inputs;
  std::erase_if(tensors, [](const GpuTensor* tensor) { return is_immediate(*tensor); });
  return tensors;
}

}  // namespace vkc

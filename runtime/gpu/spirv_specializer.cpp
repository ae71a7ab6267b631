#include "gpu/spirv_specializer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

namespace vkc {
namespace {

using Word = std::uint32_t;
constexpr std::size_t header_words = 5;
constexpr std::size_t id_bound = 3;

struct Instruction {
  spv::Op op;
  std::vector<Word> operands;
};
using Instructions = std::vector<Instruction>;
using KnownValues = std::map<Word, Word>;

Instructions parse(std::span<const Word> words) {
  Instructions instructions;
  while (!words.empty()) {
    const auto instruction = words.first(words[0] >> spv::WordCountShift);
    instructions.push_back(
        {static_cast<spv::Op>(words[0] & spv::OpCodeMask), {instruction.begin() + 1, instruction.end()}});
    words = words.subspan(instruction.size());
  }
  return instructions;
}

std::optional<Word> fold(Word op, std::span<const Word> args) {
  const Word a = args[0];
  const Word b = args.size() > 1 ? args[1] : 0;
  const auto signed_a = static_cast<std::int32_t>(a);
  const auto signed_b = static_cast<std::int32_t>(b);
  switch (op) {
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpSDiv: return signed_b > 0 ? std::optional<Word>(signed_a / signed_b) : std::nullopt;
    case spv::OpShiftRightLogical: return a >> (b & 31);
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return a & b;
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return a | b;
    case spv::OpLogicalNot: return a == 0;
    case spv::OpIEqual: return a == b;
    case spv::OpINotEqual: return a != b;
    case spv::OpSLessThan: return signed_a < signed_b;
    case spv::OpSGreaterThan: return signed_a > signed_b;
    case spv::OpSLessThanEqual: return signed_a <= signed_b;
    case spv::OpSGreaterThanEqual: return signed_a >= signed_b;
    case spv::OpSelect: return a != 0 ? b : args[2];
    default: return std::nullopt;
  }
}

/// Turns specialization constants, and the expressions of them that fold() knows, into plain constants.
class Freezer {
 public:
  explicit Freezer(std::span<const Word> constants) : constants_(constants) {}

  void visit(Instruction& instruction) {
    const std::vector<Word>& operands = instruction.operands;
    switch (instruction.op) {
      case spv::OpDecorate:
        if (operands[1] != spv::DecorationSpecId) break;
        given_[operands[0]] = constants_[operands[2]];
        instruction.op = spv::OpNop;
        break;
      case spv::OpTypeBool: bool_type_ = operands[0]; break;
      case spv::OpConstant: known_[operands[1]] = operands[2]; break;
      case spv::OpSpecConstant:
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse: define(instruction, given_.at(operands[1])); break;
      case spv::OpSpecConstantOp:
        if (const auto args = values_of(std::span(operands).subspan(3))) {
          if (const auto value = fold(operands[2], *args)) define(instruction, *value);
        }
        break;
      case spv::OpSpecConstantComposite:
        if (values_of(std::span(operands).subspan(2))) instruction.op = spv::OpConstantComposite;
        break;
      default: break;
    }
  }

  const KnownValues& known() const { return known_; }

 private:
  std::optional<std::vector<Word>> values_of(std::span<const Word> ids) const {
    std::vector<Word> values;
    for (const Word id : ids) {
      if (!known_.contains(id)) return std::nullopt;
      values.push_back(known_.at(id));
    }
    return values;
  }

  void define(Instruction& instruction, Word value) {
    const Word type = instruction.operands[0];
    const Word id = instruction.operands[1];
    known_[id] = value;
    if (type == bool_type_) {
      instruction = {value != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, {type, id}};
    } else {
      instruction = {spv::OpConstant, {type, id, value}};
    }
  }

  std::span<const Word> constants_;
  KnownValues given_, known_;
  Word bool_type_ = 0;
};

/// Turns each load of push constants from a fixed place into a constant.
class PushFreezer {
 public:
  PushFreezer(std::span<const Word> words, const KnownValues& known, Word& next_id)
      : words_(words), known_(known), next_id_(next_id) {}

  void visit(Instruction& instruction) {
    const std::vector<Word>& operands = instruction.operands;
    if (instruction.op >= spv::OpTypeVoid && instruction.op <= spv::OpTypePointer)
      types_.emplace(operands[0], instruction);
    if (instruction.op == spv::OpMemberDecorate && operands[2] == spv::DecorationOffset)
      offsets_[{operands[0], operands[1]}] = operands[3] / sizeof(Word);
    if (instruction.op == spv::OpVariable && operands[2] == spv::StorageClassPushConstant)
      places_[operands[1]] = {types_.at(operands[0]).operands[2], 0};
    if (instruction.op == spv::OpAccessChain && places_.contains(operands[2])) {
      Place place = places_.at(operands[2]);
      for (const Word index : std::span(operands).subspan(3)) {
        if (!known_.contains(index) || known_.at(index) >= part_count(place)) return;
        place = part(place, known_.at(index));
      }
      places_[operands[1]] = place;
    }
    if (instruction.op == spv::OpLoad && places_.contains(operands[2]))
      instruction = {spv::OpCopyObject, {operands[0], operands[1], constant_at(places_.at(operands[2]))}};
  }

  const Instructions& constants() const { return constants_; }

 private:
  struct Place {
    Word type;
    std::size_t word;
  };

  std::size_t part_count(const Place& place) const {
    const auto& [op, operands] = types_.at(place.type);
    if (op == spv::OpTypeStruct) return operands.size() - 1;
    return op == spv::OpTypeVector ? operands[2] : op == spv::OpTypeArray ? known_.at(operands[2]) : 0;
  }

  Place part(const Place& place, Word index) const {
    const auto& [op, operands] = types_.at(place.type);
    if (op == spv::OpTypeStruct) return {operands[1 + index], place.word + offsets_.at({place.type, index})};
    return {operands[1], place.word + index * word_count(operands[1])};
  }

  /// The build checks that push constants have no padding.
  std::size_t word_count(Word type) const {
    const std::size_t parts = part_count({type, 0});
    const Place last = parts == 0 ? Place() : part({type, 0}, parts - 1);
    return parts == 0 ? 1 : last.word + word_count(last.type);
  }

  Word constant_at(const Place& place) {
    const Word id = next_id_++;
    const std::size_t parts = part_count(place);
    Instruction constant = {parts == 0 ? spv::OpConstant : spv::OpConstantComposite, {place.type, id}};
    if (parts == 0) constant.operands.push_back(words_[place.word]);
    for (Word index = 0; index < parts; ++index) constant.operands.push_back(constant_at(part(place, index)));
    constants_.push_back(std::move(constant));
    return id;
  }

  std::span<const Word> words_;
  const KnownValues& known_;
  Word& next_id_;
  std::map<Word, Instruction> types_;
  std::map<std::pair<Word, Word>, std::size_t> offsets_;
  std::map<Word, Place> places_;
  Instructions constants_;
};

void freeze_push_constants(Instructions& instructions, std::span<const Word> words, const KnownValues& known,
                           Word& next_id) {
  PushFreezer freezer(words, known, next_id);
  for (Instruction& instruction : instructions) freezer.visit(instruction);
  const auto first_function =
      std::find_if(instructions.begin(), instructions.end(),
                   [](const Instruction& next) { return next.op == spv::OpFunction; });
  instructions.insert(first_function, freezer.constants().begin(), freezer.constants().end());
}

/// The instructions of each function, by its id.
std::map<Word, std::span<Instruction>> find_functions(Instructions& instructions) {
  std::map<Word, std::span<Instruction>> functions;
  auto start = instructions.begin();
  for (auto at = instructions.begin(); at != instructions.end(); ++at) {
    if (at->op == spv::OpFunction) start = at;
    if (at->op == spv::OpFunctionEnd) functions[start->operands[1]] = {start, at + 1};
  }
  return functions;
}

std::optional<Word> result_of(const Instruction& instruction) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(instruction.op, &has_result, &has_type);
  return has_result ? std::optional(instruction.operands[has_type ? 1 : 0]) : std::nullopt;
}

/// Whether it holds a function's blocks together, so that it must stay even in one that never runs.
bool is_structural(spv::Op op) {
  return (op >= spv::OpPhi && op <= spv::OpUnreachable) || op == spv::OpFunctionEnd;
}

std::vector<Word> successors(const Instruction& last, const KnownValues& known) {
  const std::vector<Word>& operands = last.operands;
  if (last.op == spv::OpBranch) return operands;
  if (last.op == spv::OpBranchConditional) {
    if (known.contains(operands[0])) return {operands[known.at(operands[0]) != 0 ? 1 : 2]};
    return {operands[1], operands[2]};
  }
  std::vector<Word> labels;
  for (std::size_t i = 1; last.op == spv::OpSwitch && i < operands.size(); i += 2)
    labels.push_back(operands[i]);
  return labels;
}

/// Empties the blocks that constant conditions rule out. The control flow stays, so a value that it still
/// names becomes undefined.
void empty_dead_blocks(std::span<Instruction> function, const KnownValues& known) {
  std::map<Word, std::span<Instruction>> dead;
  std::vector<Word> pending;
  std::set<Word> named;
  auto start = function.begin();
  for (auto at = function.begin(); at != function.end(); ++at) {
    if (at->op == spv::OpLabel) start = at;
    if (at->op == spv::OpLabel && pending.empty()) pending = at->operands;
    if (at->op >= spv::OpBranch && at->op <= spv::OpUnreachable) dead[start->operands[0]] = {start, at + 1};
    if (at->op == spv::OpPhi) named.insert(at->operands.begin() + 2, at->operands.end());
    if (at->op == spv::OpBranchConditional || at->op == spv::OpSwitch || at->op == spv::OpReturnValue)
      named.insert(at->operands[0]);
  }
  while (!pending.empty()) {
    const auto block = dead.extract(pending.back());
    pending.pop_back();
    if (!block) continue;
    for (const Word next : successors(block.mapped().back(), known)) pending.push_back(next);
  }
  for (const auto& [label, block] : dead) {
    for (Instruction& instruction : block) {
      if (is_structural(instruction.op)) continue;
      const bool is_named = named.contains(result_of(instruction).value_or(0));
      instruction.op = is_named ? spv::OpUndef : spv::OpNop;
      instruction.operands.resize(is_named ? 2 : 0);
    }
  }
}

/// The function that `function` hands its other parameters to when the first is `selector`, if it does
/// nothing else.
std::optional<Word> forwarding_target(std::span<const Instruction> function, Word selector) {
  std::vector<Word> parameters;
  auto at = function.begin() + 1;
  for (; at->op == spv::OpFunctionParameter; ++at) parameters.push_back(at->operands[1]);
  if (at[1].op != spv::OpSelectionMerge || at[2].op != spv::OpSwitch) return std::nullopt;
  const std::vector<Word>& cases = at[2].operands;
  if (cases[0] != parameters[0]) return std::nullopt;
  Word label = cases[1];
  for (std::size_t i = 2; i < cases.size(); i += 2) {
    if (cases[i] == selector) label = cases[i + 1];
  }
  at = std::find_if(at, function.end(), [&](const Instruction& next) {
    return next.op == spv::OpLabel && next.operands[0] == label;
  });
  if (at[1].op != spv::OpFunctionCall || at[2].op != spv::OpReturnValue) return std::nullopt;
  const std::vector<Word>& call = at[1].operands;
  const bool forwards = at[2].operands[0] == call[1] &&
                        std::equal(call.begin() + 3, call.end(), parameters.begin() + 1, parameters.end());
  return forwards ? std::optional(call[2]) : std::nullopt;
}

/// Resolves forwarding calls from the entry point down, and gives the functions that are still called.
std::set<Word> resolve_calls(const std::map<Word, std::span<Instruction>>& functions, Word entry_point,
                             const KnownValues& known) {
  std::set<Word> called = {entry_point};
  std::vector<Word> pending = {entry_point};
  while (!pending.empty()) {
    const std::span<Instruction> function = functions.at(pending.back());
    pending.pop_back();
    for (auto& [op, operands] : function) {
      if (op != spv::OpFunctionCall) continue;
      const bool selects = operands.size() > 3 && known.contains(operands[3]);
      if (const auto target =
              selects ? forwarding_target(functions.at(operands[2]), known.at(operands[3])) : std::nullopt) {
        operands[2] = *target;
        operands.erase(operands.begin() + 3);
      }
      if (called.insert(operands[2]).second) pending.push_back(operands[2]);
    }
  }
  return called;
}

void drop_dead_code(Instructions& instructions, const KnownValues& known) {
  const auto functions = find_functions(instructions);
  const auto entry_point = std::find_if(instructions.begin(), instructions.end(),
                                        [](const Instruction& next) { return next.op == spv::OpEntryPoint; });
  for (const auto& [id, function] : functions) empty_dead_blocks(function, known);
  const std::set<Word> called = resolve_calls(functions, entry_point->operands[1], known);
  for (const auto& [id, function] : functions) {
    if (called.contains(id)) continue;
    for (Instruction& instruction : function) instruction.op = spv::OpNop;
  }
}

/// Leaves one variable to a binding, and no decoration of anything that is gone.
void drop_unused_variables(Instructions& instructions) {
  std::set<Word> bound, used, defined;
  for (const auto& [op, operands] : instructions) {
    if (op == spv::OpDecorate && operands[1] == spv::DecorationBinding) bound.insert(operands[0]);
    if (op == spv::OpLoad || op == spv::OpAccessChain || op == spv::OpArrayLength) used.insert(operands[2]);
  }
  for (Instruction& instruction : instructions) {
    const Word id = result_of(instruction).value_or(0);
    if (instruction.op == spv::OpVariable && bound.contains(id) && !used.contains(id)) {
      instruction.op = spv::OpNop;
    } else {
      defined.insert(id);
    }
  }
  for (auto& [op, operands] : instructions) {
    if (op == spv::OpDecorate && !defined.contains(operands[0])) op = spv::OpNop;
  }
}

}  // namespace

std::vector<Word> specialize_spirv(std::span<const Word> spirv, std::span<const Word> constants,
                                   std::span<const Word> push_constants) {
  Instructions instructions = parse(spirv.subspan(header_words));
  Freezer freezer(constants);
  for (Instruction& instruction : instructions) freezer.visit(instruction);
  drop_dead_code(instructions, freezer.known());
  drop_unused_variables(instructions);

  std::vector<Word> words(spirv.begin(), spirv.begin() + header_words);
  if (!push_constants.empty())
    freeze_push_constants(instructions, push_constants, freezer.known(), words[id_bound]);
  for (const auto& [op, operands] : instructions) {
    if (op == spv::OpNop) continue;
    words.push_back(static_cast<Word>(operands.size() + 1) << spv::WordCountShift | op);
    words.insert(words.end(), operands.begin(), operands.end());
  }
  return words;
}

}  // namespace vkc

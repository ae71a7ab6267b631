#include "shader/shader.h"

#include "common/shape_rules.h"

namespace vkc::op {
namespace {

Result<Types> output_types(const Shader& op) {
  if (op.ranks.empty() || op.ranks.size() > Shader::max_bindings)
    return invalid("expected 1 to {} outputs, found {}", Shader::max_bindings, op.ranks.size());
  Types outputs;
  auto next = op.dims.begin();
  for (const int64_t rank : op.ranks) {
    if (rank < 0 || rank > op.dims.end() - next)
      return invalid("expected a size for each axis of each output");
    outputs.push_back({op.dtypes[outputs.size()], {next, next + rank}});
    VKC_TRY(check_dims(outputs.back().dims));
    next += rank;
  }
  return outputs;
}

Status check_bindings(const Shader& op, const Types& tensors) {
  if (tensors.size() > Shader::max_bindings || op.bindings.size() != tensors.size() ||
      op.lanes.size() != tensors.size())
    return invalid("expected a binding for each of at most {} tensors", Shader::max_bindings);
  VKC_TRY(check_range("lanes", to_dims(op.lanes), 1));
  for (int64_t i = 0; i < std::ssize(tensors); ++i) {
    if (std::count(op.bindings.begin(), op.bindings.end(), i) != 1)
      return invalid("expected one tensor for binding {}", i);
    const Dim count = element_count(tensors[i].dims);
    if (!count.is_static() || count.value() % op.lanes[i] == 0) continue;
    return invalid("binding {} holds vectors of {}, and shape {} is no whole number of them; pad it",
                   op.bindings[i], op.lanes[i], to_string(tensors[i].dims));
  }
  return {};
}

bool lies_outside(const Dim& value, int64_t low, int64_t high) {
  return value.is_static() && (value.value() < low || value.value() > high);
}

Status check_launch(const Shader& op) {
  const auto is_too_many = [](const Dim& count) { return lies_outside(count, 0, Shader::max_groups); };
  if (op.groups.size() != 3 || std::any_of(op.groups.begin(), op.groups.end(), is_too_many)) {
    return invalid(
        "expected 0 to {} workgroups along each of up to three axes, found {}; spread them over more axes",
        Shader::max_groups, list_text(op.groups));
  }
  const auto is_no_word = [](const Dim& value) { return lies_outside(value, INT32_MIN, UINT32_MAX); };
  const auto is_no_position = [&](int64_t position) {
    return lies_outside(position, 0, std::ssize(op.push) - 1);
  };
  if (op.push.size() > Shader::max_push_words || std::any_of(op.push.begin(), op.push.end(), is_no_word) ||
      std::any_of(op.push_floats.begin(), op.push_floats.end(), is_no_position))
    return invalid("expected up to {} push constants of 32 bits, found {}", Shader::max_push_words,
                   list_text(op.push));
  return {};
}

}  // namespace

Result<Types> Shader::infer(TypeSpan inputs) const {
  if (inputs.empty() || inputs[0].dtype != u32 || inputs[0].dims.size() != 1 ||
      !is_positive(inputs[0].dims[0]))
    return invalid("expected SPIR-V for the first input");
  VKC_ASSIGN(Types outputs, output_types(*this));
  Types tensors(inputs.begin() + 1, inputs.end());
  tensors.insert(tensors.end(), outputs.begin(), outputs.end());
  VKC_TRY(check_bindings(*this, tensors));
  VKC_TRY(check_launch(*this));
  return outputs;
}

Result<Tensors> Shader::reference(TensorSpan /*inputs*/, TypeSpan /*outputs*/) {
  return unsupported("the CPU back end cannot run a compute shader; use the Vulkan back end");
}

}  // namespace vkc::op

#include "vkc/custom_shader.h"

#include <bit>

#include "builder/builder_state.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "reflection.h"
#include "shader/shader.h"

namespace vkc {
namespace {

std::string_view glsl_name(DType word) { return word == f32 ? "float" : word == i32 ? "int" : "uint"; }

Status bind(const ShaderInterface& shader, uint32_t binding, DType dtype, bool is_input, op::Shader& op) {
  if (binding >= shader.buffers.size())
    return invalid("the shader has no binding {}; it has {} buffers, numbered from 0", binding,
                   shader.buffers.size());
  if (std::count(op.bindings.begin(), op.bindings.end(), binding) > 0)
    return invalid("binding {} is given twice", binding);
  const ShaderInterface::Buffer& buffer = shader.buffers[binding];
  if (is_input && !buffer.is_readonly)
    return invalid("binding {} is given an input, but the shader may write it; declare it readonly", binding);
  if (!is_input && buffer.is_readonly)
    return invalid("binding {} is given an output, but the shader declares it readonly", binding);
  const DType word = is_float(dtype) ? f32 : is_signed_integer(dtype) ? i32 : u32;
  if (word != buffer.element) {
    return invalid("binding {} holds {}, but its tensor is {}, which the GPU holds as {}; cast the tensor",
                   binding, glsl_name(buffer.element), name_of(dtype), glsl_name(word));
  }
  op.bindings.push_back(binding);
  op.lanes.push_back(buffer.lanes);
  return {};
}

Status bind_tensors(const ShaderInterface& shader, const ShaderCall& call, op::Shader& op) {
  for (const ShaderCall::Input& input : call.inputs)
    VKC_TRY(bind(shader, input.binding, input.value.dtype(), true, op));
  for (const ShaderCall::Output& output : call.outputs) {
    VKC_TRY(bind(shader, output.binding, output.dtype, false, op));
    op.dtypes[op.ranks.size()] = output.dtype;
    op.ranks.push_back(std::ssize(output.dims));
    op.dims.insert(op.dims.end(), output.dims.begin(), output.dims.end());
  }
  for (int64_t binding = 0; binding < std::ssize(shader.buffers); ++binding) {
    if (std::count(op.bindings.begin(), op.bindings.end(), binding) > 0) continue;
    return invalid("binding {} has no tensor; give it an {}", binding,
                   shader.buffers[binding].is_readonly ? "input" : "output");
  }
  return {};
}

Status set_push_constant(const ShaderInterface::PushScalar& scalar, const PushConstant& given,
                         op::Shader& op) {
  if (scalar.type == f32) {
    if (!given.real()) op.push_floats.push_back(static_cast<int64_t>(scalar.word));
    op.push[scalar.word] =
        given.real() ? std::bit_cast<uint32_t>(static_cast<float>(*given.real())) : given.size();
    return {};
  }
  const Dim& size = given.size();
  const int64_t lowest = scalar.type == i32 ? INT32_MIN : 0;
  if (given.real() || (size.is_static() && (size.value() < lowest || size.value() > lowest + UINT32_MAX))) {
    return invalid("push constant {}: expected an integer that fits its {}, found {}", scalar.name,
                   glsl_name(scalar.type),
                   given.real() ? fmt::format("{:#}", *given.real()) : size.to_string());
  }
  op.push[scalar.word] = size;
  return {};
}

Result<op::Shader> primitive_of(const ShaderInterface& shader, const ShaderCall& call) {
  op::Shader op = {
      .groups = call.groups, .push = Dims(shader.push_words), .reads_group_count = shader.reads_group_count};
  VKC_TRY(bind_tensors(shader, call, op));
  if (call.push_constants.size() != shader.push.size()) {
    Words names;
    for (const ShaderInterface::PushScalar& scalar : shader.push) names.push_back(scalar.name);
    return invalid("expected {} push constants ({}), found {}", names.size(), join(names),
                   call.push_constants.size());
  }
  for (size_t i = 0; i < shader.push.size(); ++i)
    VKC_TRY(set_push_constant(shader.push[i], call.push_constants[i], op));
  if (op.groups.empty()) return invalid("expected the number of workgroups; set `groups`");
  if (op.groups.size() < 3) op.groups.resize(3, 1);
  return op;
}

}  // namespace

struct CustomShader::State {
  std::string origin;
  Tensor spirv;
  ShaderInterface interface;
};

Result<CustomShader> CustomShader::from_spirv(std::string_view name, std::span<const uint32_t> spirv) {
  return without_exceptions([&]() -> Result<CustomShader> {
    VKC_ASSIGN(ShaderInterface interface, reflect(spirv).with_context("shader " + in_quotes(name)));
    VKC_ASSIGN(Tensor code, Tensor::from_bytes(u32, {std::ssize(spirv)}, std::as_bytes(spirv)));
    return CustomShader(
        std::make_shared<State>(State{in_quotes(name) + " (Shader)", std::move(code), std::move(interface)}));
  });
}

Result<CustomShader> CustomShader::load(const std::filesystem::path& path) {
  return without_exceptions([&]() -> Result<CustomShader> {
    VKC_ASSIGN(const FileBytes file, read_file(path));
    std::vector<uint32_t> words(div_up(std::ssize(file.bytes), sizeof(uint32_t)));
    std::copy(file.bytes.begin(), file.bytes.end(), std::as_writable_bytes(std::span(words)).begin());
    return from_spirv(path.filename().string(), words);
  });
}

std::array<int64_t, 3> CustomShader::group_size() const { return state_->interface.group_size; }

ValueList CustomShader::call(Builder builder, const ShaderCall& call) const {
  BuilderState& graph = BuilderState::of(builder);
  Origins outer = std::exchange(graph.origins, {state_->origin});
  std::vector<Value> inputs = {builder.constant(state_->spirv)};
  for (const ShaderCall::Input& input : call.inputs) inputs.push_back(input.value);
  const Result<op::Shader> op = primitive_of(state_->interface, call);
  const std::vector<Value> outputs = op ? graph.apply(*op, inputs) : std::vector{graph.fail(op.status())};
  graph.origins = std::move(outer);
  return outputs;
}

}  // namespace vkc

#include "reflection.h"

#include <spirv-tools/libspirv.h>
#include <spirv_cross_c.h>

#include <memory>

#include "core/errors.h"
#include "core/text.h"
#include "gpu/floor.h"
#include "gpu/kernel_needs.h"
#include "shader/shader.h"

namespace vkc {
namespace {

/// SPIRV-Cross and drivers both trust their input, so this comes first.
Status validate(std::span<const uint32_t> spirv) {
  if (spirv.size() < 5 || spirv[0] != SpvMagicNumber)
    return invalid("expected SPIR-V, found other data; compile the shader with glslc --target-env=vulkan1.1");
  constexpr uint32_t newest_version = 0x10300;
  if (spirv[1] > newest_version) {
    return unsupported(
        "expected SPIR-V up to 1.3, found {}.{}; compile the shader with --target-env=vulkan1.1",
        spirv[1] >> 16, spirv[1] >> 8 & 0xff);
  }
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_VULKAN_1_1),
                                                                      spvContextDestroy);
  spv_diagnostic diagnostic = nullptr;
  if (spvValidateBinary(context.get(), spirv.data(), spirv.size(), &diagnostic) == SPV_SUCCESS) return {};
  const std::string reason = diagnostic != nullptr ? diagnostic->error : "";
  spvDiagnosticDestroy(diagnostic);
  return invalid("the SPIR-V is not valid: {}", printable(reason.substr(0, reason.find('\n'))));
}

std::string capability_name(SpvCapability capability) {
  switch (capability) {
    case SpvCapabilityFloat16: return "Float16";
    case SpvCapabilityFloat64: return "Float64";
    case SpvCapabilityInt8: return "Int8";
    case SpvCapabilityInt16: return "Int16";
    case SpvCapabilityInt64: return "Int64";
    case SpvCapabilityStorageBuffer16BitAccess: return "StorageBuffer16BitAccess";
    case SpvCapabilityStorageBuffer8BitAccess: return "StorageBuffer8BitAccess";
    case SpvCapabilityGroupNonUniformArithmetic: return "GroupNonUniformArithmetic";
    case SpvCapabilityGroupNonUniformBallot: return "GroupNonUniformBallot";
    case SpvCapabilityGroupNonUniformShuffle: return "GroupNonUniformShuffle";
    default: return fmt::format("number {}", static_cast<int>(capability));
  }
}

Status check_workgroup(const KernelNeeds& needs) {
  constexpr int64_t most = floor_limits.maxComputeWorkGroupInvocations;
  constexpr int64_t most_deep = floor_limits.maxComputeWorkGroupSize[2];
  const auto [x, y, z] = needs.group_size;
  if (std::min({x, y, z}) < 1 || std::max(x, y) > most || z > most_deep || x * y * z > most) {
    return unsupported(
        "its workgroup is {}x{}x{}, and not every device takes more than {} invocations, or {} along z; make "
        "it smaller",
        x, y, z, most, most_deep);
  }
  if (needs.shared_bytes <= floor_limits.maxComputeSharedMemorySize) return {};
  return unsupported(
      "it has {} bytes of shared memory, and not every device gives more than {}; use smaller tiles",
      needs.shared_bytes, floor_limits.maxComputeSharedMemorySize);
}

class Reflector {
 public:
  Result<ShaderInterface> run(std::span<const uint32_t> spirv) {
    VKC_TRY(parse(spirv));
    VKC_TRY(check_entry_point());
    VKC_TRY(check_features());
    VKC_TRY(check_no_other_resources());
    VKC_TRY(read_buffers());
    VKC_TRY(read_push_constants());
    spvc_compiler_update_active_builtins(compiler_);
    found_.reads_group_count =
        spvc_compiler_has_active_builtin(compiler_, SpvBuiltInNumWorkgroups, SpvStorageClassInput) != 0;
    return std::move(found_);
  }

 private:
  Status check(spvc_result result) const {
    if (result == SPVC_SUCCESS) return {};
    return invalid("SPIRV-Cross cannot read it: {}",
                   printable(spvc_context_get_last_error_string(context_.get())));
  }

  Status parse(std::span<const uint32_t> spirv) {
    spvc_context context = nullptr;
    if (spvc_context_create(&context) != SPVC_SUCCESS) return no_host_memory();
    context_.reset(context);
    spvc_parsed_ir module = nullptr;
    VKC_TRY(check(spvc_context_parse_spirv(context, spirv.data(), spirv.size(), &module)));
    VKC_TRY(check(spvc_context_create_compiler(context, SPVC_BACKEND_NONE, module,
                                               SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_)));
    return check(spvc_compiler_create_shader_resources(compiler_, &resources_));
  }

  Status check_entry_point() const {
    const spvc_entry_point* entries = nullptr;
    size_t count = 0;
    VKC_TRY(check(spvc_compiler_get_entry_points(compiler_, &entries, &count)));
    if (count != 1) return unsupported("expected one entry point, found {}; compile each by itself", count);
    if (entries->execution_model != SpvExecutionModelGLCompute)
      return invalid("expected a compute shader, found one of another stage; compile it as .comp");
    if (std::string_view(entries->name) == "main") return {};
    return unsupported("expected the entry point \"main\", found {}; rename it", in_quotes(entries->name));
  }

  Status check_features() const {
    const SpvCapability* capabilities = nullptr;
    size_t count = 0;
    VKC_TRY(check(spvc_compiler_get_declared_capabilities(compiler_, &capabilities, &count)));
    for (const SpvCapability capability : std::span(capabilities, count)) {
      if (capability == SpvCapabilityShader || capability == SpvCapabilityMatrix ||
          capability == SpvCapabilityGroupNonUniform)
        continue;
      return unsupported(
          "it needs the capability {}, which not every device has; keep to 32-bit types and core GLSL",
          capability_name(capability));
    }
    const char** extensions = nullptr;
    VKC_TRY(check(spvc_compiler_get_declared_extensions(compiler_, &extensions, &count)));
    for (const std::string_view extension : std::span(extensions, count)) {
      if (extension == "SPV_KHR_storage_buffer_storage_class") continue;
      return unsupported("it needs the extension {}, which not every device has; compile it without",
                         in_quotes(extension));
    }
    return {};
  }

  std::span<const spvc_reflected_resource> resources(spvc_resource_type type) const {
    const spvc_reflected_resource* list = nullptr;
    size_t count = 0;
    spvc_resources_get_resource_list_for_type(resources_, type, &list, &count);
    return {list, count};
  }

  uint32_t binding_of(const spvc_reflected_resource& resource) const {
    return spvc_compiler_get_decoration(compiler_, resource.id, SpvDecorationBinding);
  }

  Status check_no_other_resources() const {
    for (const spvc_resource_type type : {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
                                          SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, SPVC_RESOURCE_TYPE_SEPARATE_IMAGE,
                                          SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS}) {
      if (resources(type).empty()) continue;
      return unsupported(
          "binding {}: expected a storage buffer, found {}; declare it as a `buffer`",
          binding_of(resources(type)[0]),
          type == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER ? "a uniform buffer" : "an image or a sampler");
    }
    return {};
  }

  spvc_type member_type(spvc_type block, unsigned member) const {
    return spvc_compiler_get_type_handle(compiler_, spvc_type_get_member_type(block, member));
  }

  /// The type of a scalar's or vector's components.
  static std::optional<DType> word_type(spvc_type type) {
    if (spvc_type_get_columns(type) != 1) return std::nullopt;
    switch (spvc_type_get_basetype(type)) {
      case SPVC_BASETYPE_FP32: return f32;
      case SPVC_BASETYPE_INT32: return i32;
      case SPVC_BASETYPE_UINT32: return u32;
      default: return std::nullopt;
    }
  }

  Result<ShaderInterface::Buffer> read_buffer(const spvc_reflected_resource& resource) const {
    const Status no_tensor = unsupported(
        "expected a block with just an unsized array of float, int or uint, or of vectors of them, such as "
        "`float x[];`");
    spvc_type block = spvc_compiler_get_type_handle(compiler_, resource.base_type_id);
    const bool is_array_of_blocks =
        spvc_type_get_num_array_dimensions(spvc_compiler_get_type_handle(compiler_, resource.type_id)) != 0;
    if (is_array_of_blocks || spvc_type_get_num_member_types(block) != 1) return no_tensor;
    spvc_type array = member_type(block, 0);
    const std::optional<DType> element = word_type(array);
    if (!element || spvc_type_get_num_array_dimensions(array) != 1 ||
        spvc_type_get_array_dimension(array, 0) != 0)
      return no_tensor;

    const unsigned lanes = spvc_type_get_vector_size(array);
    unsigned stride = 0;
    VKC_TRY(check(spvc_compiler_type_struct_member_array_stride(compiler_, block, 0, &stride)));
    if (stride != 4 * lanes ||
        spvc_compiler_get_member_decoration(compiler_, resource.base_type_id, 0, SpvDecorationOffset) != 0)
      return unsupported("its array has gaps, and a tensor has none; use std430, and no vectors of three");
    const SpvDecoration* decorations = nullptr;
    size_t count = 0;
    VKC_TRY(check(spvc_compiler_get_buffer_block_decorations(compiler_, resource.id, &decorations, &count)));
    return ShaderInterface::Buffer{
        *element, lanes, std::count(decorations, decorations + count, SpvDecorationNonWritable) > 0};
  }

  Status read_buffers() {
    const std::span<const spvc_reflected_resource> buffers = resources(SPVC_RESOURCE_TYPE_STORAGE_BUFFER);
    if (buffers.size() > op::Shader::max_bindings) {
      return unsupported(
          "it has {} buffers, and not every device binds more than {}; concatenate some tensors",
          buffers.size(), op::Shader::max_bindings);
    }
    for (uint32_t binding = 0; binding < buffers.size(); ++binding) {
      const auto buffer =
          std::find_if(buffers.begin(), buffers.end(), [&](const spvc_reflected_resource& candidate) {
            return binding_of(candidate) == binding &&
                   spvc_compiler_get_decoration(compiler_, candidate.id, SpvDecorationDescriptorSet) == 0;
          });
      if (buffer == buffers.end())
        return unsupported(
            "it has no binding {} in set 0; number its {} buffers from 0 in that set, and use each", binding,
            buffers.size());
      VKC_ASSIGN(found_.buffers.emplace_back(),
                 read_buffer(*buffer).with_context(fmt::format("binding {}", binding)));
    }
    return {};
  }

  Status read_push_constants() {
    for (const spvc_reflected_resource& resource : resources(SPVC_RESOURCE_TYPE_PUSH_CONSTANT)) {
      spvc_type block = spvc_compiler_get_type_handle(compiler_, resource.base_type_id);
      for (unsigned member = 0; member < spvc_type_get_num_member_types(block); ++member) {
        const std::string_view given =
            spvc_compiler_get_member_name(compiler_, resource.base_type_id, member);
        const std::string name = given.empty() ? fmt::format("member {}", member) : in_quotes(given);
        spvc_type type = member_type(block, member);
        const std::optional<DType> scalar = word_type(type);
        if (!scalar || spvc_type_get_num_array_dimensions(type) != 0)
          return unsupported("push constant {}: expected a float, int or uint, or a vector of them", name);
        size_t word = spvc_compiler_get_member_decoration(compiler_, resource.base_type_id, member,
                                                          SpvDecorationOffset) /
                      4;
        for (unsigned lane = 0; lane < spvc_type_get_vector_size(type); ++lane)
          found_.push.push_back({name, *scalar, word++});
        found_.push_words = std::max(found_.push_words, word);
      }
    }
    if (found_.push_words <= op::Shader::max_push_words) return {};
    return unsupported(
        "it has {} bytes of push constants, and not every device takes more than {}; pass some as a tensor",
        4 * found_.push_words, 4 * op::Shader::max_push_words);
  }

  std::unique_ptr<spvc_context_s, void (*)(spvc_context)> context_ = {nullptr, spvc_context_destroy};
  spvc_compiler compiler_ = nullptr;
  spvc_resources resources_ = nullptr;
  ShaderInterface found_;
};

}  // namespace

Result<ShaderInterface> reflect(std::span<const uint32_t> spirv) {
  VKC_TRY(validate(spirv));
  VKC_ASSIGN(ShaderInterface found, Reflector().run(spirv));
  VKC_ASSIGN(const KernelNeeds needs, needs_of(spirv));
  VKC_TRY(check_workgroup(needs));
  found.group_size = needs.group_size;
  return found;
}

}  // namespace vkc

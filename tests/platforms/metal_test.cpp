// MoltenVK gives each module to SPIRV-Cross. This does the same, with its options, but has no Metal compiler.
#include <doctest/doctest.h>
#include <spirv_cross_c.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/errors.h"
#include "every_kernel.h"
#include "gpu/spirv_specializer.h"

namespace vkc {
namespace {

Result<std::string> to_metal(const std::vector<std::uint32_t>& spirv, spvc_msl_platform platform) {
  spvc_context context = nullptr;
  REQUIRE(spvc_context_create(&context) == SPVC_SUCCESS);
  const std::unique_ptr<spvc_context_s, void (*)(spvc_context)> owner(context, spvc_context_destroy);
  const auto check = [&](spvc_result result) {
    return result == SPVC_SUCCESS ? Status() : unsupported("{}", spvc_context_get_last_error_string(context));
  };
  spvc_parsed_ir module = nullptr;
  spvc_compiler compiler = nullptr;
  spvc_compiler_options options = nullptr;
  VKC_TRY(check(spvc_context_parse_spirv(context, spirv.data(), spirv.size(), &module)));
  VKC_TRY(check(spvc_context_create_compiler(context, SPVC_BACKEND_MSL, module,
                                             SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler)));
  VKC_TRY(check(spvc_compiler_create_compiler_options(compiler, &options)));
  const std::vector<std::pair<spvc_compiler_option, unsigned>> settings = {
      {SPVC_COMPILER_OPTION_MSL_PLATFORM, platform},
      {SPVC_COMPILER_OPTION_MSL_VERSION, SPVC_MAKE_MSL_VERSION(2, 3, 0)},
      {SPVC_COMPILER_OPTION_MSL_TEXTURE_BUFFER_NATIVE, 1},
      {SPVC_COMPILER_OPTION_MSL_DISPATCH_BASE, 1},
      {SPVC_COMPILER_OPTION_MSL_IOS_USE_SIMDGROUP_FUNCTIONS, 1}};
  for (const auto& [option, value] : settings)
    VKC_TRY(check(spvc_compiler_options_set_uint(options, option, value)));
  VKC_TRY(check(spvc_compiler_install_compiler_options(compiler, options)));
  const char* source = nullptr;
  VKC_TRY(check(spvc_compiler_compile(compiler, &source)));
  return std::string(source);
}

/// Empty if it translates. For an instruction that it does not know, SPIRV-Cross only writes a comment.
std::string fault_in(const Result<std::string>& metal) {
  if (!metal) return metal.status().message();
  for (const char* word : {"unimplemented", "double"}) {
    if (metal->find(word) != std::string::npos) return metal->substr(metal->find(word), 80);
  }
  return metal->find("kernel void main0(") == std::string::npos ? "no entry point" : "";
}

/// The module that a driver gets when the kernel's bindings lie in `storage` wherever they can.
std::vector<std::uint32_t> as_run(const Kernel& kernel, std::vector<std::uint32_t> constants,
                                  Storage storage) {
  constexpr size_t forms = 1;  // FORMS in shaders/common/grid.glsl.
  for (size_t i = 0; i < kernel.bindings.size(); ++i) {
    using Holds = KernelBinding::Holds;
    const KernelBinding& binding = kernel.bindings[i];
    const bool can = storage == Storage::image     ? binding.holds == Holds::planes
                     : storage == Storage::uniform ? binding.holds == Holds::weights
                                                   : binding.holds != Holds::fixed && !binding.writes;
    if (can) constants.at(forms) |= static_cast<std::uint32_t>(storage) << (4 * i);
  }
  return specialize_spirv(spirv_of(kernel), constants);
}

/// Such a kernel is planned only on a device that has VK_KHR_cooperative_matrix.
bool uses_matrices(const Kernel& kernel) {
  constexpr std::uint32_t declares_capability = 2 << 16 | 17;
  constexpr std::uint32_t cooperative_matrix = 6022;
  const std::vector<std::uint32_t> spirv = spirv_of(kernel);
  const std::array wanted = {declares_capability, cooperative_matrix};
  return std::search(spirv.begin(), spirv.end(), wanted.begin(), wanted.end()) != spirv.end();
}

TEST_CASE("every kernel translates to Metal for macOS, with all its branches and operations") {
  std::vector<std::string_view> left_out;
  for (const auto& [variants, constants] : every_kernel()) {
    for (const Kernel& kernel : variants) {
      INFO(std::string(kernel.name));
      const std::string fault = fault_in(to_metal(spirv_of(kernel), SPVC_MSL_PLATFORM_MACOS));
      if (uses_matrices(kernel) && !fault.empty())
        left_out.push_back(kernel.name);
      else
        CHECK(fault == "");
    }
  }
  CHECK(left_out == std::vector<std::string_view>{"conv_matrices"});
}

TEST_CASE("every kernel translates to Metal for iOS as a driver gets it, in each storage") {
  for (const auto& [variants, constants] : every_kernel()) {
    for (const Kernel& kernel : variants) {
      if (uses_matrices(kernel)) continue;
      INFO(std::string(kernel.name));
      std::set<std::vector<std::uint32_t>> modules;
      for (const Storage storage : {Storage::buffer, Storage::texel_buffer, Storage::image, Storage::uniform})
        modules.insert(as_run(kernel, constants, storage));
      for (const auto& module : modules) CHECK(fault_in(to_metal(module, SPVC_MSL_PLATFORM_IOS)) == "");
    }
  }
}

}  // namespace
}  // namespace vkc

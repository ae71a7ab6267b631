#include "gpu/loader.h"

#include "core/errors.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace vkc {
namespace {

Status check_found(const char* missing) {
  if (missing == nullptr) return {};
  return unsupported(
      "expected Vulkan 1.1, found no {}; create the instance with an apiVersion of at least 1.1", missing);
}

}  // namespace

// Every function is looked up even when one is missing, so that what was created can still be destroyed.
#define VKC_LOAD_FUNCTION(name) table.name = reinterpret_cast<PFN_##name>(look_up(#name));

Result<InstanceFunctions> InstanceFunctions::load(PFN_vkGetInstanceProcAddr get, VkInstance instance) {
  InstanceFunctions table = {get, instance};
  const char* missing = nullptr;
  const auto look_up = [&](const char* name) {
    const PFN_vkVoidFunction function = get(instance, name);
    if (function == nullptr) missing = name;
    return function;
  };
  VKC_INSTANCE_FUNCTIONS(VKC_LOAD_FUNCTION)
  VKC_TRY(check_found(missing));
  return table;
}

Status DeviceFunctions::load(const InstanceFunctions& instance, VkDevice handle) {
  DeviceFunctions& table = *this;
  device = handle;
  const char* missing = nullptr;
  const auto look_up = [&](const char* name) {
    const PFN_vkVoidFunction function = instance.vkGetDeviceProcAddr(handle, name);
    // A driver without YCbCr conversion may leave out its functions.
    if (function == nullptr && !std::string_view(name).ends_with("YcbcrConversion")) missing = name;
    return function;
  };
  VKC_DEVICE_FUNCTIONS(VKC_LOAD_FUNCTION)
  return check_found(missing);
}

#ifdef _WIN32

Loader Loader::open() {
  const HMODULE library = LoadLibraryA("vulkan-1.dll");
  if (library == nullptr) return {};
  const auto get = reinterpret_cast<PFN_vkVoidFunction>(GetProcAddress(library, "vkGetInstanceProcAddr"));
  return {std::shared_ptr<void>(library, FreeLibrary), reinterpret_cast<PFN_vkGetInstanceProcAddr>(get)};
}

#else

Loader Loader::open() {
  for (const char* name : {"libvulkan.so.1", "libvulkan.so", "libvulkan.1.dylib", "libMoltenVK.dylib"}) {
    // Drivers leave threads and exit handlers behind, so the code stays mapped.
    if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
      return {std::shared_ptr<void>(library, dlclose),
              reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library, "vkGetInstanceProcAddr"))};
    }
  }
  return {};
}

#endif

}  // namespace vkc

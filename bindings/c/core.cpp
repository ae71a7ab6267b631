#include "vkc/c/core.h"

#include "handles.h"

using namespace vkc::c;

namespace {

/// Of a fixed size, so that a failure can be reported without memory, and the library can be unloaded.
thread_local std::array<char, 4096> last_error = {};

}  // namespace

const char* vkc_version() { return VKC_VERSION; }

const char* vkc_last_error() { return last_error.data(); }

vkc_status vkc_fail(vkc_status status, const char* message) {
  copy_text(message != nullptr ? message : "", last_error);
  return status;
}

void vkc_retain(void* handle) {
  if (handle != nullptr) ++static_cast<Handle*>(handle)->references;
}

void vkc_release(void* handle) {
  auto* base = static_cast<Handle*>(handle);
  if (base != nullptr && --base->references == 0) delete base;
}

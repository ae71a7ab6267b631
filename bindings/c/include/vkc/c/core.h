// What every call of the C API has in common.
//
// - A call that can fail returns a vkc_status, and vkc_last_error() says why. A null pointer is a failure,
//   unless the call says what it means.
// - A handle that a call gives is yours to vkc_release(), in any order. It is NULL after a failure.
// - Text is UTF-8. vkc copies what it keeps of your text, structs and arrays, unless the call says otherwise.
// - A struct that starts with `size` may grow. Set that to its sizeof, also where vkc fills the struct in.
//   Zero gives any other field its default, and NULL for `options` gives all the defaults. A field named
//   `reserved` must be zero.
#pragma once

#include <stdint.h>

#if defined(_WIN32) && defined(VKC_C_EXPORTS)
#define VKC_C_API __declspec(dllexport)
#else
#define VKC_C_API
#endif

#ifdef __cplusplus
#define VKC_C_BEGIN extern "C" {
#define VKC_C_END }
#else
#define VKC_C_BEGIN
#define VKC_C_END
#endif

VKC_C_BEGIN

typedef int32_t vkc_bool;

/// docs/failures.md says what an app can do about each. Later versions may add more.
typedef int32_t vkc_status;
enum {
  VKC_OK = 0,
  VKC_INVALID_ARGUMENT = 1,  ///< The model, file or call is wrong.
  VKC_UNSUPPORTED = 2,       ///< It is valid, but vkc or this device cannot do it.
  VKC_IO_ERROR = 3,
  VKC_OUT_OF_MEMORY = 4,
  VKC_DEVICE_ERROR = 5,
  VKC_INTERNAL = 6,     ///< A fault in vkc.
  VKC_DEVICE_LOST = 7,  ///< The device will run nothing more. Make a new one; models stay good.
  VKC_TIMED_OUT = 8,
  VKC_PIPELINE_FAILED = 9
};

/// Of the library that is loaded, such as "1.2.0".
VKC_C_API const char* vkc_version(void);

/// The message of this thread's latest failure. It lasts until the next one.
VKC_C_API const char* vkc_last_error(void);
/// For libraries built on this one: sets vkc_last_error(), and returns `status`.
VKC_C_API vkc_status vkc_fail(vkc_status status, const char* message);

/// A handle lives until it has been released once more than it was retained. Any thread may call these, and
/// NULL is ignored.
VKC_C_API void vkc_retain(void* handle);
VKC_C_API void vkc_release(void* handle);

VKC_C_END

#pragma once

#include "vkc/c/core.h"

VKC_C_BEGIN

/// A Vulkan 1.1 device and its compute queue. Threads may share it.
typedef struct vkc_device vkc_device;

/// Each text is cut to fit.
typedef struct vkc_device_info {
  uint32_t size;
  char name[256];
  char driver[256];
  char vulkan_version[32];
  char kind[32];  ///< "discrete", "integrated", "virtual", "software" or "other".
} vkc_device_info;

typedef void (*vkc_message_callback)(const char* message, void* user);

typedef struct vkc_device_options {
  uint32_t size;
  /// 1 + an index of vkc_describe_device(). Default: a discrete GPU, else an integrated one, else any.
  int32_t choice;
  int32_t timeout_ms;  ///< The longest that one wait for the GPU may take. Default: no limit.
  vkc_bool floor;      ///< Keeps to the limits and features that every Vulkan 1.1 phone has.
  /// Turns on the Khronos validation layer, and gets its warnings and errors, on any thread.
  vkc_message_callback on_validation_message;
  void* user;
} vkc_device_options;

/// Fails, saying what to install, when there is no usable device.
VKC_C_API vkc_status vkc_count_devices(int32_t* count);
VKC_C_API vkc_status vkc_describe_device(int32_t index, vkc_device_info* info);

VKC_C_API vkc_status vkc_device_create(const vkc_device_options* options, vkc_device** device);
VKC_C_API vkc_status vkc_device_get_info(vkc_device* device, vkc_device_info* info);
/// Frees the memory that finished work no longer needs. Never blocks.
VKC_C_API vkc_status vkc_device_poll(vkc_device* device);
/// Waits for all that vkc has submitted.
VKC_C_API vkc_status vkc_device_wait(vkc_device* device);

/// Pipelines and tuning results, for a quick start. A missing, damaged or foreign file is no failure:
/// `loaded` is then 0.
VKC_C_API vkc_status vkc_device_load_cache(vkc_device* device, const char* path, vkc_bool* loaded);
VKC_C_API vkc_status vkc_device_save_cache(vkc_device* device, const char* path);

VKC_C_END

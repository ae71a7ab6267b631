#include "vkc/c/device.h"

#include "conversions.h"
#include "handles.h"
#include "vkc/tune.h"

using namespace vkc;
using namespace vkc::c;

namespace {

void write_device_info(vkc_device_info* out, const DeviceInfo& info) {
  vkc_device_info described = {};
  copy_text(info.name, described.name);
  copy_text(info.driver, described.driver);
  copy_text(info.vulkan_version, described.vulkan_version);
  copy_text(info.kind, described.kind);
  write_struct(out, "info", described);
}

}  // namespace

vkc_status vkc_count_devices(int32_t* count) {
  return guard(__func__, [&] {
    need(count, "count") = 0;
    *count = std::ssize(must(Device::list()));
  });
}

vkc_status vkc_describe_device(int32_t index, vkc_device_info* info) {
  return guard(__func__, [&] { write_device_info(info, pick(must(Device::list()), index, "index")); });
}

vkc_status vkc_device_create(const vkc_device_options* options, vkc_device** device) {
  return give(__func__, device, [&] {
    const vkc_device_options given = read_options(options);
    DeviceOptions wanted = {.timeout = timeout_from(given.timeout_ms), .floor = given.floor != 0};
    if (not_negative(given.choice, "choice") > 0) wanted.index = given.choice - 1;
    if (given.on_validation_message != nullptr) {
      wanted.on_validation_message = [given](std::string_view message) {
        given.on_validation_message(std::string(message).c_str(), given.user);
      };
    }
    return Device::create(wanted);
  });
}

vkc_status vkc_device_get_info(vkc_device* device, vkc_device_info* info) {
  return guard(__func__, [&] { write_device_info(info, use(device, "device").info()); });
}

vkc_status vkc_device_poll(vkc_device* device) {
  return guard(__func__, [&] { use(device, "device").poll(); });
}

vkc_status vkc_device_wait(vkc_device* device) {
  return guard(__func__, [&] { must(use(device, "device").wait()); });
}

vkc_status vkc_device_load_cache(vkc_device* device, const char* path, vkc_bool* loaded) {
  return guard(__func__, [&] {
    need(loaded, "loaded") = 0;
    *loaded = must(load_cache(use(device, "device"), path_from(path)));
  });
}

vkc_status vkc_device_save_cache(vkc_device* device, const char* path) {
  return guard(__func__, [&] { must(save_cache(use(device, "device"), path_from(path))); });
}

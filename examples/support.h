// What the examples share: photo files, and stopping at the first failure. An app has its own ways to do
// both.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "vkc/device.h"
#include "vkc/tensor.h"

namespace example {

/// The arguments after the program's name. Stops with the usage unless there is one for each of `names`.
std::vector<std::string> arguments(int argc, char** argv, const std::vector<std::string>& names);

/// Prints a failure and exits with status 1.
void must(const vkc::Status& status);
template <class T>
T must(vkc::Result<T> result) {
  must(result.status());
  return *std::move(result);
}

/// The most capable device. With VKC_VALIDATE in the environment, any validation message ends the program.
vkc::DeviceOptions device_options();
vkc::Device open_device();

/// RGBA as uint8 [height, width, 4], upright as its EXIF orientation says.
vkc::Tensor load_photo(const std::filesystem::path& path);
/// `pixels` are uint8 [height, width] or [height, width, channels].
void save_png(const std::filesystem::path& path, const vkc::Tensor& pixels);

}  // namespace example

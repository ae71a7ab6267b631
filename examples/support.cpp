#include "support.h"

#include <cstdlib>

#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/image.h"
#include "formats/text_file.h"

namespace example {

using namespace vkc;

std::vector<std::string> arguments(int argc, char** argv, const std::vector<std::string>& names) {
  if (argc == std::ssize(names) + 1) return {argv + 1, argv + argc};
  fmt::print(stderr, "usage: {} {}\n", printable(argv[0]), join(names, " "));
  std::exit(2);
}

void must(const Status& status) {
  if (status) return;
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", status.message());
  std::_Exit(1);  // The driver's threads may still be at work, so nothing is destroyed.
}

DeviceOptions device_options() {
  DeviceOptions options;
  if (std::getenv("VKC_VALIDATE") != nullptr) {
    options.on_validation_message = [](std::string_view message) {
      must(failure(StatusCode::internal, "validation: {}", message));
    };
  }
  return options;
}

Device open_device() { return must(Device::create(device_options())); }

Tensor load_photo(const std::filesystem::path& path) {
  const FileBytes file = must(read_file(path));
  return must(cli::to_rgba(must(cli::decode_image(cli::as_text(file.bytes)).with_context(display(path)))));
}

void save_png(const std::filesystem::path& path, const Tensor& pixels) {
  const std::string bytes = must(cli::encode_png(must(cli::to_picture(pixels))));
  must(write_file(path, std::as_bytes(std::span(bytes))));
}

}  // namespace example

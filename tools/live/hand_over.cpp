// In vkc, the live command becomes the program vkc-live that lies beside it.
#include <unistd.h>

#include <cerrno>

#include "commands/live.h"
#include "core/errors.h"
#include "core/files.h"

namespace vkc::cli {

Status run_live(const LiveOptions& options) {
  std::error_code error;
  std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) program = options.command_line[0];
  program.replace_filename("vkc-live");
  execvp(program.c_str(), options.command_line);
  error.assign(errno, std::generic_category());
  return unsupported(
      "live needs the program {}: {}; install the package vkc-live, or in a checkout run "
      "scripts/setup live, and then scripts/build vkc-live",
      display(program), error.message());
}

}  // namespace vkc::cli

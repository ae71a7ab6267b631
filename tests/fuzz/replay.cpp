// vkc_fuzz_replay FOLDER: gives each .onnx, .vkc and .npy file there to its fuzz target, with any compiler.
#include <fmt/core.h>

#include <map>

#include "core/files.h"
#include "fuzz/exercise.h"

int main(int count, char** words) {
  using namespace vkc::fuzz;
  const std::map<std::filesystem::path, decltype(&exercise_npy)> targets = {
      {".onnx", exercise_onnx}, {".vkc", exercise_blob}, {".npy", exercise_npy}};
  int replayed = 0;
  for (const auto& entry : std::filesystem::directory_iterator(count == 2 ? words[1] : ".")) {
    const auto target = targets.find(entry.path().extension());
    if (target == targets.end()) continue;
    const vkc::Result<vkc::FileBytes> file = vkc::read_file(entry.path());
    if (!file) stop_at_fault({vkc::StatusCode::internal, file.status().message()});
    fmt::print(stderr, "{}: ", vkc::display(entry.path().filename()));
    const vkc::Status status =
        target->second({reinterpret_cast<const char*>(file->bytes.data()), file->bytes.size()});
    stop_at_fault(status);
    fmt::print(stderr, "{}\n", status ? "accepted" : status.message());
    ++replayed;
  }
  return replayed > 0 ? 0 : 1;
}

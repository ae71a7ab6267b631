// Blobs and caches on disk: whole or not at all, and only for those that they were made for.
#include <doctest/doctest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "altered_device.h"
#include "compiler/checks.h"
#include "core/files.h"
#include "vkc/functions.h"
#include "vkc/tune.h"

namespace vkc {
namespace {

namespace fs = std::filesystem;

class Disk {
 public:
  Disk() { fs::create_directory(folder_); }
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk() { fs::remove_all(folder_); }

  fs::path file() const { return folder_ / "mon modèle"; }
  std::vector<std::byte> contents() const {
    const FileBytes read = must(read_file(file()));
    return {read.bytes.begin(), read.bytes.end()};
  }
  auto file_count() const { return std::distance(fs::directory_iterator(folder_), {}); }

 private:
  fs::path folder_ = fs::temp_directory_path() / fmt::format("vkc-storage-{}", getpid());
};

/// With room for only `bytes` in any file.
template <class Save>
Status on_a_full_disk(rlim_t bytes, const Save& save) {
  rlimit limit = {};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit lowered = {bytes, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &lowered);
  Status status = save();
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  return status;
}

Model model_of_size(int64_t elements) {
  Example e;
  const Value x = e.input({elements});
  e.output(x + e.constant({elements}));
  return must(compile(Builder::of(x)));
}

void properties_of_another_build(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  VKC_FIND(true_driver(), vkGetPhysicalDeviceProperties)(device, properties);
  ++properties->pipelineCacheUUID[VK_UUID_SIZE - 1];
}

VkResult refuse_cache(VkDevice /*device*/, const VkPipelineCacheCreateInfo* /*info*/,
                      const VkAllocationCallbacks* /*callbacks*/, VkPipelineCache* /*cache*/) {
  return VK_ERROR_INITIALIZATION_FAILED;
}

TEST_CASE("a full disk leaves a blob or a cache as it was, and nothing beside it") {
  const Disk disk;
  const Model small = model_of_size(8), large = model_of_size(10'000);
  const std::function<Status()> saves[] = {[&] { return small.save(disk.file()); },
                                           [&] { return large.save(disk.file()); },
                                           [&] { return save_cache(true_driver().device(), disk.file()); }};
  must(small.save(disk.file()));
  const std::vector<std::byte> before = disk.contents();
  for (const auto& save : saves) {
    const Status status = on_a_full_disk(20, save);
    CHECK(status.code() == StatusCode::io_error);
    check_refused(status, "mon modèle: cannot write it");
    CHECK(disk.contents() == before);
    CHECK(disk.file_count() == 1);
  }
}

TEST_CASE("a file that is replaced keeps its permissions") {
  const Disk disk;
  const fs::perms only_mine = fs::perms::owner_read | fs::perms::owner_write;
  must(model_of_size(8).save(disk.file()));
  fs::permissions(disk.file(), only_mine);
  must(model_of_size(9).save(disk.file()));
  CHECK(fs::status(disk.file()).permissions() == only_mine);
}

TEST_CASE("while two write one blob, a reader always finds one of them whole") {
  const Disk disk;
  const std::array models = {model_of_size(8), model_of_size(30'000)};
  must(models[0].save(disk.file()));
  std::atomic<int> failures = 0, writing = 2;
  const auto write = [&](const Model& model) {
    for (int i = 0; i < 15; ++i) failures += model.save(disk.file()) ? 0 : 1;
    --writing;
  };
  std::thread first(write, models[0]), second(write, models[1]);
  for (; writing > 0; std::this_thread::yield()) failures += Model::load(disk.file()) ? 0 : 1;
  first.join();
  second.join();
  CHECK(failures == 0);
  CHECK(disk.file_count() == 1);
}

TEST_CASE("a cache from another build of the driver, or that the driver refuses, is ignored") {
  const Disk disk;
  const Device updated = altered_device("vkGetPhysicalDeviceProperties",
                                        reinterpret_cast<PFN_vkVoidFunction>(properties_of_another_build));
  const Device fussy =
      altered_device("vkCreatePipelineCache", reinterpret_cast<PFN_vkVoidFunction>(refuse_cache));
  must(save_cache(true_driver().device(), disk.file()));
  CHECK(must(load_cache(true_driver().device(), disk.file())));
  CHECK_FALSE(must(load_cache(fussy, disk.file())));
  CHECK_FALSE(must(load_cache(updated, disk.file())));
  must(save_cache(updated, disk.file()));
  CHECK(must(load_cache(updated, disk.file())));
}

}  // namespace
}  // namespace vkc

#include "core/files.h"

#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>
#include <vector>

#ifdef _WIN32
#include <io.h>
#else
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "core/errors.h"
#include "core/limits.h"
#include "core/pending_file.h"
#include "core/text.h"

namespace vkc {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

std::error_code last_error() { return {errno, std::generic_category()}; }

/// `mode` is ASCII. On Windows a narrow path cannot hold every letter.
std::unique_ptr<std::FILE, CloseFile> open_file(const fs::path& path, std::string_view mode) {
  const fs::path::string_type native_mode(mode.begin(), mode.end());
#ifdef _WIN32
  // mingw's C library, msvcrt, refuses the mode x.
  const std::wstring known_mode = native_mode.substr(0, native_mode.find(L'x'));
  return std::unique_ptr<std::FILE, CloseFile>(_wfopen(path.c_str(), known_mode.c_str()));
#else
  return std::unique_ptr<std::FILE, CloseFile>(std::fopen(path.c_str(), native_mode.c_str()));
#endif
}

/// Negative on failure. By its path, the size could be that of a file that has since replaced it.
std::int64_t size_of_open(std::FILE* file) {
#ifdef _WIN32
  return _filelengthi64(_fileno(file));
#else
  struct stat facts = {};
  return fstat(fileno(file), &facts) == 0 ? facts.st_size : -1;
#endif
}

std::error_code write_stream(const fs::path& path, std::string_view mode, std::span<const std::byte> bytes) {
  auto file = open_file(path, mode);
  if (!file) return last_error();
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1) return last_error();
  return std::fclose(file.release()) == 0 ? std::error_code() : last_error();
}

/// Without this a rename can reach the disk before the data, and a power cut then leaves an empty file.
std::error_code flush_to_disk(const fs::path& path) {
  const auto file = open_file(path, "r+b");
  if (!file) return last_error();
#ifdef _WIN32
  const int result = _commit(_fileno(file.get()));
#else
  const int result = fsync(fileno(file.get()));
#endif
  // Some file systems have nothing to flush to.
  return result == 0 || errno == EINVAL || errno == ENOTSUP ? std::error_code() : last_error();
}

Status check_written(const fs::path& path, std::error_code error) {
  if (!error) return {};
  return failure(StatusCode::io_error, "{}: cannot write it: {}; choose a folder that exists and has room",
                 display(path), error.message());
}

}  // namespace

Result<PendingFile> PendingFile::create(const fs::path& target) {
  PendingFile file(target);
  std::error_code error;
  // Renaming over a link or a device would replace it instead of writing to it.
  const fs::file_status status = fs::status(target, error);
  if (fs::is_other(status)) return file;
  if (fs::is_directory(status)) return check_written(target, std::make_error_code(std::errc::is_a_directory));
  file.resolved_ = fs::weakly_canonical(target, error);
  VKC_TRY(check_written(target, error));
  const fs::path partial =
      file.resolved_.parent_path() / fmt::format(".vkc-{:08x}.partial", std::random_device()());
  VKC_TRY(check_written(target, write_stream(partial, "wbx", {})));
  file.partial_ = partial;
  return file;
}

PendingFile::PendingFile(PendingFile&& other) noexcept
    : named_(std::move(other.named_)),
      resolved_(std::move(other.resolved_)),
      partial_(std::exchange(other.partial_, {})) {}

PendingFile::~PendingFile() {
  if (std::error_code ignored; !partial_.empty()) fs::remove(partial_, ignored);
}

Status PendingFile::commit() {
  if (partial_.empty()) return {};
  VKC_TRY(check_written(named_, flush_to_disk(partial_)));
  std::error_code error;
  if (const fs::file_status replaced = fs::status(resolved_, error); fs::exists(replaced))
    fs::permissions(partial_, replaced.permissions(), error);
  fs::rename(partial_, resolved_, error);
  if (!error) partial_.clear();
  return check_written(named_, error);
}

Result<FileBytes> read_file(const fs::path& path) {
  const auto unreadable = [&](std::string_view reason) {
    return failure(StatusCode::io_error, "{}: cannot read it: {}; check the path", display(path), reason);
  };
  return without_exceptions([&]() -> Result<FileBytes> {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return unreadable(error.message());
    if (fs::is_directory(status)) return unreadable("expected a file, found a folder");
    if (!fs::is_regular_file(status)) return unreadable("expected a regular file, found a pipe or device");
    const auto file = open_file(path, "rb");
    const std::int64_t size = file ? size_of_open(file.get()) : -1;
    if (size < 0) return unreadable(last_error().message());
    if (size > max_file_bytes) {
      return unsupported("{}: it has {} bytes, which is above the limit of {} for a file", display(path),
                         size, max_file_bytes);
    }
    auto bytes = std::make_shared<std::vector<std::byte>>(size);
    if (size > 0 && std::fread(bytes->data(), size, 1, file.get()) != 1) return unreadable("it ended early");
    return FileBytes{*bytes, bytes};
  });
}

Status write_file(const fs::path& path, std::span<const std::byte> bytes) {
  VKC_ASSIGN(PendingFile file, PendingFile::create(path));
  VKC_TRY(check_written(path, write_stream(file.path(), "wb", bytes)));
  return file.commit();
}

std::string display(const fs::path& path) {
  const std::u8string text = path.u8string();
  return printable({reinterpret_cast<const char*>(text.data()), text.size()});
}

}  // namespace vkc

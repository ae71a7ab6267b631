// A device's cache file: a magic number, a checksum, the number of choices, the choices, and the driver's own
// data. The checksum is seeded with what the file is good for, so one check finds both damage and a foreign
// file.
#include "tuning/cache_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "core/files.h"
#include "gpu/context.h"
#include "lower/tuning_variants.h"
#include "vkc/tune.h"

namespace vkc {
namespace {

using Word = std::uint64_t;
constexpr std::string_view cache_magic = "vkccache";

Word checksum(const GpuContext& context, std::span<const std::byte> body) {
  const DeviceInfo& info = context.adapter().info;
  const VkPhysicalDeviceProperties& device = context.adapter().properties;
  // Vulkan ties a driver's data to the UUID, and not every driver looks at it or changes its name with it.
  std::string owner =
      fmt::format("vkc {} cache, {} variants, {}, {}, {}, {} {} {} {}, ", VKC_VERSION,
                  tuning_variants(context.adapter().traits).size(), info.name, info.driver,
                  info.vulkan_version, device.vendorID, device.deviceID, device.driverVersion, sizeof(void*));
  owner.append(std::begin(device.pipelineCacheUUID), std::end(device.pipelineCacheUUID));
  return XXH3_64bits_withSeed(body.data(), body.size(), XXH3_64bits(owner.data(), owner.size()));
}

Word word_at(std::span<const std::byte> bytes, std::size_t index) {
  Word word = 0;
  std::memcpy(&word, &bytes[index * sizeof(Word)], sizeof(Word));
  return word;
}

}  // namespace

bool starts_like_cache(std::span<const std::byte> bytes) {
  return bytes.empty() ||
         std::memcmp(bytes.data(), cache_magic.data(), std::min(bytes.size(), cache_magic.size())) == 0;
}

Result<bool> load_cache(const Device& device, const std::filesystem::path& path) {
  return without_exceptions([&]() -> Result<bool> {
    GpuContext& context = *GpuContext::of(device);
    const Result<FileBytes> file = read_file(path);
    if (!file || file->bytes.size() < cache_magic.size() + 2 * sizeof(Word) ||
        !starts_like_cache(file->bytes))
      return false;
    const std::span<const std::byte> bytes = file->bytes.subspan(cache_magic.size());
    const Word count = word_at(bytes, 1);
    if (word_at(bytes, 0) != checksum(context, bytes.subspan(sizeof(Word))) ||
        count >= bytes.size() / (2 * sizeof(Word)))
      return false;
    LayerChoices choices;
    for (std::size_t i = 1; i <= count; ++i) choices[word_at(bytes, 2 * i)] = word_at(bytes, 2 * i + 1);
    DeviceCache& cache = context.pipelines().cache();
    // Some drivers answer data that they dislike with an error.
    const Status added = cache.add_pipeline_data(bytes.subspan((count + 1) * 2 * sizeof(Word)));
    if (added.code() == StatusCode::out_of_memory) return added;
    if (!added) return false;
    cache.add_choices(choices);
    return true;
  });
}

Status save_cache(const Device& device, const std::filesystem::path& path) {
  return without_exceptions([&]() -> Status {
    GpuContext& context = *GpuContext::of(device);
    DeviceCache& cache = context.pipelines().cache();
    const LayerChoices choices = cache.choices();
    std::vector<Word> words = {0, choices.size()};
    for (const auto& [layer, choice] : choices) words.insert(words.end(), {layer, choice});
    VKC_ASSIGN(std::vector<std::byte> bytes, cache.pipeline_data());
    const std::span<const std::byte> head = std::as_bytes(std::span(words));
    bytes.insert(bytes.begin(), head.begin(), head.end());
    const Word sum = checksum(context, std::span(bytes).subspan(sizeof(Word)));
    std::memcpy(bytes.data(), &sum, sizeof(sum));
    const std::span<const std::byte> mark = std::as_bytes(std::span(cache_magic));
    bytes.insert(bytes.begin(), mark.begin(), mark.end());
    return write_file(path, bytes);
  });
}

}  // namespace vkc

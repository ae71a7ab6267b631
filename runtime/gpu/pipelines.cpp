#include "gpu/pipelines.h"

#include <atomic>
#include <set>
#include <thread>

#include "gpu/spirv_specializer.h"

namespace vkc {
namespace {

/// What tells the pipelines of one family apart.
std::vector<std::uint32_t> constants_of(const Dispatch& dispatch) {
  std::vector<std::uint32_t> words = dispatch.specialization;
  if (dispatch.freezes_push_constants)
    words.insert(words.end(), dispatch.push_constants.begin(), dispatch.push_constants.end());
  return words;
}

/// Runs `work` on up to `count` threads, this one among them.
template <class Work>
void run_on_threads(std::size_t count, const Work& work) {
  constexpr std::size_t most_threads = 8;
  std::vector<std::thread> threads;
  threads.reserve(most_threads);
  try {
    while (threads.size() + 1 <
           std::min<std::size_t>({count, std::thread::hardware_concurrency(), most_threads}))
      threads.emplace_back(work);
  } catch (const std::exception&) {
    // Fewer threads do the same work.
  }
  work();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

VkDescriptorType descriptor_type(Storage storage, bool writes) {
  switch (storage) {
    case Storage::buffer: break;
    case Storage::uniform: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case Storage::texel_buffer:
      return writes ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case Storage::image: return writes ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  }
  return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

Result<Pipelines::Family*> Pipelines::family_of(const Dispatch& dispatch) {
  std::pair<const Kernel*, std::vector<Storage>> key = {dispatch.kernel, {}};
  for (const Binding& binding : dispatch.bindings) key.second.push_back(binding.storage);
  if (!families_.contains(key)) {
    VKC_ASSIGN(Family created, create_family(*dispatch.kernel, key.second));
    families_.emplace(key, std::move(created));
  }
  return &families_.at(key);
}

Result<Pipeline> Pipelines::get(const Dispatch& dispatch) {
  const std::vector<std::uint32_t> constants = constants_of(dispatch);
  std::unique_lock lock(mutex_);
  VKC_ASSIGN(Family* const family, family_of(dispatch));
  if (!family->pipelines.contains(constants)) {
    lock.unlock();
    VKC_ASSIGN(Owned<VkPipeline> created, create_pipeline(dispatch, *family->layout.pipeline));
    lock.lock();
    family->pipelines.try_emplace(constants, std::make_shared<Owned<VkPipeline>>(std::move(created)));
  }
  const auto& pipeline = family->pipelines.at(constants);
  return Pipeline{**pipeline, *family->layout.pipeline, *family->layout.set, pipeline};
}

void Pipelines::drop_unused() {
  const std::lock_guard lock(mutex_);
  for (auto& [key, family] : families_)
    std::erase_if(family.pipelines, [](const auto& entry) { return entry.second.use_count() == 1; });
}

std::vector<Result<Pipeline>> Pipelines::get(std::span<const Dispatch> dispatches) {
  std::vector<const Dispatch*> missing;
  {
    const std::lock_guard lock(mutex_);
    std::set<std::pair<const Family*, std::vector<std::uint32_t>>> seen;
    for (const Dispatch& dispatch : dispatches) {
      const Result<Family*> family = family_of(dispatch);
      const std::vector<std::uint32_t> constants = constants_of(dispatch);
      if (family && !(*family)->pipelines.contains(constants) && seen.emplace(*family, constants).second)
        missing.push_back(&dispatch);
    }
  }
  std::atomic<std::size_t> next = 0;
  run_on_threads(missing.size(), [&] {
    // One that fails here is tried again below, which reports it.
    for (std::size_t i = next++; i < missing.size(); i = next++)
      static_cast<void>(without_exceptions([&] { return get(*missing[i]); }));
  });
  std::vector<Result<Pipeline>> pipelines;
  pipelines.reserve(dispatches.size());
  for (const Dispatch& dispatch : dispatches) pipelines.push_back(get(dispatch));
  return pipelines;
}

Result<Pipelines::Family> Pipelines::create_family(const Kernel& kernel,
                                                   std::span<const Storage> storages) const {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const KernelBinding& binding : kernel.bindings) {
    bindings.push_back({.binding = static_cast<std::uint32_t>(bindings.size()),
                        .descriptorType = descriptor_type(storages[bindings.size()], binding.writes),
                        .descriptorCount = 1,
                        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT});
  }
  Family family;
  VKC_ASSIGN(family.layout, KernelLayout::create(vulkan_, bindings, kernel.push_bytes));
  return family;
}

Result<Owned<VkPipeline>> Pipelines::create_pipeline(const Dispatch& dispatch, VkPipelineLayout layout) {
  const Kernel& kernel = *dispatch.kernel;
  VKC_ASSIGN(const DeviceCache::Use cache, cache_.use());
  const std::span<const std::uint32_t> frozen =
      dispatch.freezes_push_constants ? dispatch.push_constants : std::span<const std::uint32_t>();
  std::vector<std::uint32_t> spirv = spirv_of(kernel);
  if (!dispatch.foreign) spirv = specialize_spirv(spirv, dispatch.specialization, frozen);
  return create_compute_pipeline(vulkan_, spirv, layout, kernel.name, cache.handle);
}

}  // namespace vkc

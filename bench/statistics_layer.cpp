// A Vulkan layer that has the driver's compiler report on every compute pipeline, through
// VK_KHR_pipeline_executable_properties. As a layer it sees exactly the device and pipelines that vkc makes.
//
// For each it writes $VKC_STATISTICS/HANDLE.txt: "NAME<tab>VALUE" lines, and then each of the compiler's
// listings under a line "@@ NAME". It serves one device at a time.
#include <vulkan/vk_layer.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

// The loader gives a layer nowhere else to keep these.
VkInstance layered_instance = VK_NULL_HANDLE;
PFN_vkGetInstanceProcAddr next_instance_function = nullptr;
PFN_vkGetDeviceProcAddr next_device_function = nullptr;

#define NEXT_OF_INSTANCE(name) reinterpret_cast<PFN_##name>(next_instance_function(layered_instance, #name))
#define NEXT_OF_DEVICE(name) reinterpret_cast<PFN_##name>(next_device_function(device, #name))

/// Takes this layer's link off the loader's chain.
template <class Info>
auto* take_link(const void* chain, VkStructureType type) {
  auto* info = static_cast<Info*>(const_cast<void*>(chain));
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO) {
    info = static_cast<Info*>(const_cast<void*>(info->pNext));
  }
  auto* link = info->u.pLayerInfo;
  info->u.pLayerInfo = link->pNext;
  return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  next_instance_function =
      take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
          ->pfnNextGetInstanceProcAddr;
  layered_instance = VK_NULL_HANDLE;
  const VkResult result = NEXT_OF_INSTANCE(vkCreateInstance)(info, allocator, instance);
  if (result == VK_SUCCESS) layered_instance = *instance;
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  next_device_function =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          ->pfnNextGetDeviceProcAddr;
  std::vector extensions(info->ppEnabledExtensionNames,
                         info->ppEnabledExtensionNames + info->enabledExtensionCount);
  extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pNext = const_cast<void*>(info->pNext),
      .pipelineExecutableInfo = VK_TRUE};
  VkDeviceCreateInfo extended = *info;
  extended.pNext = &feature;
  extended.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  extended.ppEnabledExtensionNames = extensions.data();
  return NEXT_OF_INSTANCE(vkCreateDevice)(physical, &extended, allocator, device);
}

template <class Item, class Query>
std::vector<Item> enumerate(Query query, VkDevice device, const VkPipelineExecutableInfoKHR& executable,
                            VkStructureType type) {
  uint32_t count = 0;
  query(device, &executable, &count, nullptr);
  std::vector<Item> items(count, {.sType = type});
  query(device, &executable, &count, items.data());
  return items;
}

void write_statistics(std::ostream& file, VkDevice device, const VkPipelineExecutableInfoKHR& executable) {
  for (const auto& statistic : enumerate<VkPipelineExecutableStatisticKHR>(
           NEXT_OF_DEVICE(vkGetPipelineExecutableStatisticsKHR), device, executable,
           VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR)) {
    file << statistic.name << '\t';
    switch (statistic.format) {
      case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: file << statistic.value.b32; break;
      case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR: file << statistic.value.f64; break;
      default: file << statistic.value.i64;
    }
    file << '\n';
  }
}

void write_listings(std::ostream& file, VkDevice device, const VkPipelineExecutableInfoKHR& executable) {
  const auto query = NEXT_OF_DEVICE(vkGetPipelineExecutableInternalRepresentationsKHR);
  auto listings = enumerate<VkPipelineExecutableInternalRepresentationKHR>(
      query, device, executable, VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR);
  std::vector<std::string> texts(listings.size());
  for (std::size_t i = 0; i < listings.size(); ++i) {
    texts[i].resize(listings[i].dataSize);
    listings[i].pData = texts[i].data();
  }
  auto count = static_cast<uint32_t>(listings.size());
  query(device, &executable, &count, listings.data());
  for (std::size_t i = 0; i < listings.size(); ++i) {
    file << "@@ " << listings[i].name << '\n' << texts[i].substr(0, texts[i].find('\0')) << '\n';
  }
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                          const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                          VkPipeline* pipelines) {
  std::vector capturing(infos, infos + count);
  for (VkComputePipelineCreateInfo& info : capturing) {
    info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                  VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  }
  const VkResult result =
      NEXT_OF_DEVICE(vkCreateComputePipelines)(device, cache, count, capturing.data(), allocator, pipelines);
  const char* folder = std::getenv("VKC_STATISTICS");
  for (uint32_t i = 0; result == VK_SUCCESS && folder != nullptr && i < count; ++i) {
    std::ofstream file(folder + ("/" + std::to_string(reinterpret_cast<uint64_t>(pipelines[i]))) + ".txt");
    const VkPipelineExecutableInfoKHR executable = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                    .pipeline = pipelines[i]};
    write_statistics(file, device, executable);
    write_listings(file, device, executable);
  }
  return result;
}

}  // namespace

extern "C" PFN_vkVoidFunction layer_device_function(VkDevice device, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkGetDeviceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(layer_device_function);
  if (wanted == "vkCreateComputePipelines") return reinterpret_cast<PFN_vkVoidFunction>(create_pipelines);
  return next_device_function(device, name);
}

extern "C" PFN_vkVoidFunction layer_instance_function(VkInstance instance, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkGetInstanceProcAddr") return reinterpret_cast<PFN_vkVoidFunction>(layer_instance_function);
  if (wanted == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
  if (wanted == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(create_device);
  return next_instance_function != nullptr ? next_instance_function(instance, name) : nullptr;
}

// A driver between vkc and the real one, which fails as the armed fault says and counts what is alive. One
// may live at a time.
#pragma once

#include "faults/faults.h"
#include "support/callers_vulkan.h"

namespace vkc {

class FaultyDriver {
 public:
  /// Over the system's loader, for open(). It does no more than fail and count.
  FaultyDriver();
  /// Over an app's device, for adopt(). It is also as awkward as Vulkan allows:
  /// - No fence is seen to be signalled unless it is waited for, so the validation layer objects to whatever
  ///   is destroyed before vkc knows it to be idle.
  /// - No memory is coherent, and atoms are 256 bytes.
  /// And it builds each kernel only once, so that a test can afford thousands of devices.
  explicit FaultyDriver(const CallersVulkan& app);
  FaultyDriver(const FaultyDriver&) = delete;
  FaultyDriver& operator=(const FaultyDriver&) = delete;
  ~FaultyDriver();

  static Result<Device> open(const DeviceOptions& options = {});
  /// With a timeout that only a fault reaches.
  static VulkanDevice handles();

  static int live_objects();
  static VkDeviceSize live_bytes();

  /// What the app cannot change on a real device.
  struct Quirks {
    bool ignores_flushes = false;
    bool ignores_invalidations = false;
    bool is_portability_subset = false;
    /// Takes all commands and says that they are done, so that a test can afford a million submissions. No
    /// word that the host reads is 0.
    bool does_no_work = false;

    /// Of the memory types: 0 is the device's, for buffers; 1 the device's, for images; 2 the host's.
    struct MemoryTypes {
      std::uint32_t for_buffers, for_images;
    };
    std::optional<MemoryTypes> memory_types = {};
  };
  static Quirks& quirks();
};

}  // namespace vkc

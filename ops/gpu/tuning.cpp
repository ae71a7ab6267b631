#include "gpu/tuning.h"

namespace vkc {

Tuning default_tuning(GpuFamily family) {
  switch (family) {
    case GpuFamily::lavapipe_22: return {.planes = Storage::texel_buffer, .weights = Storage::texel_buffer};
    default: return {};
  }
}

}  // namespace vkc

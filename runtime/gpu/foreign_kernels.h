// Pipelines are found by the address of their kernel, and a caller's shader is made anew for each plan.
#pragma once

#include <algorithm>
#include <mutex>

#include "plan/plan.h"

namespace vkc {

class ForeignKernels {
 public:
  /// Points each dispatch of a caller's shader at the one copy of its kernel, which lasts as long as this.
  void adopt(std::span<Dispatch> dispatches) {
    const std::lock_guard lock(mutex_);
    for (Dispatch& dispatch : dispatches) {
      if (dispatch.foreign == nullptr) continue;
      const auto same = std::find_if(kept_.begin(), kept_.end(), [&](const auto& kernel) {
        return std::ranges::equal(kernel->foreign_spirv, dispatch.foreign->foreign_spirv) &&
               kernel->bindings.size() == dispatch.foreign->bindings.size() &&
               kernel->push_bytes == dispatch.foreign->push_bytes;
      });
      dispatch.foreign = same != kept_.end() ? *same : kept_.emplace_back(dispatch.foreign);
      dispatch.kernel = dispatch.foreign.get();
    }
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Kernel>> kept_;
};

}  // namespace vkc

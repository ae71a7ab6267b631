// Telling when shared memory may be written again.
#pragma once

#include <memory>

namespace vkc {

/// Whether `owner` is the only one. If so, all that other threads did before they let go is over.
template <class T>
bool is_sole_owner(const std::shared_ptr<T>& owner) {
  if (owner.use_count() != 1) return false;
  // use_count() orders nothing. Dropping a copy does, and unlike a fence ThreadSanitizer can follow it.
  std::shared_ptr<T>(owner).reset();
  return true;
}

}  // namespace vkc

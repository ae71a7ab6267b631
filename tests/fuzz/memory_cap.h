#pragma once

namespace vkc::fuzz {

/// While one lives, `new` fails as it would on a phone with a few megabytes to spare. A valid model may be
/// large; this keeps it from being slow, and tests that running out of memory is a status too.
class MemoryCap {
 public:
  MemoryCap();
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap();
};

}  // namespace vkc::fuzz

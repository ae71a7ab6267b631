#include "fuzz/memory_cap.h"

#include <malloc.h>

#include <cstdint>
#include <cstdlib>
#include <new>
#include <optional>

namespace vkc::fuzz {
namespace {

constexpr std::size_t largest_allocation = 2 << 20;
constexpr std::int64_t spare_bytes = 12 << 20;

thread_local std::optional<std::int64_t> bytes_left;

void* allocate(std::size_t bytes) noexcept {
  if (bytes_left && (bytes > largest_allocation || static_cast<std::int64_t>(bytes) > *bytes_left))
    return nullptr;
  void* memory = std::malloc(bytes == 0 ? 1 : bytes);
  if (bytes_left) *bytes_left -= static_cast<std::int64_t>(malloc_usable_size(memory));
  return memory;
}

void release(void* memory) noexcept {
  if (bytes_left) *bytes_left += static_cast<std::int64_t>(malloc_usable_size(memory));
  std::free(memory);
}

}  // namespace

MemoryCap::MemoryCap() { bytes_left = spare_bytes; }
MemoryCap::~MemoryCap() { bytes_left.reset(); }

}  // namespace vkc::fuzz

void* operator new(std::size_t bytes) {
  if (void* memory = vkc::fuzz::allocate(bytes)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return vkc::fuzz::allocate(bytes);
}
void operator delete(void* memory) noexcept { vkc::fuzz::release(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { vkc::fuzz::release(memory); }
void operator delete(void* memory, const std::nothrow_t& /*tag*/) noexcept { vkc::fuzz::release(memory); }

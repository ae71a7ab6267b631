// A small graph for each kernel that computes an address from data, and the worst words to feed it.
#pragma once

#include <random>

#include "ir/graph.h"
#include "plan/plan.h"
#include "vkc/builder.h"
#include "vkc/device.h"

namespace vkc {

struct HostileCase {
  const char* name;
  std::vector<Value> (*build)(Builder&);
  /// Whether the CPU's results are the only right ones. Huge floats round differently, and offsets wrap.
  bool is_exact = false;

  Graph graph() const;
  /// With every tensor in a buffer.
  Plan plan(const Device& device, bool guards) const;
};

std::span<const HostileCase> hostile_cases();

inline constexpr int hostile_rounds = 24;
/// For an image, that includes its header.
void fill_with_hostile_words(std::span<uint32_t> words, DType dtype, std::mt19937& random);

}  // namespace vkc

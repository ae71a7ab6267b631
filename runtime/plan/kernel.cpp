#include "plan/kernel.h"

namespace vkc {

// The reverse of shaders/packing.py, which describes the form.
std::vector<std::uint32_t> spirv_of(const Kernel& kernel) {
  if (kernel.packed_spirv.empty()) return {kernel.foreign_spirv.begin(), kernel.foreign_spirv.end()};
  auto byte = kernel.packed_spirv.begin();
  const auto next_number = [&] {
    std::uint32_t number = 0;
    for (int shift = 0;; shift += 7) {
      number |= static_cast<std::uint32_t>(*byte & 0x7f) << shift;
      if (*byte++ < 0x80) return number;
    }
  };
  std::vector<std::uint32_t> words(5);
  for (std::uint32_t& word : words) word = next_number();
  std::vector<std::vector<std::uint32_t>> latest;
  while (byte != kernel.packed_spirv.end()) {
    const std::uint32_t kind = next_number();
    if (kind == latest.size()) {
      const std::uint32_t first = next_number();
      latest.emplace_back(first >> 16)[0] = first;
    }
    std::vector<std::uint32_t>& instruction = latest[kind];
    for (std::size_t i = 1; i < instruction.size(); ++i) {
      const std::uint32_t step = next_number();
      instruction[i] += step % 2 == 0 ? step / 2 : ~(step / 2);
    }
    words.insert(words.end(), instruction.begin(), instruction.end());
  }
  return words;
}

}  // namespace vkc

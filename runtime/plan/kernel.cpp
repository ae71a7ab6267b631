// The reverse of shaders/packing.py, which describes the form.
#include "plan/kernel.h"

namespace vkc {
namespace {

std::vector<std::uint32_t> expand_runs(std::span<const std::uint8_t> bytes) {
  auto byte = bytes.begin();
  const auto next_number = [&] {
    std::uint32_t number = 0;
    for (int shift = 0;; shift += 7) {
      number |= static_cast<std::uint32_t>(*byte & 0x7f) << shift;
      if (*byte++ < 0x80) return number;
    }
  };
  std::vector<std::uint32_t> numbers;
  while (byte != bytes.end()) {
    for (std::uint32_t count = next_number(); count > 0; --count) numbers.push_back(next_number());
    const std::uint32_t length = next_number();
    const std::uint32_t distance = next_number();
    for (std::uint32_t i = 0; i < length; ++i) numbers.push_back(numbers[numbers.size() - distance]);
  }
  return numbers;
}

}  // namespace

std::vector<std::uint32_t> spirv_of(const Kernel& kernel) {
  if (kernel.packed_spirv.empty()) return {kernel.foreign_spirv.begin(), kernel.foreign_spirv.end()};
  constexpr int header_size = 5;
  const std::vector<std::uint32_t> numbers = expand_runs(kernel.packed_spirv);
  auto number = numbers.begin() + header_size;
  std::vector<std::uint32_t> words(numbers.begin(), number);
  std::vector<std::vector<std::uint32_t>> latest;
  while (number != numbers.end()) {
    const std::uint32_t kind = *number++;
    if (kind == latest.size()) {
      const std::uint32_t first = *number++;
      latest.emplace_back(first >> 16)[0] = first;
    }
    std::vector<std::uint32_t>& instruction = latest[kind];
    for (std::size_t i = 1; i < instruction.size(); ++i) {
      const std::uint32_t step = *number++;
      instruction[i] += step % 2 == 0 ? step / 2 : ~(step / 2);
    }
    words.insert(words.end(), instruction.begin(), instruction.end());
  }
  return words;
}

}  // namespace vkc

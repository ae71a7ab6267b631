#include "random/random.h"

#include <cmath>
#include <numbers>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

std::array<uint32_t, 4> philox(uint32_t counter, uint32_t seed) {
  std::array<uint32_t, 4> words = {counter};
  for (uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * words[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * words[2];
    words = {static_cast<uint32_t>(second >> 32) ^ words[1] ^ (seed + round * 0x9E3779B9),
             static_cast<uint32_t>(second),
             static_cast<uint32_t>(first >> 32) ^ words[3] ^ (round * 0xBB67AE85),
             static_cast<uint32_t>(first)};
  }
  return words;
}

}  // namespace

Result<Types> Random::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_integer("a seed", inputs[0]));
  VKC_TRY(check_rank("a seed", inputs[0], 0));
  return Types{{f32, dims}};
}

Result<Tensors> Random::reference(TensorSpan inputs, TypeSpan outputs) const {
  const auto seed = static_cast<uint32_t>(to_ints(inputs[0])[0]);
  const int64_t count = element_count(dims).value();
  Floats numbers;
  for (uint32_t counter = 0; std::ssize(numbers) < count; ++counter) {
    for (const uint32_t word : philox(counter, seed)) numbers.push_back(std::ldexp(word >> 8, -24));
  }
  for (size_t i = 0; distribution == Distribution::normal && i < numbers.size(); i += 2) {
    const double radius = std::sqrt(-2 * std::log1p(-numbers[i]));
    const double angle = 2 * std::numbers::pi * numbers[i + 1];
    numbers[i] = radius * std::cos(angle);
    numbers[i + 1] = radius * std::sin(angle);
  }
  numbers.resize(count);
  return one_output(outputs[0], numbers);
}

}  // namespace vkc::op

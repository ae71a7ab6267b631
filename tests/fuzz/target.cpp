#include "fuzz/target.h"

#include <cmath>
#include <cstring>

#include "core/dim_algebra.h"
#include "core/limits.h"
#include "fuzz/exercise.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace vkc::fuzz {
namespace {

std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// 0 tells libFuzzer to try again, as does a mutation that gives nothing.
size_t hand_back(const std::string& bytes, uint8_t* target, size_t room) {
  if (bytes.size() > room) return 0;
  std::copy(bytes.begin(), bytes.end(), target);
  return bytes.size();
}

}  // namespace

int64_t Dice::number(int64_t old) {
  constexpr auto edges =
      std::to_array<int64_t>({16, 17, 33, 64, 129, 257, 4096, 65536, max_window_reach, 1 << 30, INT32_MAX,
                              int64_t{1} << 32, int64_t{1} << 62, INT64_MAX});
  switch (below(8)) {
    case 0: return (Dim(old) + below(5) - 2).value();
    case 1: return (Dim(old) * (one_in(2) ? 2 : -1)).value();
    case 2: return among(edges) - below(2);
    case 3: return one_in(2) ? -among(edges) - below(2) : -below(5);
    default: return below(one_in(2) ? 4 : 10);
  }
}

double Dice::real(double old) {
  constexpr auto edges =
      std::to_array<double>({0.5, 0.3, 1.5, 1e-10, 1e-45, 1e10, 3e38, 1e300, HUGE_VAL, NAN});
  if (one_in(3)) return static_cast<double>(number(0));
  return (one_in(3) ? old * 1.7 : among(edges)) * (one_in(4) ? -1 : 1);
}

void Dice::change_element(char* elements, int64_t count, size_t width, bool are_floats) {
  if (count == 0) return;
  char* element = elements + below(count) * width;
  int64_t bits = 0;
  std::memcpy(&bits, element, width);
  bits = number(bits);
  const double wide = real(1);
  const auto narrow = static_cast<float>(wide);
  if (are_floats && width >= sizeof(float))
    std::memcpy(&bits, width == sizeof(wide) ? static_cast<const void*>(&wide) : &narrow, width);
  std::memcpy(element, &bits, width);
}

std::string Dice::bytes(std::string text) {
  const size_t size = text.size();
  text.resize(size + 1 + below(16));
  text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
  return text;
}

/// Deep stacks for each allocation, and a quarantine that outgrows the caches, would take most of the time.
/// To see where memory was allocated, run a finding again with ASAN_OPTIONS=malloc_context_size=30.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): ASan chose the name
extern "C" const char* __asan_default_options() { return "malloc_context_size=2:quarantine_size_mb=16"; }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  stop_at_fault(exercise(text_of(data, size)));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  Dice dice(seed);
  const std::string_view bytes = text_of(data, size);
  return hand_back(dice.one_in(25) ? dice.bytes(std::string(bytes)) : mutated(bytes, {}, dice), data, room);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor,
                                            size_t donor_size, uint8_t* target, size_t room, unsigned seed) {
  Dice dice(seed);
  return hand_back(mutated(text_of(data, size), text_of(donor, donor_size), dice), target, room);
}

}  // namespace vkc::fuzz

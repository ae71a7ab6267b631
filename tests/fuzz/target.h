// What the three libFuzzer targets share. Each defines `exercise` and `mutated`; target.cpp hands them on.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "vkc/status.h"

namespace vkc::fuzz {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  /// From 0 to count - 1; 0 if there is none.
  int below(std::int64_t count) { return count > 0 ? static_cast<int>(random_() % count) : 0; }
  bool one_in(int count) { return below(count) == 0; }
  /// The list is not empty.
  template <class List>
  auto& among(List&& list) {
    return *std::next(list.begin(), below(static_cast<std::int64_t>(list.size())));
  }

  /// Mostly near `old` or small, and otherwise at the edge of some type or limit.
  std::int64_t number(std::int64_t old);
  double real(double old);
  /// Changes an entry, or the length.
  template <class List, class Change>
  void change_list(List& list, const Change& change) {
    if (list.empty() || one_in(6)) {
      list.resize(below(2 * std::ssize(list) + 3), list.empty() ? typename List::value_type() : among(list));
    } else if (one_in(4)) {
      const auto value = change(among(list));
      for (auto& entry : list) entry = value;
    } else {
      auto& entry = among(list);
      entry = change(entry);
    }
  }
  /// One of the elements of a tensor, which are floats or integers of `width` bytes.
  void change_element(char* elements, std::int64_t count, std::size_t width, bool are_floats);
  /// By libFuzzer's own mutations, which know no format.
  std::string bytes(std::string text);

 private:
  std::mt19937 random_;
};

Status exercise(std::string_view bytes);
/// Nearly always still of the format. `donor` is another input to take parts from, or empty.
std::string mutated(std::string_view bytes, std::string_view donor, Dice& dice);

}  // namespace vkc::fuzz

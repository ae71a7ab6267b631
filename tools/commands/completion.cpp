#include "commands/completion.h"

#include <algorithm>
#include <string_view>

#include "formats/text_file.h"

namespace vkc::cli {
namespace {

using Offers = std::vector<std::string>;

/// A value's name such as "vulkan|cpu" lists its choices. Capitals stand for a kind of value.
Offers choices_of(const Option& option) {
  if (std::ranges::any_of(option.value_name, [](char letter) { return letter >= 'A' && letter <= 'Z'; }))
    return {};
  const auto choices = split(option.value_name, "|");
  return {choices.begin(), choices.end()};
}

Offers candidates_in(const Command& command, std::string_view previous, std::string_view word) {
  const size_t equals = word.starts_with('-') ? word.find('=') : word.npos;
  Offers flags = {"--help"};
  for (const Option& option : command.options) {
    const bool takes_value = option.arity != Arity::none && option.arity != Arity::optional;
    for (const std::string_view flag : split(option.flag, ",")) {
      if (takes_value && flag == previous) return choices_of(option);
      if (equals != word.npos && flag == word.substr(0, equals)) {
        Offers joined = choices_of(option);
        for (std::string& choice : joined) choice.insert(0, word.substr(0, equals + 1));
        return joined;
      }
      if (flag.starts_with("--")) flags.emplace_back(flag);
    }
  }
  return word.starts_with('-') ? flags : Offers();
}

}  // namespace

Offers completions(std::span<const Command> commands, std::span<const std::string> words) {
  if (words.empty()) return {};
  Offers candidates;
  if (words.size() == 1 && words[0].starts_with('-')) candidates = {"--help", "--version"};
  for (const Command& command : commands) {
    if (words.size() == 1) {
      candidates.push_back(command.name);
    } else if (command.name == words[0]) {
      candidates = candidates_in(command, words[words.size() - 2], words.back());
    }
  }
  std::erase_if(candidates, [&](const std::string& text) { return !text.starts_with(words.back()); });
  return candidates;
}

}  // namespace vkc::cli

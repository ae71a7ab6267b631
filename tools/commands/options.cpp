#include "commands/options.h"

#include <cfloat>
#include <cmath>

#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "formats/text_file.h"

namespace vkc::cli {

Option& Command::add(std::string flag, std::string value_name, std::string help, Parser parse, Arity arity) {
  options.push_back(
      {std::move(flag), std::move(value_name), std::move(help), std::move(parse), arity, false, group});
  return options.back();
}

void Command::add_switch(std::string flag, std::string help, bool& target) {
  const auto parse = [&target](const std::string& text) {
    target = true;
    return text == "true" ? Status() : rejection("no value", text);
  };
  add(std::move(flag), "", std::move(help), parse, Arity::none);
}

Status rejection(std::string_view expected, std::string_view found) {
  return invalid("expected {}, found {}", expected, in_quotes(found));
}

std::optional<Shape> parse_sizes(std::string_view text) {
  Shape sizes;
  for (const std::string_view part : split(text, "xX,")) {
    sizes.push_back(parse_integer(part).value_or(-1));
    if (sizes.back() < 0 || sizes.back() > max_elements) return std::nullopt;
  }
  return sizes;
}

std::optional<std::vector<double>> parse_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ",")) {
    const size_t slash = part.find('/');
    const std::optional<double> above = parse_finite(part.substr(0, slash));
    const std::optional<double> below = slash == part.npos ? 1 : parse_finite(part.substr(slash + 1));
    if (!above || !below || !std::isfinite(*above / *below)) return std::nullopt;
    numbers.push_back(*above / *below);
  }
  return numbers;
}

Parser text_into(std::string& target) {
  return [&target](const std::string& text) {
    target = text;
    return Status();
  };
}

Parser texts_into(std::vector<std::string>& target) {
  return [&target](const std::string& text) {
    target.push_back(text);
    return Status();
  };
}

Parser choice_into(std::string& target, std::vector<std::string> choices) {
  return [&target, choices = std::move(choices)](const std::string& text) {
    target = text;
    return std::count(choices.begin(), choices.end(), text) > 0 ? Status()
                                                                : rejection(join(choices, " or "), text);
  };
}

Parser numbers_into(std::vector<double>& target) {
  return [&target](const std::string& text) {
    target = parse_numbers(text).value_or(std::vector<double>());
    return target.empty() ? rejection("a number, or numbers with commas between them", text) : Status();
  };
}

Parser number_to(std::function<void(double)> store, double least, std::optional<double> most) {
  return [store = std::move(store), least, most](const std::string& text) {
    const std::optional<double> number = parse_finite(text);
    if (!number && least <= -FLT_MAX) return rejection("a number", text);
    if (!number || *number < least || (most && *number > *most)) {
      return rejection(fmt::format("a number from {}{}", least, most ? fmt::format(" to {}", *most) : ""),
                       text);
    }
    store(*number);
    return Status();
  };
}

Parser count_to(std::function<void(int)> store, int least) {
  return [store = std::move(store), least](const std::string& text) {
    constexpr int most = 1'000'000;
    const int64_t count = parse_integer(text).value_or(-1);
    if (count < least || count > most)
      return rejection(fmt::format("a whole number from {} to {}", least, most), text);
    store(static_cast<int>(count));
    return Status();
  };
}

}  // namespace vkc::cli

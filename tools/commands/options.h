// How a subcommand declares its arguments. main.cpp alone gives them to CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "vkc/tensor.h"

namespace vkc::cli {

class Backend;

/// Stores one value from the command line, or says what it expected. A failure is wrong usage.
using Parser = std::function<Status(const std::string& text)>;

enum class Arity {
  one,
  many,      ///< Each --flag has one value, and may be repeated.
  list,      ///< A run of values.
  none,      ///< A switch.
  optional,  ///< --flag or --flag=VALUE. Alone, its text is "auto".
};

struct Option {
  std::string flag;  ///< "--runs", "-o,--output", or "MODEL" for one known by its position.
  std::string value_name;
  std::string help;
  Parser parse;
  Arity arity = Arity::one;
  bool required = false;
  std::string group;               ///< Its heading in the help.
  std::vector<std::string> needs;  ///< One of these flags must be given with it.
  std::vector<std::string> excludes;
};

struct Command {
  std::string name;
  std::string summary;
  /// Prints its results to standard output. It owns what the parsers write to.
  std::function<Status(Backend&)> run;
  std::vector<Option> options;
  std::string group = "Options";  ///< For the options added from now on.

  Option& add(std::string flag, std::string value_name, std::string help, Parser parse,
              Arity arity = Arity::one);
  void add_switch(std::string flag, std::string help, bool& target);
};

/// "expected ..., found ...".
Status rejection(std::string_view expected, std::string_view found);

/// Sizes with an x or a comma between them.
std::optional<Shape> parse_sizes(std::string_view text);
/// Finite numbers, or fractions such as 1/255, with commas between them.
std::optional<std::vector<double>> parse_numbers(std::string_view text);

Parser text_into(std::string& target);
Parser texts_into(std::vector<std::string>& target);
Parser choice_into(std::string& target, std::vector<std::string> choices);
Parser numbers_into(std::vector<double>& target);
Parser number_to(std::function<void(double)> store, double least, std::optional<double> most);
Parser count_to(std::function<void(int)> store, int least);

/// `target` may be an optional.
template <class Number>
Parser number_into(Number& target, double least, std::optional<double> most = {}) {
  return number_to([&target](double number) { target = number; }, least, most);
}
/// A whole number up to a million.
template <class Count>
Parser count_into(Count& target, int least) {
  return count_to([&target](int count) { target = count; }, least);
}

}  // namespace vkc::cli

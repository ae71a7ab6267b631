// The vkc command: parses the arguments that a subcommand declared, and turns its result into an exit status.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "commands/commands.h"
#include "commands/completion.h"
#include "core/errors.h"
#include "core/text.h"

namespace vkc::cli {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

void declare(CLI::App& command, const Option& option) {
  // An optional value makes a flag, because an option would swallow a MODEL that follows it.
  CLI::Option* declared = option.arity == Arity::none ? command.add_flag(option.flag)
                          : option.arity == Arity::optional
                              ? command.add_flag(option.flag + "{auto}")
                              : command.add_option(option.flag)->type_name(option.value_name);
  if (option.arity == Arity::many || option.arity == Arity::list) {
    declared->expected(1, -1)->allow_extra_args(option.arity == Arity::list);
  }
  declared->description(option.help)->required(option.required)->group(option.group);
  declared->each([&option](const std::string& text) {
    // CLI11 puts the flag's name before the message.
    if (const Status status = option.parse(text); !status) throw CLI::ValidationError(status.message());
  });
}

void check_company(const CLI::App& command, const Option& option) {
  const auto is_given = [&](const std::string& flag) { return command.count(flag) > 0; };
  const std::string flag = option.flag.substr(0, option.flag.find(','));
  if (!is_given(flag)) return;
  if (!option.needs.empty() && std::none_of(option.needs.begin(), option.needs.end(), is_given))
    throw CLI::ValidationError(flag, "it needs " + join(option.needs, " or "));
  for (const std::string& other : option.excludes) {
    if (is_given(other)) throw CLI::ValidationError(flag, "it does not go with " + other + "; keep one");
  }
}

/// The arguments in reverse, as CLI11 takes them. A MODEL that ends a flag's files moves before it.
std::vector<std::string> arguments_of(int argc, char** argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  const auto ends_files = [](const std::string& text) {
    return text.starts_with('-') || is_named_like_model(text);
  };
  for (auto flag = arguments.begin(); flag != arguments.end(); ++flag) {
    const std::string name = flag->substr(0, flag->find('='));
    if (name != "--input" && name != "--self-test") continue;
    const auto end = std::find_if(flag + 1, arguments.end(), ends_files);
    const bool is_its_only_file = *flag == name && end == flag + 1;
    if (end != arguments.end() && !end->starts_with('-') && !is_its_only_file)
      std::rotate(flag, end, end + 1);
  }
  return {arguments.rbegin(), arguments.rend()};
}

ExitStatus report_usage(const CLI::App& app, const CLI::ParseError& error,
                        const std::vector<Command>& commands) {
  if (error.get_exit_code() == 0) {
    app.exit(error);  // Prints the help or the version.
    return done;
  }
  if (const std::vector<CLI::App*> chosen = app.get_subcommands(); !chosen.empty()) {
    fmt::print(stderr, "vkc: {}; see vkc {} --help\n", printable(error.what()), chosen[0]->get_name());
    return wrong_usage;
  }
  std::vector<std::string> names;
  for (size_t i = 0; i + 1 < commands.size(); ++i) names.push_back(commands[i].name);
  fmt::print(stderr, "vkc: expected {} or {}; see vkc --help\n", join(names), commands.back().name);
  return wrong_usage;
}

Result<ExitStatus> parse_and_run(int argc, char** argv) {
  BackendOptions backend_options;
  const std::vector<Command> commands = {
      compile_command(),
      run_command(backend_options),
      test_command(backend_options),
      self_test_command(backend_options),
      bench_command(backend_options),
      inspect_command(backend_options),
      check_command(backend_options),
      compare_command(backend_options),
      live_command(argv),
      tune_command(backend_options),
      devices_command(),
  };
  if (argc > 1 && std::string_view(argv[1]) == "__complete") {
    fmt::print("{}", join(completions(commands, std::vector<std::string>(argv + 2, argv + argc)), "\n"));
    return done;
  }
  CLI::App app("Compiles ONNX models and runs them on Vulkan.", "vkc");
  app.set_version_flag("--version", "vkc " VKC_VERSION);
  app.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) declare(subcommand, option);
    subcommand.callback([&] {
      for (const Option& option : command.options) check_company(subcommand, option);
    });
  }
  try {
    app.parse(arguments_of(argc, argv));
  } catch (const CLI::ParseError& error) {
    return report_usage(app, error, commands);
  }

  Backend backend(backend_options);
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) VKC_TRY(command.run(backend));
  }
  VKC_TRY(backend.close());
  return done;
}

}  // namespace
}  // namespace vkc::cli

int main(int argc, char** argv) {
  using namespace vkc;
  const Result<cli::ExitStatus> status = without_exceptions([&] { return cli::parse_and_run(argc, argv); });
  const bool written = std::fflush(stdout) == 0;
  if (status && written) return *status;
  std::fprintf(stderr, "vkc: %s\n",
               status ? "cannot write to standard output" : status.status().message().c_str());
  return cli::failed;
}

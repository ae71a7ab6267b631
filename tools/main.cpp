// The vkc command: turns arguments into the options of one subcommand, and its result into an exit status.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "commands/commands.h"
#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "formats/text_file.h"

namespace vkc::cli {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

[[noreturn]] void reject(const std::string& flag, std::string_view expected, std::string_view found) {
  throw CLI::ValidationError(flag, fmt::format("expected {}, found {}", expected, in_quotes(found)));
}

Shape parse_sizes(const std::string& flag, std::string_view text, std::string_view example) {
  Shape sizes;
  for (const std::string_view part : split(text, "xX,")) {
    const int64_t size = parse_integer(part).value_or(-1);
    if (size < 0 || size > max_elements) reject(flag, example, text);
    sizes.push_back(size);
  }
  return sizes;
}

/// An option of one value, which `parse` stores or rejects.
CLI::Option* add_parsed(CLI::App& command, const std::string& flag, const std::string& value_name,
                        const std::string& help, const std::function<void(const std::string&)>& parse) {
  return command.add_option_function<std::string>(flag, parse, help)->type_name(value_name);
}

void add_numbers(CLI::App& command, const std::string& flag, std::vector<double>& numbers,
                 const std::string& help) {
  add_parsed(command, flag, "A[,B,C]", help, [flag, &numbers](const std::string& text) {
    for (const std::string_view part : split(text, ",")) {
      const std::optional<double> number = parse_finite(part);
      if (!number) reject(flag, "a number, or numbers with commas between them", text);
      numbers.push_back(*number);
    }
  });
}

void add_bound(CLI::App& command, const std::string& flag, double& bound, const std::string& help) {
  add_parsed(command, flag, "X", fmt::format("{} (default {})", help, bound),
             [flag, &bound](const std::string& text) {
               bound = parse_finite(text).value_or(-1);
               if (bound < 0) reject(flag, "a number from 0", text);
             });
}

int parse_count(const std::string& flag, const std::string& text, int least) {
  constexpr int most = 1'000'000;
  const int64_t count = parse_integer(text).value_or(-1);
  if (count < least || count > most)
    reject(flag, fmt::format("a whole number from {} to {}", least, most), text);
  return static_cast<int>(count);
}

void add_model(CLI::App& command, ModelOptions& options) {
  command.add_option("MODEL", options.path, "An ONNX file or a compiled blob")->type_name("")->required();
  const auto add_shapes = [&options](const std::vector<std::string>& arguments) {
    for (const std::string& text : arguments) {
      constexpr std::string_view example = "a name and sizes, such as image=1x3x320x320";
      const size_t equals = text.rfind('=');
      if (equals == std::string::npos) reject("--shape", example, text);
      options.shapes[text.substr(0, equals)] = parse_sizes("--shape", text.substr(equals + 1), example);
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--shape", add_shapes, "Fix an input's symbolic sizes")
      ->type_name("NAME=1x3x320x320")
      ->allow_extra_args(false);
  command.add_option("--constant", options.constants, "Freeze an input")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
  add_parsed(command, "--capacity", "N", "The most entries or loop iterations that the data may ask for",
             [&options](const std::string& text) { options.capacity = parse_count("--capacity", text, 1); });
}

void add_inputs(CLI::App& command, std::vector<std::string>& inputs) {
  command.add_option("--input", inputs, "A .npy array, an ONNX .pb tensor or an image")
      ->type_name("[NAME=]FILE");
}

void add_device(CLI::App& command, BackendOptions& options) {
  add_parsed(command, "--device", "N", "A number from `vkc devices`; default: the most capable",
             [&options](const std::string& text) { options.device = parse_count("--device", text, 0); });
  command.add_flag("--validate", options.validate,
                   "Use the Vulkan validation layer, and fail on any message");
}

void add_backend(CLI::App& command, BackendOptions& options) {
  command.add_option("--backend", options.backend, "Default: vulkan")
      ->check(CLI::IsMember({"vulkan", "cpu"}));
  command.add_option("--precision", options.precision, "auto is fp32, the default; fp16 is refused")
      ->check(CLI::IsMember({"fp32", "fp16", "auto"}));
  add_device(command, options);
}

void add_argmax(CLI::App& command, CompileOptions& options) {
  // A flag, because an option with an optional value would swallow a MODEL that follows it.
  command.add_flag("--add-argmax{auto}")
      ->description("Make the first output int32 class indices; =AXIS names the class axis")
      ->each([&options](const std::string& text) {
        options.add_argmax = true;
        options.argmax_axis = parse_integer(text);
        if (options.argmax_axis || text == "auto") return;
        // CLI11 puts the flag's name before this.
        throw CLI::ValidationError("expected the number of an axis, found " + in_quotes(text));
      });
}

CLI::App* add_compile(CLI::App& app, CompileOptions& options) {
  CLI::App& command = *app.add_subcommand("compile", "Optimise a model and save it as a blob");
  add_model(command, options.model);
  command.add_option("-o,--output", options.output, "Default: MODEL.vkc in the current folder")
      ->type_name("FILE");
  add_argmax(command, options);
  add_numbers(command, "--scale", options.scale, "The first input becomes (x * scale - mean) / std");
  add_numbers(command, "--mean", options.mean, "One value, or one per channel in the model's order");
  add_numbers(command, "--std", options.stddev, "One value, or one per channel in the model's order");
  command.add_flag("--bgr", options.bgr, "The model wants BGR; the input stays RGB");
  add_parsed(command, "--add-resize", "WxH", "Resize the first output bilinearly, before any argmax",
             [&options](const std::string& text) {
               constexpr std::string_view example = "a width and a height, such as 640x480";
               const Shape sizes = parse_sizes("--add-resize", text, example);
               if (sizes.size() != 2 || sizes[0] * sizes[1] == 0) reject("--add-resize", example, text);
               options.resize = {sizes[1], sizes[0]};
             });
  return &command;
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand("run", "Run a model on files, and write its outputs");
  add_model(command, options.model);
  add_inputs(command, options.inputs);
  command.add_option("--output-dir", options.output_dir, "Gets K_NAME.npy for output K")
      ->type_name("DIR")
      ->required();
  command.add_option("--labels", options.labels, "Class names, one a line")->type_name("FILE");
  return &command;
}

CLI::App* add_test(CLI::App& app, TestOptions& options) {
  CLI::App& command = *app.add_subcommand("test", "Check ONNX test folders against their answers");
  command.add_option("DIR", options.folders, "A test folder, or a folder of them")->type_name("")->required();
  add_bound(command, "--rtol", options.tolerance.relative, "Relative tolerance, without a tolerance.json");
  add_bound(command, "--atol", options.tolerance.absolute, "Absolute tolerance, without a tolerance.json");
  return &command;
}

CLI::App* add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App& command = *app.add_subcommand("bench", "Time a model, on random inputs where none are given");
  add_model(command, options.model);
  add_inputs(command, options.inputs);
  add_parsed(command, "--runs", "N", fmt::format("How many runs to time (default {})", options.runs),
             [&options](const std::string& text) { options.runs = parse_count("--runs", text, 1); });
  command.add_flag("--json", options.json, "Print one JSON object");
  command.add_flag("--profile", options.profile, "Also time each dispatch");
  return &command;
}

CLI::App* add_check(CLI::App& app, CheckOptions& options) {
  CLI::App& command = *app.add_subcommand("check", "List every reason why a model will not run");
  add_model(command, options.model);
  command.add_option("--profile", options.profile, "Judge by these limits, not by the device at hand")
      ->check(CLI::IsMember({"android-baseline"}));
  return &command;
}

CLI::App* add_compare(CLI::App& app, CompareOptions& options) {
  CLI::App& command =
      *app.add_subcommand("compare", "Find the first node where Vulkan and the CPU reference part");
  add_model(command, options.model);
  add_inputs(command, options.inputs);
  return &command;
}

ExitStatus report_usage(const CLI::App& app, const CLI::ParseError& error) {
  if (error.get_exit_code() == 0) {
    app.exit(error);  // Prints the help or the version.
    return done;
  }
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::string reason = chosen.empty()
                                 ? "expected compile, run, test, bench, inspect, check, compare or devices"
                                 : error.what();
  fmt::print(stderr, "vkc: {}; see vkc {}--help\n", printable(reason),
             chosen.empty() ? "" : chosen[0]->get_name() + " ");
  return wrong_usage;
}

Result<ExitStatus> parse_and_run(int argc, char** argv) {
  CLI::App app("Compiles ONNX models and runs them on Vulkan.", "vkc");
  app.set_version_flag("--version", "vkc " VKC_VERSION);
  app.require_subcommand(1);
  CompileOptions compile_options;
  RunOptions run_options;
  TestOptions test_options;
  BenchOptions bench_options;
  CheckOptions check_options;
  CompareOptions compare_options;
  ModelOptions inspect_options;
  BackendOptions backend_options;
  CLI::App* compile = add_compile(app, compile_options);
  CLI::App* run = add_run(app, run_options);
  CLI::App* test = add_test(app, test_options);
  CLI::App* bench = add_bench(app, bench_options);
  for (CLI::App* command : {run, test, bench}) add_backend(*command, backend_options);
  CLI::App* inspect = app.add_subcommand("inspect", "Show a model's operators, dispatches and memory");
  add_model(*inspect, inspect_options);
  CLI::App* check = add_check(app, check_options);
  CLI::App* compare = add_compare(app, compare_options);
  for (CLI::App* command : {inspect, check, compare}) add_device(*command, backend_options);
  app.add_subcommand("devices", "List the Vulkan devices");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return report_usage(app, error);
  }

  Backend backend(backend_options);
  VKC_TRY(compile->parsed()   ? compile_command(compile_options)
          : run->parsed()     ? run_command(run_options, backend)
          : test->parsed()    ? test_command(test_options, backend)
          : bench->parsed()   ? bench_command(bench_options, backend)
          : inspect->parsed() ? inspect_command(inspect_options, backend)
          : check->parsed()   ? check_command(check_options, backend)
          : compare->parsed() ? compare_command(compare_options, backend)
                              : devices_command());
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

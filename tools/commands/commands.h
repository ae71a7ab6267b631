// The subcommands. Each prints its results to standard output and returns why it failed.
#pragma once

#include "checking/tolerance.h"
#include "commands/backend.h"
#include "commands/loading.h"

namespace vkc::cli {

struct CompileOptions {
  ModelOptions model;
  std::string output;
  bool add_argmax = false;
  std::optional<std::int64_t> argmax_axis;
  /// Each is empty, one value, or one value for each channel.
  std::vector<double> scale, mean, stddev;
  bool bgr = false;
  Shape resize;  ///< Empty, or height and width.
};
Status compile_command(const CompileOptions& options);

struct RunOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
  std::string output_dir;
  std::string labels;
};
Status run_command(const RunOptions& options, Backend& backend);

struct TestOptions {
  std::vector<std::string> folders;
  Tolerance tolerance;  ///< For cases without a tolerance.json.
};
Status test_command(const TestOptions& options, Backend& backend);

struct BenchOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
  int runs = 20;
  bool json = false;
  bool profile = false;
};
Status bench_command(const BenchOptions& options, Backend& backend);

struct CheckOptions {
  ModelOptions model;
  std::string profile;  ///< Empty for the device at hand.
};
Status check_command(const CheckOptions& options, Backend& backend);

struct CompareOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
};
Status compare_command(const CompareOptions& options, Backend& backend);

Status inspect_command(const ModelOptions& options, Backend& backend);

Status devices_command();

}  // namespace vkc::cli

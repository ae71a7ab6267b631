// vkc compile: a model, with any pre- and post-processing built in, saved as a blob.
#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"
#include "processing/processing.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

struct CompileOptions {
  ModelOptions model;
  std::string output;
  ProcessingOptions processing;
};

Status compile_model(const CompileOptions& options) {
  const fs::path source = options.model.path;
  const fs::path target =
      options.output.empty() ? source.filename().replace_extension(".vkc") : fs::path(options.output);
  if (std::error_code ignored; fs::equivalent(source, target, ignored)) {
    return invalid("{}: the output would replace the model itself; choose another with -o", display(target));
  }
  VKC_ASSIGN(const Model loaded, load_model(options.model));
  VKC_ASSIGN(const Model model, with_processing(loaded, options.processing).with_context(display(source)));
  VKC_TRY(model.save(target));
  print_signature(model);
  fmt::print("wrote   {}\n", display(target));
  return {};
}

}  // namespace

Command compile_command() {
  const auto options = std::make_shared<CompileOptions>();
  Command command = {"compile", "Optimise a model and save it as a blob",
                     [options](Backend&) { return compile_model(*options); }};
  add_model(command, options->model);
  command.add("-o,--output", "FILE", "Default: MODEL.vkc in the current folder", text_into(options->output));
  add_processing(command, options->processing);
  return command;
}

}  // namespace vkc::cli

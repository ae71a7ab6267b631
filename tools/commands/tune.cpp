// vkc tune: the fastest kernels for a model on this device, kept in a cache file.
#include "vkc/tune.h"

#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"

namespace vkc::cli {
namespace {

struct TuneArguments {
  ModelOptions model;
  std::vector<std::string> inputs;
  double seconds = 60;
};

Status tune_model(const TuneArguments& arguments, Backend& backend) {
  const BackendOptions& options = backend.options();
  VKC_ASSIGN(const Model model, load_model(arguments.model));
  VKC_ASSIGN(const std::vector<Tensor> inputs, given_or_random_inputs(model, arguments.inputs));
  VKC_TRY(backend.open());
  // An unwritable file is better found now than after the search.
  VKC_TRY(save_cache(backend.device(), options.cache));
  const auto limit = std::chrono::milliseconds(static_cast<int64_t>(arguments.seconds * 1000));
  VKC_ASSIGN(const TuneReport report,
             tune(model, backend.device(), inputs, {backend.session_options(), limit})
                 .with_context(display(arguments.model.path)));
  // This puts the winners' pipelines in the cache too.
  VKC_ASSIGN(Session session, backend.create_session(model));
  VKC_TRY(set_inputs(session, model, inputs));
  VKC_TRY(session.prepare());
  fmt::print("device    {}, {}\n", backend.info().name, backend.info().driver);
  fmt::print("variants  {} of {} tried, {} rejected\n", report.tried, report.variants, report.rejected);
  fmt::print("layers    {} changed\n", report.layers_changed);
  fmt::print("run       {:.3f} ms before, {:.3f} ms after\n", report.before_ms, report.after_ms);
  return {};
}

}  // namespace

Command tune_command(BackendOptions& backend_options) {
  const auto arguments = std::make_shared<TuneArguments>();
  Command command = {"tune", "Find the fastest kernels for a model on this device, and keep them in --cache",
                     [arguments](Backend& backend) { return tune_model(*arguments, backend); }};
  add_model(command, arguments->model);
  add_inputs(command, arguments->inputs);
  command.add("--seconds", "S", "The time limit (default 60)", number_into(arguments->seconds, 0, 86400));
  add_precision(command, backend_options);
  add_device(command, backend_options);
  for (Option& option : command.options) option.required |= option.flag == "--cache";
  return command;
}

}  // namespace vkc::cli

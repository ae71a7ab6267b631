// vkc compile: a model, with any pre- and post-processing built in, saved as a blob.
#include "checking/output_changes.h"
#include "checking/self_test_maker.h"
#include "commands/commands.h"
#include "commands/processing_flags.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/signature_text.h"
#include "formats/warning.h"
#include "model/model_access.h"
#include "passes/narrow_weights.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

struct CompileOptions {
  ModelOptions model;
  std::string output;
  std::string weights = "fp32";
  std::vector<std::string> self_test;
  ProcessingOptions processing;
};

Result<Tensors> run_on_cpu(const Model& model, TensorSpan inputs) {
  VKC_ASSIGN(Session session, model.create_cpu_session());
  return run_on(session, model, inputs);
}

Status print_output_changes(const Model& original, const Model& changed) {
  VKC_ASSIGN(const Tensors inputs, given_or_random_inputs(original, {}));
  VKC_ASSIGN(const Tensors before, run_on_cpu(original, inputs));
  VKC_ASSIGN(const Tensors after, run_on_cpu(changed, inputs));
  for (size_t i = 0; i < before.size(); ++i) {
    fmt::print("error   on random inputs, {} {}\n", in_quotes(original.outputs()[i].name),
               change_between(before[i], after[i]));
  }
  return {};
}

/// `--weights`, with what it costs: in the weights, and in the outputs for seeded inputs if their shapes are
/// fixed.
Result<Model> with_narrow_weights(const Model& model, const std::string& type) {
  if (type == "fp32") return model;
  VKC_ASSIGN(NarrowedGraph narrowed, narrow_weights(ModelAccess::graph(model), type == "fp16" ? f16 : i8));
  const Model result = ModelAccess::create(std::move(narrowed.graph));
  fmt::print("weights {} tensors as {}; the worst relative error is {:.1e}{}\n", narrowed.tensors, type,
             narrowed.worst_error,
             narrowed.worst_origins.empty() ? "" : ", in node " + narrowed.worst_origins[0]);
  if (const Status measured = print_output_changes(model, result); !measured)
    fmt::print("error   in the outputs is not measured: {}\n", measured.message());
  return result;
}

Result<Model> with_self_test(const Model& model, const std::vector<std::string>& files) {
  if (files.empty()) return model;
  VKC_ASSIGN(const Inputs given, read_inputs(model, files));
  std::vector<std::optional<Tensor>> inputs;
  for (const std::optional<Input>& input : given)
    inputs.push_back(input ? std::optional(input->tensor) : std::nullopt);
  VKC_ASSIGN(const ModelWithSelfTest result, add_self_test(model, inputs));
  for (const SampleInput& sample : ModelAccess::self_test(result.model)->inputs) {
    fmt::print("sample  {}  kept as {}, and run as {}\n", in_quotes(sample.name),
               to_string(type_of(sample.stored)), to_string(sample.shape));
  }
  for (const std::string& warning : result.warnings) warn(warning);
  return result.model;
}

Status compile_model(const CompileOptions& options) {
  const fs::path source = options.model.path;
  const fs::path target =
      options.output.empty() ? source.filename().replace_extension(".vkc") : fs::path(options.output);
  if (std::error_code ignored; fs::equivalent(source, target, ignored)) {
    return invalid("{}: the output would replace the model itself; choose another with -o", display(target));
  }
  VKC_ASSIGN(const Model loaded, load_model(options.model));
  VKC_ASSIGN(const Model whole, with_processing(loaded, options.processing).with_context(display(source)));
  VKC_ASSIGN(const Model narrowed, with_narrow_weights(whole, options.weights).with_context(display(source)));
  VKC_ASSIGN(const Model model, with_self_test(narrowed, options.self_test).with_context("--self-test"));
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
  command.add("--weights", "fp32|fp16|int8", "Store large weights so, and report the error (default fp32)",
              choice_into(options->weights, {"fp32", "fp16", "int8"}));
  command.add("--self-test", "[NAME=]FILE",
              "Store this input and its right result, for `vkc self-test` and apps",
              texts_into(options->self_test), Arity::list);
  add_processing(command, options->processing);
  return command;
}

}  // namespace vkc::cli

// vkc compare: Vulkan against the CPU reference, node by node.
#include "checking/divergence.h"
#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"

namespace vkc::cli {
namespace {

struct CompareOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
};

Result<Tensors> run_once(Backend& backend, const Model& model, TensorSpan inputs) {
  VKC_ASSIGN(Session session, backend.create_session(model));
  return run_on(session, model, inputs);
}

/// The passes may have merged several ONNX nodes into one.
std::string name_nodes(const Origins& origins) {
  return origins.empty() ? "a node without a name" : "node " + join(origins, " with ");
}

Status compare_backends(const CompareOptions& options, Backend& backend) {
  VKC_ASSIGN(const Model model, load_model(options.model));
  VKC_ASSIGN(const Tensors inputs, given_or_random_inputs(model, options.inputs));
  VKC_TRY(backend.open());
  fmt::print("device     {}, {}\n", backend.info().name, backend.info().driver);
  const std::string path = display(options.model.path);
  const auto run = [&](const Model& part, TensorSpan values) { return run_once(backend, part, values); };
  VKC_ASSIGN(const Comparison found, compare_with_reference(model, inputs, run).with_context(path));

  for (size_t i = 0; i < found.output_errors.size(); ++i) {
    const std::string& error = found.output_errors[i];
    fmt::print("output     {}: {}\n", in_quotes(model.outputs()[i].name), error.empty() ? "agrees" : error);
  }
  if (found.amplifier) {
    fmt::print("sensitive  {} is right for its inputs, but magnifies rounding differences in them: {}\n",
               name_nodes(found.amplifier->origins), found.amplifier->error);
  }
  for (const std::string& line : found.unchecked) fmt::print("unchecked  {}\n", line);
  if (!found.fault) {
    fmt::print("no node diverges\n");
    return {};
  }
  const std::string node = name_nodes(found.fault->origins);
  fmt::print("diverges   {}{}: {}\n", node,
             found.needs_fusion ? ", when fused with what comes before it" : "", found.fault->error);
  return invalid("{}: Vulkan first diverges from the CPU reference at {}", path, node);
}

}  // namespace

Command compare_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<CompareOptions>();
  Command command = {"compare", "Find the first node where Vulkan and the CPU reference part",
                     [options](Backend& backend) { return compare_backends(*options, backend); }};
  add_model(command, options->model);
  add_inputs(command, options->inputs);
  add_device(command, backend_options);
  return command;
}

}  // namespace vkc::cli

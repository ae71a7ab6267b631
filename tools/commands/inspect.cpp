// vkc inspect: a model's graph, and the plan that it becomes on a device.
#include "commands/commands.h"
#include "core/errors.h"
#include "model/model_access.h"

namespace vkc::cli {
namespace {

void print_operators(const Graph& graph) {
  std::map<std::string_view, int> counts;
  for (const Node& node : graph.nodes()) ++counts[node.op.name()];
  fmt::print("\n{} operators after optimisation\n", graph.nodes().size());
  for (const auto& [name, count] : counts) fmt::print("{:6}  {}\n", count, name);
}

void print_dispatches(const Plan& plan) {
  for (size_t i = 0; i < plan.dispatches.size(); ++i) {
    const Dispatch& dispatch = plan.dispatches[i];
    fmt::print("{:6}  {}  [{}]\n", i, dispatch.label, dispatch.kernel->name);
    for (const std::string& origin : dispatch.origins) fmt::print("          {}\n", origin);
  }
  if (!plan.notes.empty()) fmt::print("\nfusions not made\n");
  for (const std::string& note : plan.notes) fmt::print("  {}\n", note);
}

void print_memory(const Plan& plan) {
  fmt::print("\nmemory, in bytes\n");
  const auto row = [](int64_t bytes, std::string_view what) { fmt::print("{:12}  {}\n", bytes, what); };
  row(plan.constant_bytes, "weights");
  row(plan.host_bytes, "inputs and outputs");
  row(plan.arena_bytes, "scratch in the arena");
  row(plan.image_bytes, "scratch in images");
  row(plan.peak_live_bytes, "scratch alive at the peak");
}

/// Why there can be no plan, through no fault of the model.
Status check_can_plan(const Model& model, Backend& backend) {
  VKC_TRY(check_fixed_shapes(model));
  return backend.open();
}

Status inspect_model(const ModelOptions& options, Backend& backend) {
  VKC_ASSIGN(const Model model, load_model(options));
  print_signature(model);
  print_operators(ModelAccess::graph(model));
  if (const Status can_plan = check_can_plan(model, backend); !can_plan) {
    fmt::print("\ndispatches and memory are not shown: {}\n", can_plan.message());
    return {};
  }
  VKC_ASSIGN(Session session, backend.create_session(model));
  VKC_TRY(session.prepare());
  const Plan& plan = *plan_of(session);
  fmt::print("\n{} dispatches on {}, {}\n", plan.dispatches.size(), backend.info().name,
             backend.info().driver);
  print_dispatches(plan);
  print_memory(plan);
  return {};
}

}  // namespace

Command inspect_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<ModelOptions>();
  Command command = {"inspect", "Show a model's operators, dispatches and memory",
                     [options](Backend& backend) { return inspect_model(*options, backend); }};
  add_model(command, *options);
  add_device(command, backend_options);
  return command;
}

}  // namespace vkc::cli

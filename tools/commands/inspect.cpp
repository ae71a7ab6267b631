// vkc inspect: a model's graph, and the plan that it becomes on a device.
#include "commands/commands.h"
#include "commands/paced.h"
#include "core/errors.h"
#include "core/files.h"
#include "formats/signature_text.h"
#include "frames/slot.h"
#include "frames/stream_access.h"
#include "frames/workload.h"
#include "gpu/context.h"
#include "model/model_access.h"
#include "model/vulkan_session.h"
#include "picture/page.h"
#include "picture/profile.h"

namespace vkc::cli {
namespace {

struct InspectOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
  bool schedule = false;
  std::string html, profile;
};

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
  if (plan.image_bytes > 0) row(plan.image_bytes, "scratch in a second arena, for images");
  row(plan.peak_live_bytes, "scratch alive at the peak");
}

/// Why there can be no plan, through no fault of the model.
Status check_can_plan(const Model& model, Backend& backend) {
  VKC_TRY(check_fixed_shapes(model));
  return backend.open();
}

void print_chunks(const PacedEngine& engine) {
  constexpr double display_rate = 60;
  const std::shared_ptr<const StreamPlan> current = StreamAccess::current_plan(engine.stream());
  const std::vector<ForecastChunk> chunks =
      forecast_chunks(current->costs, current->plan().jumps, engine.pace());
  for (size_t i = 0; i < chunks.size(); ++i) {
    fmt::print("chunk {}  {:.3f} ms{}\n", i + 1, chunks[i].ms,
               chunks[i].overruns ? "  over the budget: it cannot be split to fit" : "");
    for (const std::string& line : engine.describe(chunks[i].span)) fmt::print("    {}\n", line);
  }
  const auto frames = static_cast<double>(chunks.size());
  fmt::print(
      "\n{} chunks of {:.2f} ms in all. At {} frames a second: {:.1f} results a second, each {:.0f} ms "
      "late\n",
      chunks.size(), current->costs.ms({0, current->costs.end()}), display_rate, display_rate / frames,
      1000 * frames / display_rate);
  if (!current->plan().jumps.empty())
    fmt::print("That counts both branches of an If, and one turn of a Loop\n");
}

Pace pace_to_show(const Backend& backend) { return backend.options().pace.value_or(Milliseconds(4)); }

/// A paced session that has measured its costs, on whole runs.
Result<Session> timed_session(const Model& model, const InspectOptions& options, Backend& backend) {
  constexpr int measured_runs = 4;
  VKC_ASSIGN(const std::vector<Tensor> inputs, given_or_random_inputs(model, options.inputs));
  VKC_ASSIGN(Session session, backend.create_session(model, Pace::frames_per_result(1)));
  VKC_TRY(set_inputs(session, model, inputs));
  for (int run = 0; run < measured_runs; ++run) VKC_TRY(session.run());
  return session;
}

Status print_schedule(const Model& model, const InspectOptions& options, Backend& backend) {
  const Pace pace = pace_to_show(backend);
  VKC_ASSIGN(const Session session, timed_session(model, options, backend));
  PacedEngine& engine = *PacedEngine::of(session);
  engine.set_pace(pace);
  fmt::print("\nschedule{} on {}, {}\n",
             pace.kind() == Pace::Kind::budget ? fmt::format(" for {} ms a frame", pace.amount()) : "",
             backend.info().name, backend.info().driver);
  print_chunks(engine);
  return {};
}

/// The page's times are measured now, read from a profile, or else guessed.
Status draw_model(const Model& model, const InspectOptions& options, Backend& backend) {
  VKC_TRY(backend.open());
  const auto draw = [&](const Plan& plan, const CostModel& costs, const std::string& timed_on) {
    return write_page(options.html, {.title = display(std::filesystem::path(options.model.path).filename()),
                                     .model = model,
                                     .plan = plan,
                                     .planned_for = backend.info().name,
                                     .costs = costs,
                                     .timed_on = timed_on,
                                     .pace = pace_to_show(backend)});
  };
  if (options.schedule) {
    VKC_ASSIGN(const Session session, timed_session(model, options, backend));
    const auto current = StreamAccess::current_plan(PacedEngine::of(session)->stream());
    return draw(current->plan(), current->costs, "that device");
  }
  VKC_TRY(check_fixed_shapes(model));
  VKC_ASSIGN(const Plan plan, plan_for(model, backend.traits(), backend.session_options()));
  CostModel costs = guess_costs(plan, GpuContext::of(backend.device())->adapter());
  if (options.profile.empty()) return draw(plan, costs, "");
  VKC_ASSIGN(const std::string timed_on, apply_profile(options.profile, plan, costs));
  return draw(plan, costs, timed_on);
}

Status inspect_model(const InspectOptions& options, Backend& backend) {
  VKC_ASSIGN(const Model model, load_model(options.model));
  print_signature(model);
  if (!options.html.empty()) {
    VKC_TRY(draw_model(model, options, backend));
    fmt::print("wrote   {}\n", display(options.html));
    return {};
  }
  if (options.schedule || backend.options().pace) return print_schedule(model, options, backend);
  print_operators(ModelAccess::graph(model));
  if (const Status can_plan = check_can_plan(model, backend); !can_plan) {
    fmt::print("\ndispatches and memory are not shown: {}\n", can_plan.message());
    return {};
  }
  VKC_ASSIGN(const Plan plan, plan_for(model, backend.traits(), backend.session_options()));
  fmt::print("\n{} dispatches on {}, {}\n", plan.dispatches.size(), backend.info().name,
             backend.info().driver);
  print_dispatches(plan);
  print_memory(plan);
  return {};
}

}  // namespace

Command inspect_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<InspectOptions>();
  Command command = {"inspect", "Show a model's operators, dispatches and memory, or its chunks",
                     [options](Backend& backend) { return inspect_model(*options, backend); }};
  add_model(command, options->model);
  command.add_switch("--schedule", "Time the model, and show its chunks (default: --budget-ms 4)",
                     options->schedule);
  command.add("--html", "FILE", "Draw the graph, chunks and memory on one web page",
              [&html = options->html](const std::string& text) {
                html = text;
                const bool is_model = is_named_like_model(text);
                return is_model || text.empty() ? rejection("a page to write, such as model.html", text)
                                                : Status();
              });
  Option& profile = command.add("--profile", "FILE", "The page's times, from `vkc bench --profile --json`",
                                text_into(options->profile));
  profile.needs = {"--html"};
  profile.excludes = {"--schedule"};
  add_pace(command, backend_options);
  add_inputs(command, options->inputs);
  add_precision(command, backend_options);
  add_device(command, backend_options);
  return command;
}

}  // namespace vkc::cli

// vkc bench: latency from inputs in host memory to outputs in host memory.
#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/shapes.h"
#include "core/text.h"
#include "formats/json.h"
#include "session/engine.h"

namespace vkc::cli {
namespace {

struct BenchOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
  int runs = 20;
  bool json = false;
  bool profile = false;
};

constexpr int warm_up_runs = 2;

struct Spread {
  double min = 0, median = 0, p99 = 0;
};

struct Report {
  DeviceInfo device;
  int64_t runs = 0;
  double load_ms = 0, first_run_ms = 0;
  Spread latency_ms;
  std::vector<double> dispatch_ms;  ///< Medians, if asked for.
};

Spread spread_of(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  const int64_t count = std::ssize(times);
  return {times[0], (times[(count - 1) / 2] + times[count / 2]) / 2, times[div_up(count * 99, 100) - 1]};
}

Result<double> timed_run(Session& session, const Model& model, const std::vector<Tensor>& inputs) {
  const Stopwatch stopwatch;
  VKC_TRY(set_inputs(session, model, inputs));
  VKC_TRY(session.run());
  for (const TensorInfo& output : model.outputs()) VKC_TRY(session.output(output.name));
  return stopwatch.milliseconds();
}

Result<std::vector<double>> median_dispatch_times(const Session& session, int runs) {
  std::vector<std::vector<double>> samples;
  for (int run = 0; run < runs; ++run) {
    VKC_ASSIGN(const std::vector<double> times, SessionAccess::engine(session).profile());
    samples.resize(times.size());
    for (size_t i = 0; i < times.size(); ++i) samples[i].push_back(times[i]);
  }
  std::vector<double> medians(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) medians[i] = spread_of(samples[i]).median;
  return medians;
}

double gflops(const Dispatch& dispatch, double ms) {
  return ms > 0 ? static_cast<double>(dispatch.flops) / ms / 1e6 : 0;
}

void print_json(const Report& report, const Plan& plan) {
  std::vector<JsonEntry> entries = {
      {"/device", report.device.name},
      {"/driver", report.device.driver},
      {"/precision", std::string("fp32")},
      {"/runs", report.runs},
      {"/load_ms", report.load_ms},
      {"/first_run_ms", report.first_run_ms},
      {"/latency_ms/min", report.latency_ms.min},
      {"/latency_ms/median", report.latency_ms.median},
      {"/latency_ms/p99", report.latency_ms.p99},
      {"/dispatches", std::ssize(plan.dispatches)},
      {"/arena_bytes", plan.arena_bytes + plan.image_bytes},
      {"/peak_live_bytes", plan.peak_live_bytes},
  };
  for (size_t i = 0; i < report.dispatch_ms.size(); ++i) {
    const Dispatch& dispatch = plan.dispatches[i];
    const std::string item = fmt::format("/profile/{}/", i);
    entries.insert(entries.end(), {{item + "label", dispatch.label},
                                   {item + "kernel", std::string(dispatch.kernel->name)},
                                   {item + "nodes", dispatch.origins},
                                   {item + "median_ms", report.dispatch_ms[i]},
                                   {item + "gflops", gflops(dispatch, report.dispatch_ms[i])}});
  }
  fmt::print("{}\n", to_json(entries));
}

void print_text(const Report& report, const Plan& plan) {
  if (!report.dispatch_ms.empty())
    fmt::print("{:>4} {:>9} {:>8}  {:<28} {}\n", "#", "ms", "GFLOP/s", "kernel", "work");
  for (size_t i = 0; i < report.dispatch_ms.size(); ++i) {
    const Dispatch& dispatch = plan.dispatches[i];
    const double ms = report.dispatch_ms[i];
    fmt::print("{:4} {:9.3f} {:>8}  {:<28} {}\n", i, ms,
               dispatch.flops > 0 ? fmt::format("{:.2f}", gflops(dispatch, ms)) : "", dispatch.kernel->name,
               dispatch.label);
  }
  fmt::print("device   {}, {}\n", report.device.name, report.device.driver);
  fmt::print("load     {:.1f} ms, then {:.1f} ms for the first run\n", report.load_ms, report.first_run_ms);
  fmt::print("latency  min {:.2f} ms, median {:.2f} ms, p99 {:.2f} ms over {} runs in fp32\n",
             report.latency_ms.min, report.latency_ms.median, report.latency_ms.p99, report.runs);
  fmt::print("plan     {} dispatches, {} bytes of scratch for {} alive at the peak\n", plan.dispatches.size(),
             plan.arena_bytes + plan.image_bytes, plan.peak_live_bytes);
}

Status bench_model(const BenchOptions& options, Backend& backend) {
  const Stopwatch reading;
  VKC_ASSIGN(const Model model, load_model(options.model));
  Report report = {.runs = options.runs, .load_ms = reading.milliseconds()};
  VKC_ASSIGN(const std::vector<Tensor> inputs, given_or_random_inputs(model, options.inputs));

  const Stopwatch preparing;
  VKC_ASSIGN(Session session, backend.create_session(model));
  VKC_TRY(set_inputs(session, model, inputs));
  VKC_TRY(session.prepare().with_context(display(options.model.path)));
  report.load_ms += preparing.milliseconds();
  report.device = backend.info();

  std::vector<double> times(warm_up_runs + options.runs);
  for (double& time : times) {
    VKC_ASSIGN(time, timed_run(session, model, inputs));
  }
  report.first_run_ms = times[0];
  report.latency_ms = spread_of({times.begin() + warm_up_runs, times.end()});
  if (options.profile) {
    VKC_ASSIGN(report.dispatch_ms, median_dispatch_times(session, options.runs));
  }
  const Plan no_plan;
  const Plan* plan = plan_of(session);
  (options.json ? print_json : print_text)(report, plan != nullptr ? *plan : no_plan);
  return {};
}

}  // namespace

Command bench_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<BenchOptions>();
  Command command = {"bench", "Time a model, on random inputs where none are given",
                     [options](Backend& backend) { return bench_model(*options, backend); }};
  add_model(command, options->model);
  add_inputs(command, options->inputs);
  command.add("--runs", "N", fmt::format("How many runs to time (default {})", options->runs),
              count_into(options->runs, 1));
  command.add_switch("--json", "Print one JSON object", options->json);
  command.add_switch("--profile", "Also time each dispatch", options->profile);
  add_backend(command, backend_options);
  return command;
}

}  // namespace vkc::cli

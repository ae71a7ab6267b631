// vkc bench: latency from inputs in host memory to outputs in host memory.
#include "commands/commands.h"
#include "commands/paced.h"
#include "commands/timing.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/json.h"
#include "formats/trace.h"
#include "frames/workload.h"

namespace vkc::cli {
namespace {

struct BenchOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
  int runs = 20;
  bool json = false;
  bool profile = false;
  std::string trace;
};

struct Report {
  DeviceInfo device;
  std::string precision;
  int64_t runs = 0;
  double load_ms = 0, first_run_ms = 0;
  Spread latency_ms;
  std::vector<Times> profiles;  ///< The time of each dispatch in each run, if asked for.
  std::vector<TimedRun> paced_runs;
  std::vector<std::string> shortfalls;
};

Result<double> timed_run(Session& session, const Model& model, const std::vector<Tensor>& inputs) {
  const Stopwatch stopwatch;
  VKC_TRY(run_on(session, model, inputs));
  return stopwatch.milliseconds();
}

Status time_runs(Session& session, const Model& model, const std::vector<Tensor>& inputs, Report& report) {
  const PacedEngine* paced = PacedEngine::of(session);
  // The scheduler takes a few runs to learn the costs.
  const int warm_up_runs = paced != nullptr ? 4 : 2;
  Times times;
  for (int run = -warm_up_runs; run < report.runs; ++run) {
    VKC_ASSIGN(const double ms, timed_run(session, model, inputs));
    if (run == -warm_up_runs) report.first_run_ms = ms;
    if (run < 0) continue;
    times.push_back(ms);
    if (paced != nullptr) report.paced_runs.push_back(paced->latest_run());
  }
  report.latency_ms = spread_of(times);
  if (paced != nullptr) report.shortfalls = paced->shortfalls();
  return {};
}

Status profile_runs(const Session& session, Report& report) {
  for (int run = 0; run < report.runs; ++run) {
    VKC_ASSIGN(report.profiles.emplace_back(), SessionAccess::engine(session).profile());
  }
  return {};
}

struct ChunkSpreads {
  std::vector<Spread> each;  ///< Over the runs that have the median number of chunks.
  Spread any, total;
};

ChunkSpreads chunk_spreads(std::vector<TimedRun> runs) {
  std::ranges::sort(runs, {}, &TimedRun::size);
  std::vector<Times> usual;
  Times all, totals;
  for (const TimedRun& run : runs) {
    for (const TimedChunk& chunk : run) all.push_back(chunk.ms);
    if (run.size() == runs[runs.size() / 2].size())
      usual.emplace_back(all.end() - std::ssize(run), all.end());
    totals.push_back(total_ms(run));
  }
  return {column_spreads(usual), spread_of(all), spread_of(totals)};
}

/// Thousands of millions each second.
double rate(int64_t count, double ms) { return ms > 0 ? static_cast<double>(count) / ms / 1e6 : 0; }

void add_spread(std::vector<JsonEntry>& entries, const std::string& key, const Spread& spread) {
  entries.insert(entries.end(),
                 {{key + "/min", spread.min}, {key + "/median", spread.median}, {key + "/p99", spread.p99}});
}

void add_chunks(std::vector<JsonEntry>& entries, const Report& report) {
  const ChunkSpreads spreads = chunk_spreads(report.paced_runs);
  for (size_t i = 0; i < spreads.each.size(); ++i) {
    entries.insert(entries.end(), {{fmt::format("/chunks/{}/median_ms", i), spreads.each[i].median},
                                   {fmt::format("/chunks/{}/p99_ms", i), spreads.each[i].p99}});
  }
  add_spread(entries, "/chunk_ms", spreads.any);
  add_spread(entries, "/gpu_ms", spreads.total);
  entries.push_back({"/warnings", report.shortfalls});
}

void print_json(const Report& report, const Plan& plan) {
  std::vector<JsonEntry> entries = {
      {"/device", report.device.name},
      {"/driver", report.device.driver},
      {"/precision", report.precision},
      {"/runs", report.runs},
      {"/load_ms", report.load_ms},
      {"/first_run_ms", report.first_run_ms},
      {"/dispatches", std::ssize(plan.dispatches)},
      {"/arena_bytes", plan.arena_bytes + plan.image_bytes},
      {"/peak_live_bytes", plan.peak_live_bytes},
  };
  add_spread(entries, "/latency_ms", report.latency_ms);
  if (!report.paced_runs.empty()) add_chunks(entries, report);
  const std::vector<Spread> profile = column_spreads(report.profiles);
  for (size_t i = 0; i < profile.size(); ++i) {
    const Dispatch& dispatch = plan.dispatches[i];
    const std::string item = fmt::format("/profile/{}/", i);
    const double ms = profile[i].median;
    entries.insert(entries.end(), {{item + "label", dispatch.label},
                                   {item + "kernel", std::string(dispatch.kernel->name)},
                                   {item + "nodes", dispatch.origins},
                                   {item + "median_ms", ms},
                                   {item + "gflops", rate(dispatch.flops, ms)},
                                   {item + "gbytes_per_s", rate(bound_bytes(dispatch), ms)}});
  }
  fmt::print("{}\n", to_json(entries));
}

void print_profile(const std::vector<Spread>& profile, const Plan& plan) {
  fmt::print("{:>4} {:>9} {:>8} {:>8}  {:<20} {}\n", "#", "ms", "GFLOP/s", "GB/s", "kernel",
             "work, and its ONNX nodes");
  for (size_t i = 0; i < profile.size(); ++i) {
    const Dispatch& dispatch = plan.dispatches[i];
    const double ms = profile[i].median;
    fmt::print("{:4} {:9.3f} {:>8} {:8.2f}  {:<20} {}{}{}\n", i, ms,
               dispatch.flops > 0 ? fmt::format("{:.2f}", rate(dispatch.flops, ms)) : "",
               rate(bound_bytes(dispatch), ms), dispatch.kernel->name, dispatch.label,
               dispatch.origins.empty() ? "" : ": ", join(dispatch.origins));
  }
}

void print_text(const Report& report, const Plan& plan) {
  if (!report.profiles.empty()) print_profile(column_spreads(report.profiles), plan);
  fmt::print("device   {}, {}\n", report.device.name, report.device.driver);
  fmt::print("load     {:.1f} ms, then {:.1f} ms for the first run\n", report.load_ms, report.first_run_ms);
  fmt::print("latency  min {:.2f} ms, median {:.2f} ms, p99 {:.2f} ms over {} runs in {}\n",
             report.latency_ms.min, report.latency_ms.median, report.latency_ms.p99, report.runs,
             report.precision);
  fmt::print("plan     {} dispatches, {} bytes of scratch for {} alive at the peak\n", plan.dispatches.size(),
             plan.arena_bytes + plan.image_bytes, plan.peak_live_bytes);
  if (report.paced_runs.empty()) return;
  const ChunkSpreads spreads = chunk_spreads(report.paced_runs);
  fmt::print("chunks   {} for a result, median {:.2f} ms, p99 {:.2f} ms, and {:.2f} ms together\n",
             spreads.each.size(), spreads.any.median, spreads.any.p99, spreads.total.median);
}

/// The runs follow each other with no gap.
std::vector<TraceEvent> trace_of_dispatches(const std::vector<Times>& profiles, const Plan& plan) {
  std::vector<TraceEvent> events;
  double now = 0;
  for (size_t run = 0; run < profiles.size(); ++run) {
    const size_t whole = events.size();
    events.push_back({fmt::format("run {}", run + 1), now});
    for (size_t i = 0; i < profiles[run].size(); ++i) {
      events.push_back({plan.dispatches[i].label, now, profiles[run][i], plan.dispatches[i].origins});
      now += profiles[run][i];
    }
    events[whole].ms = now - events[whole].start_ms;
  }
  return events;
}

void add_chunk_events(const TimedChunk& chunk, std::string name, const PacedEngine& engine,
                      std::vector<TraceEvent>& events) {
  events.push_back({std::move(name), chunk.start_ms, chunk.ms});
  double now = chunk.start_ms + chunk.ms;
  for (const Timing& slice : chunk.slices) now -= slice.ms;
  for (const Timing& slice : chunk.slices) {
    const std::vector<std::string> work = engine.describe(slice.span);
    if (!work.empty() && slice.ms > 0)
      events.push_back({work[0] + (work.size() > 1 ? fmt::format(" and {} more", work.size() - 1) : ""), now,
                        slice.ms, work});
    now += slice.ms;
  }
}

std::vector<TraceEvent> trace_of_chunks(const std::vector<TimedRun>& runs, const PacedEngine& engine) {
  std::vector<TraceEvent> events;
  for (size_t run = 0; run < runs.size(); ++run) {
    for (size_t i = 0; i < runs[run].size(); ++i)
      add_chunk_events(runs[run][i], fmt::format("run {}, chunk {}", run + 1, i + 1), engine, events);
  }
  return events;
}

std::string precision_of(const Backend& backend, const Plan& plan) {
  if (backend.options().precision != "auto") return backend.options().precision;
  return std::ranges::any_of(plan.resources, &Resource::halves) ? "fp16" : "fp32";
}

Status bench_model(const BenchOptions& options, Backend& backend) {
  const Stopwatch reading;
  VKC_ASSIGN(const Model model, load_model(options.model));
  Report report = {.runs = options.runs, .load_ms = reading.milliseconds()};
  VKC_ASSIGN(const std::vector<Tensor> inputs, given_or_random_inputs(model, options.inputs));

  const Stopwatch preparing;
  Result<Session> session = backend.create_session(model);
  VKC_TRY(session.status().with_context(display(options.model.path)));
  VKC_TRY(set_inputs(*session, model, inputs));
  VKC_TRY(session->prepare().with_context(display(options.model.path)));
  report.load_ms += preparing.milliseconds();
  const Plan no_plan;
  const Plan& plan = plan_of(*session) != nullptr ? *plan_of(*session) : no_plan;
  report.device = backend.info();
  report.precision = precision_of(backend, plan);
  VKC_TRY(time_runs(*session, model, inputs, report));

  const PacedEngine* paced = PacedEngine::of(*session);
  if (options.profile && paced != nullptr) {
    VKC_ASSIGN(Session whole, backend.create_session(model, std::nullopt));
    VKC_TRY(timed_run(whole, model, inputs));
    VKC_TRY(profile_runs(whole, report));
  } else if (options.profile || (!options.trace.empty() && paced == nullptr)) {
    VKC_TRY(profile_runs(*session, report));
  }
  if (!options.trace.empty()) {
    VKC_TRY(write_trace(options.trace, report.device.name,
                        paced != nullptr ? trace_of_chunks(report.paced_runs, *paced)
                                         : trace_of_dispatches(report.profiles, plan)));
  }
  if (!options.profile) report.profiles.clear();
  (options.json ? print_json : print_text)(report, plan);
  if (paced != nullptr) print_shortfalls(*paced);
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
  command.add("--trace", "FILE", "Write a timeline of the GPU's work, for ui.perfetto.dev",
              text_into(options->trace));
  add_pace(command, backend_options);
  add_backend(command, backend_options);
  return command;
}

}  // namespace vkc::cli

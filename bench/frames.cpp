// How well the frame scheduler keeps a budget of an eighth of a run, and what the cutting costs.
//
//   vkc_bench_frames [--rounds N] MODEL...
//
// Each round runs the model whole, under the budget, in equal counts of layers, and a dispatch at a time, so
// that the machine's noise falls on all alike.
#include <cmath>

#include "commands/backend.h"
#include "commands/inputs.h"
#include "commands/loading.h"
#include "commands/paced.h"
#include "commands/timing.h"
#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "formats/text_file.h"

namespace vkc::cli {
namespace {

constexpr int frames = 8;
constexpr int warm_up_rounds = 7;

/// One way to run a model, and its times.
struct Way {
  Status run() {
    const Stopwatch stopwatch;
    VKC_TRY(session.run());
    wall.push_back(stopwatch.milliseconds());
    const TimedRun& run = engine().latest_run();
    totals.push_back(total_ms(run));
    worst.push_back(longest_ms(run));
    for (const TimedChunk& chunk : run) chunks.push_back(chunk.ms);
    return {};
  }

  Status warm_up() {
    for (int round = 0; round < warm_up_rounds; ++round) VKC_TRY(session.run());
    return {};
  }

  PacedEngine& engine() const { return *PacedEngine::of(session); }

  Session session;
  Times wall, totals, worst, chunks;
};

double median(const Times& times) { return spread_of(times).median; }

double median_ratio(Times times, const Times& bases) {
  for (size_t i = 0; i < times.size(); ++i) times[i] /= bases[i];
  return median(times);
}

/// Of the dispatch whose time is nearest the budget.
void print_noise(const std::vector<Times>& profiles, double budget_ms) {
  const Spread nearest = std::ranges::min(column_spreads(profiles), {}, [&](const Spread& spread) {
    return std::abs(spread.median - budget_ms);
  });
  fmt::print("  {:5.2f}  p99 / median of one fixed dispatch of {:.3f} ms: the noise\n",
             nearest.p99 / nearest.median, nearest.median);
}

/// A batch size that the model leaves open is 1.
Result<Model> load_for_one_frame(const std::string& path) {
  ModelOptions options = {.path = path};
  VKC_ASSIGN(const Model model, load_model(options));
  for (const TensorInfo& input : model.inputs()) {
    Dims dims = input.type.dims;
    if (!dims.empty() && !dims[0].is_static()) dims[0] = 1;
    if (is_static(dims)) options.shapes[input.name] = to_shape(dims);
  }
  return load_model(options);
}

Status measure(const std::string& path, int rounds, Backend& backend) {
  VKC_ASSIGN(const Model model, load_for_one_frame(path));
  VKC_ASSIGN(const std::vector<Tensor> inputs, given_or_random_inputs(model, {}));
  const auto open = [&](std::optional<Pace> pace) -> Result<Way> {
    VKC_ASSIGN(Session session, backend.create_session(model, pace));
    VKC_TRY(set_inputs(session, model, inputs));
    Way way = {std::move(session)};
    VKC_TRY(way.warm_up());
    return way;
  };
  VKC_ASSIGN(Way whole, open(Pace::frames_per_result(1)));
  const int64_t dispatches = std::ssize(plan_of(whole.session)->dispatches);
  if (dispatches == 0) return invalid("the model has no work for the GPU");
  for (int round = 0; round < warm_up_rounds; ++round) VKC_TRY(whole.run());
  const Milliseconds budget(median(whole.totals) / frames);
  whole = {std::move(whole.session)};
  const auto layers = static_cast<int>(div_up(dispatches, frames));
  VKC_ASSIGN(Way budgeted, open(budget));
  VKC_ASSIGN(Way layered, open(Pace::layers_per_frame(layers)));
  VKC_ASSIGN(const Way plain, open(std::nullopt));

  std::vector<Times> profiles;
  for (int round = 0; round < rounds; ++round) {
    for (Way* way : {&whole, &budgeted, &layered}) VKC_TRY(way->run());
    VKC_ASSIGN(profiles.emplace_back(), SessionAccess::engine(plain.session).profile());
  }
  const double budget_ms = budget.count();
  fmt::print("{}\n  a whole run takes {:.3f} ms; a budget of {:.3f} ms makes {:.1f} chunks of it\n",
             printable(path), median(whole.totals), budget_ms,
             static_cast<double>(budgeted.chunks.size()) / rounds);
  fmt::print("  {:5.2f}  p99 chunk / budget (target: at most 1.25)\n",
             spread_of(budgeted.chunks).p99 / budget_ms);
  fmt::print("  {:5.2f}  chunks together / whole, in GPU time (target: at most 1.10)\n",
             median_ratio(budgeted.totals, whole.totals));
  fmt::print("  {:5.2f}  the same on the host's clock, waiting for each chunk\n",
             median_ratio(budgeted.wall, whole.wall));
  fmt::print("  {:5.2f}  a run's worst chunk / budget, median\n", median(budgeted.worst) / budget_ms);
  fmt::print("  {:5.2f}  the same with a layer count of {} a frame\n", median(layered.worst) / budget_ms,
             layers);
  print_noise(profiles, budget_ms);
  print_shortfalls(budgeted.engine());
  return {};
}

Status measure_all(std::span<char*> arguments) {
  int64_t rounds = 200;
  if (arguments.size() >= 2 && arguments[0] == std::string_view("--rounds")) {
    rounds = parse_integer(arguments[1]).value_or(0);
    arguments = arguments.subspan(2);
  }
  if (arguments.empty() || rounds < 1 || rounds > INT32_MAX)
    return invalid("usage: vkc_bench_frames [--rounds N] MODEL...");
  Backend backend({});
  VKC_TRY(backend.open());
  fmt::print("{}, {}; {} rounds\n", backend.info().name, backend.info().driver, rounds);
  for (const char* path : arguments) VKC_TRY(measure(path, static_cast<int>(rounds), backend));
  return {};
}

}  // namespace
}  // namespace vkc::cli

int main(int argc, char** argv) {
  const vkc::Status status = vkc::without_exceptions([&] {
    return vkc::cli::measure_all({argv + 1, argv + argc});
  });
  if (!status) std::fprintf(stderr, "%s\n", status.message().c_str());
  return status ? 0 : 1;
}

// Each variant is tried on the whole model at once and timed dispatch by dispatch, so that one run tells
// about every layer.
#include "vkc/tune.h"

#include <cmath>

#include "core/elements.h"
#include "gpu/context.h"
#include "lower/tuning_variants.h"
#include "model/vulkan_session.h"
#include "session/engine.h"

namespace vkc {
namespace {

using Clock = std::chrono::steady_clock;
using LayerTimes = std::map<std::uint64_t, double>;

constexpr int timed_runs = 3;
/// Gains below this are within the noise of timing.
constexpr double least_gain = 1.05;

/// Other kernels add in another order, which may also flip a few near ties in what is chosen from the sums.
bool agrees(const Tensor& found, const Tensor& expected, bool halves) {
  if (found.shape() != expected.shape()) return false;
  const std::vector<double> a = to_doubles(found);
  const std::vector<double> b = to_doubles(expected);
  const bool is_real = is_float(expected.dtype());
  double error = 0;
  double scale = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const bool is_same = a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i]));
    error += is_same ? 0 : is_real ? std::pow(a[i] - b[i], 2) : 1;
    scale += !is_real ? 1 : std::isfinite(b[i]) ? b[i] * b[i] + 1e-8 : 0;
  }
  const double allowed = halves ? 2e-2 : expected.dtype() == f16 || !is_real ? 2e-3 : 1e-4;
  return error <= (is_real ? allowed * allowed : allowed) * scale;
}

/// Any other failure only rules a variant out.
bool ends_tuning(const Status& status) {
  return status.code() == StatusCode::device_lost || status.code() == StatusCode::timed_out;
}

class Tuner {
 public:
  Tuner(const Model& model, const Device& device, std::span<const Tensor> inputs, const TuneOptions& options)
      : model_(model),
        device_(device),
        inputs_(inputs),
        options_(options),
        variants_(tuning_variants(GpuContext::of(device)->adapter().traits)) {}

  Result<TuneReport> run(LayerChoices& winners) {
    const Clock::time_point start = Clock::now();
    TuneReport report = {.variants = static_cast<int>(variants_.size()) - 1};
    VKC_ASSIGN(Session untuned, start_session({.tuning = variants_[0]}));
    VKC_ASSIGN(LayerTimes best, layer_times(untuned));
    const LayerChoices earlier = GpuContext::of(device_)->pipelines().cache().choices();
    for (uint32_t index = 1; index < variants_.size(); ++index) {
      // Room for this variant and for the winners together, each as long as one has taken so far.
      if ((Clock::now() - start) * (index + 2) / index > options_.time_limit) break;
      ++report.tried;
      // An earlier winner must win again, once it is tried again.
      for (const auto& [layer, choice] : earlier) {
        if (choice == index && best.contains(layer)) winners.try_emplace(layer, 0);
      }
      const Result<LayerTimes> times = try_variant(variants_[index], best, untuned);
      if (ends_tuning(times.status())) return times.status();
      report.rejected += times ? 0 : 1;
      for (const auto& [layer, time] : times ? *times : LayerTimes()) {
        if (layer == 0 || !best.contains(layer) || time * least_gain > best[layer]) continue;
        best[layer] = time;
        winners[layer] = index;
      }
      GpuContext::of(device_)->pipelines().drop_unused();
    }
    VKC_TRY(confirm(untuned, winners, report));
    return report;
  }

 private:
  Result<Session> start_session(const PlanChoices& choices) const {
    VKC_ASSIGN(Session session, create_session_with(model_, device_, options_.session, choices));
    for (size_t i = 0; i < inputs_.size(); ++i)
      VKC_TRY(session.set_input(model_.inputs()[i].name, inputs_[i]));
    VKC_TRY(session.run());
    return session;
  }

  Status check_outputs(const Session& session, const Session& untuned) const {
    for (const TensorInfo& output : model_.outputs()) {
      VKC_ASSIGN(const Tensor found, session.output(output.name));
      VKC_ASSIGN(const Tensor expected, untuned.output(output.name));
      if (!agrees(found, expected, uses_halves(options_.session, variants_[0])))
        return invalid("a wrong result");
    }
    return {};
  }

  static Result<LayerTimes> layer_times(const Session& session) {
    Engine& engine = SessionAccess::engine(session);
    VKC_ASSIGN(std::vector<double> least, engine.profile());
    for (int run = 1; run < timed_runs; ++run) {
      VKC_ASSIGN(const std::vector<double> times, engine.profile());
      for (size_t i = 0; i < times.size(); ++i) least[i] = std::min(least[i], times[i]);
    }
    LayerTimes layers;
    for (size_t i = 0; i < least.size(); ++i) layers[engine.plan()->dispatches[i].layer] += least[i];
    return layers;
  }

  Result<LayerTimes> try_variant(const Tuning& variant, const LayerTimes& layers,
                                 const Session& untuned) const {
    PlanChoices choices = {.tuning = variants_[0]};
    for (const auto& [layer, time] : layers) choices.layers[layer] = variant;
    VKC_ASSIGN(const Session session, start_session(choices));
    VKC_TRY(check_outputs(session, untuned));
    return layer_times(session);
  }

  /// Keeps the winners only if together they are right, and faster on a whole run.
  Status confirm(Session& untuned, LayerChoices& winners, TuneReport& report) const {
    PlanChoices choices = {.tuning = variants_[0]};
    for (const auto& [layer, index] : winners) {
      if (index != 0) choices.layers[layer] = variants_[index];
    }
    Result<Session> tuned = start_session(choices);
    if (ends_tuning(tuned.status())) return tuned.status();
    const bool is_right = tuned && check_outputs(*tuned, untuned);
    report.before_ms = report.after_ms = HUGE_VAL;
    for (int run = 0; run < 2 * timed_runs; ++run) {
      VKC_TRY(time_run(untuned, report.before_ms));
      if (is_right) VKC_TRY(time_run(*tuned, report.after_ms));
    }
    if (report.after_ms < report.before_ms && !choices.layers.empty()) {
      report.layers_changed = static_cast<int>(choices.layers.size());
    } else {
      report.after_ms = report.before_ms;
      std::erase_if(winners, [](const auto& winner) { return winner.second != 0; });
    }
    return {};
  }

  static Status time_run(Session& session, double& least_ms) {
    const Clock::time_point start = Clock::now();
    VKC_TRY(session.run());
    least_ms = std::min(least_ms, std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    return {};
  }

  const Model& model_;
  const Device& device_;
  std::span<const Tensor> inputs_;
  const TuneOptions& options_;
  std::vector<Tuning> variants_;
};

}  // namespace

Result<TuneReport> tune(const Model& model, const Device& device, std::span<const Tensor> inputs,
                        const TuneOptions& options) {
  return without_exceptions([&]() -> Result<TuneReport> {
    if (inputs.size() > model.inputs().size())
      return invalid("expected at most the model's {} inputs, found {}", model.inputs().size(),
                     inputs.size());
    Pipelines& pipelines = GpuContext::of(device)->pipelines();
    VKC_ASSIGN(const std::vector<std::byte> earlier, pipelines.cache().pipeline_data());
    LayerChoices winners;
    Result<TuneReport> report = Tuner(model, device, inputs, options).run(winners);
    // The losers would swell the cache file.
    VKC_TRY(device.wait());
    pipelines.drop_unused();
    pipelines.cache().forget_pipeline_data();
    VKC_TRY(pipelines.cache().add_pipeline_data(earlier));
    if (report) pipelines.cache().add_choices(winners);
    return report;
  });
}

}  // namespace vkc

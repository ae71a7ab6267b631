#include "model/vulkan_session.h"

#include "core/errors.h"
#include "core/shapes.h"
#include "frames/scheduler_state.h"
#include "frames/stream_access.h"
#include "gpu/context.h"
#include "lower/lower.h"
#include "lower/tuning_variants.h"
#include "model/model_access.h"
#include "passes/specialize.h"
#include "session/engine.h"

namespace vkc {
namespace {

class ModelPlanner final : public Planner {
 public:
  /// `context` has the tuning results, and tells which pipelines can be built. It may be null.
  ModelPlanner(Model model, const SessionOptions& options, std::shared_ptr<GpuContext> context,
               std::optional<PlanChoices> choices = {})
      : model_(std::move(model)),
        options_(options),
        context_(std::move(context)),
        choices_(std::move(choices)) {}

  Result<Plan> plan(const DeviceTraits& device, std::span<const Shape> input_shapes) const override {
    VKC_ASSIGN(const Graph graph, specialize(ModelAccess::graph(model_), input_shapes));
    const PlanChoices choices = choices_ ? *choices_ : own_choices(device);
    LowerOptions options = {.device = device,
                            .tuning = choices.tuning,
                            .halves = uses_halves(options_, choices.tuning),
                            .layers = choices.layers};
    VKC_ASSIGN(Plan plan, lower(graph, options));
    if (choices_ || context_ == nullptr) return plan;
    // First only the layers that fail get simpler kernels, and then all do.
    for (const bool everywhere : {false, true}) {
      const std::vector<std::uint64_t> failed = failing_layers(plan);
      if (failed.empty()) break;
      for (const std::uint64_t layer : failed) options.layers[layer] = simplest_tuning();
      if (everywhere) options = {.device = device, .tuning = simplest_tuning(), .halves = options.halves};
      VKC_ASSIGN(plan, lower(graph, options));
      plan.notes.push_back(
          fmt::format("the driver could not build {} dispatches, so simpler kernels run", failed.size()));
    }
    return plan;
  }

 private:
  PlanChoices own_choices(const DeviceTraits& device) const {
    const std::vector<Tuning> variants = tuning_variants(device);
    PlanChoices choices = {variants[0]};
    for (const auto& [layer, index] : context_ ? context_->pipelines().cache().choices() : LayerChoices()) {
      if (index < variants.size()) choices.layers[layer] = variants[index];
    }
    return choices;
  }

  std::vector<std::uint64_t> failing_layers(const Plan& plan) const {
    std::vector<Dispatch> own;
    std::copy_if(plan.dispatches.begin(), plan.dispatches.end(), std::back_inserter(own),
                 [](const Dispatch& dispatch) { return dispatch.foreign == nullptr; });
    const std::vector<Result<Pipeline>> pipelines = context_->pipelines().get(own);
    std::vector<std::uint64_t> layers;
    for (size_t i = 0; i < own.size(); ++i) {
      if (!pipelines[i]) layers.push_back(own[i].layer);
    }
    return layers;
  }

  Model model_;
  SessionOptions options_;
  std::shared_ptr<GpuContext> context_;
  std::optional<PlanChoices> choices_;
};

}  // namespace

Result<Session> create_session_with(const Model& model, const Device& device, const SessionOptions& options,
                                    std::optional<PlanChoices> choices) {
  return without_exceptions([&]() -> Result<Session> {
    const Signature signature = {model.inputs(), model.outputs()};
    return SessionAccess::create(
        signature,
        make_vulkan_engine(device, signature,
                           std::make_shared<ModelPlanner>(model, options, GpuContext::of(device), choices)));
  });
}

Result<Session> Model::create_session(const Device& device, const SessionOptions& options) const {
  return create_session_with(*this, device, options, {});
}

Result<Stream> Model::create_stream(const Device& device) const { return create_stream(device, {}); }

Result<Stream> Model::create_stream(const Device& device, const StreamOptions& options,
                                    const SessionOptions& session) const {
  VKC_ASSIGN(const Scheduler scheduler, Scheduler::create(device));
  return create_stream(scheduler, options, session);
}

Result<Stream> Model::create_stream(const Scheduler& scheduler, const StreamOptions& options,
                                    const SessionOptions& session) const {
  return without_exceptions([&] {
    return StreamAccess::create(scheduler, {inputs(), outputs()},
                                std::make_shared<ModelPlanner>(
                                    *this, session, GpuContext::of(StreamAccess::state(scheduler).device())),
                                options);
  });
}

Result<Plan> plan_for(const Model& model, const DeviceTraits& device, const SessionOptions& options) {
  std::vector<Shape> shapes;
  for (const TensorInfo& input : model.inputs()) shapes.push_back(to_shape(input.type.dims));
  return ModelPlanner(model, options, {}).plan(device, shapes);
}

}  // namespace vkc

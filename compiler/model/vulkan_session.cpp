#include "model/vulkan_session.h"

#include "core/errors.h"
#include "core/shapes.h"
#include "frames/stream_access.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "passes/specialize.h"
#include "session/engine.h"

namespace vkc {
namespace {

class ModelPlanner final : public Planner {
 public:
  ModelPlanner(Model model, const SessionOptions& options, std::optional<Tuning> tuning)
      : model_(std::move(model)), options_(options), tuning_(tuning) {}

  Result<Plan> plan(const DeviceTraits& device, std::span<const Shape> input_shapes) const override {
    VKC_ASSIGN(const Graph graph, specialize(ModelAccess::graph(model_), input_shapes));
    const Tuning tuning = tuning_.value_or(default_tuning(device.family));
    const bool halves = options_.precision == Precision::fp16 ||
                        (options_.precision == Precision::automatic && tuning.prefers_halves);
    return lower(graph, {.device = device, .tuning = tuning, .halves = halves});
  }

 private:
  Model model_;
  SessionOptions options_;
  std::optional<Tuning> tuning_;
};

}  // namespace

Result<Session> create_session_with(const Model& model, const Device& device, const SessionOptions& options,
                                    std::optional<Tuning> tuning) {
  return without_exceptions([&]() -> Result<Session> {
    const Signature signature = {model.inputs(), model.outputs()};
    return SessionAccess::create(
        signature,
        make_vulkan_engine(device, signature, std::make_shared<ModelPlanner>(model, options, tuning)));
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
                                std::make_shared<ModelPlanner>(*this, session, std::nullopt), options);
  });
}

Result<Plan> plan_for(const Model& model, const DeviceTraits& device, const SessionOptions& options) {
  std::vector<Shape> shapes;
  for (const TensorInfo& input : model.inputs()) shapes.push_back(to_shape(input.type.dims));
  return ModelPlanner(model, options, {}).plan(device, shapes);
}

}  // namespace vkc

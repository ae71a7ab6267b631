#include "core/errors.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "passes/specialize.h"

namespace vkc {
namespace {

class ModelPlanner final : public Planner {
 public:
  explicit ModelPlanner(Model model) : model_(std::move(model)) {}

  Result<Plan> plan(const DeviceTraits& device, std::span<const Shape> input_shapes) const override {
    VKC_ASSIGN(const Graph graph, specialize(ModelAccess::graph(model_), input_shapes));
    return lower(graph, {.device = device, .tuning = default_tuning(device.family)});
  }

 private:
  Model model_;
};

}  // namespace

Result<Session> Model::create_session(const Device& device) const {
  return without_exceptions([&]() -> Result<Session> {
    const Signature signature = {inputs(), outputs()};
    return SessionAccess::create(
        signature, make_vulkan_engine(device, signature, std::make_shared<ModelPlanner>(*this)));
  });
}

}  // namespace vkc

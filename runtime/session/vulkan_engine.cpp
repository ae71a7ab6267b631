#include <list>

#include "core/elements.h"
#include "core/text.h"
#include "gpu/executable.h"
#include "session/engine.h"
#include "session/outputs.h"

namespace vkc {
namespace {

class VulkanEngine final : public Engine {
 public:
  VulkanEngine(std::shared_ptr<GpuContext> context, Signature signature,
               std::shared_ptr<const Planner> planner)
      : context_(std::move(context)), signature_(std::move(signature)), planner_(std::move(planner)) {}

  Status prepare(std::span<const Shape> input_shapes) override {
    const auto seen = std::find_if(recent_.begin(), recent_.end(), [&](const auto& executable) {
      const std::vector<HostTensor>& inputs = executable->plan().inputs;
      return std::equal(inputs.begin(), inputs.end(), input_shapes.begin(),
                        [](const HostTensor& input, const Shape& shape) { return input.shape == shape; });
    });
    if (seen != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, seen);
      return {};
    }
    VKC_ASSIGN(Plan plan, planner_->plan(context_->adapter().traits, input_shapes));
    if (recent_.size() == kept_plans) recent_.pop_back();
    VKC_ASSIGN(std::unique_ptr<Executable> executable, Executable::create(context_, std::move(plan)));
    recent_.push_front(std::move(executable));
    return {};
  }

  Status run(std::span<const Tensor> inputs, std::vector<Tensor>& outputs) override {
    const Executable& executable = *recent_.front();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Status written = to_gpu_words(inputs[i], executable.words(executable.plan().inputs[i]));
      if (!written) return written.with_context("input " + in_quotes(signature_.inputs[i].name));
    }
    VKC_TRY(executable.run());
    return read_outputs(executable, outputs);
  }

  const Plan* plan() const override { return recent_.empty() ? nullptr : &recent_.front()->plan(); }

  Result<std::vector<double>> profile() override {
    if (recent_.empty()) return invalid("there is no run to profile yet");
    return recent_.front()->profile();
  }

 private:
  /// Each holds an arena and weights of its own.
  static constexpr size_t kept_plans = 4;

  std::shared_ptr<GpuContext> context_;
  Signature signature_;
  std::shared_ptr<const Planner> planner_;
  std::list<std::unique_ptr<Executable>> recent_;  ///< The current one first.
};

}  // namespace

std::unique_ptr<Engine> make_vulkan_engine(const Device& device, Signature signature,
                                           std::shared_ptr<const Planner> planner) {
  return std::make_unique<VulkanEngine>(GpuContext::of(device), std::move(signature), std::move(planner));
}

}  // namespace vkc

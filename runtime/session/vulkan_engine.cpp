#include "session/vulkan_engine.h"

#include "session/outputs.h"

namespace vkc {

VulkanEngine::VulkanEngine(Device device, Signature signature, std::shared_ptr<const Planner> planner)
    : device_(std::move(device)), planner_(std::move(planner)) {
  settings_.inputs.resize(signature.inputs.size());
  settings_.outputs.resize(signature.outputs.size());
  settings_.signature = std::move(signature);
}

Status VulkanEngine::prepare(std::span<const Shape> input_shapes) {
  const auto seen = std::find_if(recent_.begin(), recent_.end(), [&](const Runner& runner) {
    const std::vector<HostTensor>& inputs = runner.executable().plan().inputs;
    return std::equal(inputs.begin(), inputs.end(), input_shapes.begin(),
                      [](const HostTensor& input, const Shape& shape) { return input.shape == shape; });
  });
  if (seen != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, seen);
    return {};
  }
  const std::shared_ptr<GpuContext>& context = GpuContext::of(device_);
  VKC_ASSIGN(Plan plan, planner_->plan(context->adapter().traits, input_shapes));
  forget_an_old_plan();
  VKC_ASSIGN(std::unique_ptr<Executable> executable, Executable::create(context, std::move(plan)));
  recent_.emplace_front(std::move(executable), settings_);
  return {};
}

void VulkanEngine::forget_an_old_plan() {
  // Each holds an arena and weights of its own.
  constexpr size_t kept_plans = 4;
  if (recent_.size() < kept_plans) return;
  const auto oldest = std::find_if(recent_.rbegin(), recent_.rend(), [&](const Runner& runner) {
    return &runner != submitted_ && !runner.is_lent();
  });
  if (oldest != recent_.rend()) recent_.erase(std::prev(oldest.base()));
}

Status VulkanEngine::run(std::span<const Tensor> inputs, std::vector<Tensor>& outputs) {
  Runner& runner = recent_.front();
  submitted_ = nullptr;
  VKC_TRY(runner.submit(inputs, true, nullptr));
  // If this wait fails, Session::wait() can take it up again.
  submitted_ = &runner;
  VKC_TRY(runner.wait());
  submitted_ = nullptr;
  VKC_TRY(runner.fault());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (settings_.outputs[i]) continue;
    VKC_TRY(read_output(runner.executable(), i, outputs[i]));
    runner.executable().context().count_readback();
  }
  return {};
}

Status VulkanEngine::submit(std::span<const Tensor> inputs, const VulkanSync* sync) {
  VKC_TRY(recent_.front().submit(inputs, false, sync));
  submitted_ = &recent_.front();
  return {};
}

Status VulkanEngine::record(std::span<const Tensor> inputs, VkCommandBuffer commands) {
  return recent_.front().record(inputs, commands);
}

Status VulkanEngine::wait() {
  if (submitted_ == nullptr) return {};
  VKC_TRY(submitted_->wait());
  return submitted_->fault();
}

const Plan* VulkanEngine::plan() const {
  return recent_.empty() ? nullptr : &recent_.front().executable().plan();
}

Result<std::vector<double>> VulkanEngine::profile() {
  if (recent_.empty()) return invalid("there is no run to profile yet");
  return recent_.front().profile();
}

std::unique_ptr<Engine> make_vulkan_engine(const Device& device, Signature signature,
                                           std::shared_ptr<const Planner> planner) {
  return std::make_unique<VulkanEngine>(device, std::move(signature), std::move(planner));
}

}  // namespace vkc

#pragma once

#include "session/engine.h"
#include "session/runner.h"

namespace vkc {

class VulkanEngine final : public Engine {
 public:
  VulkanEngine(Device device, Signature signature, std::shared_ptr<const Planner> planner);

  Status prepare(std::span<const Shape> input_shapes) override;
  Status run(std::span<const Tensor> inputs, std::vector<Tensor>& outputs) override;
  VulkanEngine* on_vulkan() override { return this; }
  const Plan* plan() const override;
  Result<std::vector<double>> profile() override;

  const Device& device() const { return device_; }
  Settings& settings() { return settings_; }

  /// These two need prepare().
  Status submit(std::span<const Tensor> inputs, const VulkanSync* sync);
  Status record(std::span<const Tensor> inputs, VkCommandBuffer commands);
  Status wait();

 private:
  void forget_an_old_plan();

  Device device_;
  Settings settings_;
  std::shared_ptr<const Planner> planner_;
  std::list<Runner> recent_;  ///< The current one first.
  Runner* submitted_ = nullptr;
};

}  // namespace vkc

// The seams between a Session and what runs it.
#pragma once

#include <memory>
#include <span>

#include "plan/device_traits.h"
#include "plan/plan.h"
#include "session/signature.h"
#include "vkc/device.h"
#include "vkc/session.h"

namespace vkc {

/// A back end. The session has checked types and shapes against the signature.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Gets ready for inputs of these shapes. Called before the first run and when they change.
  virtual Status prepare(std::span<const Shape> input_shapes) = 0;
  /// `outputs` holds the previous run's tensors, whose memory may be used again.
  virtual Status run(std::span<const Tensor> inputs, std::vector<Tensor>& outputs) = 0;

  virtual class VulkanEngine* on_vulkan() { return nullptr; }
  /// The prepared plan, if this back end has plans.
  virtual const Plan* plan() const { return nullptr; }
  /// Repeats the latest run and gives each dispatch's time in milliseconds.
  virtual Result<std::vector<double>> profile() {
    return Status(StatusCode::unsupported, "only the Vulkan back end has dispatches to profile");
  }
};

/// How the runtime gets plans without knowing the compiler.
class Planner {
 public:
  virtual ~Planner() = default;
  virtual Result<Plan> plan(const DeviceTraits& device, std::span<const Shape> input_shapes) const = 0;
};

std::unique_ptr<Engine> make_vulkan_engine(const Device& device, Signature signature,
                                           std::shared_ptr<const Planner> planner);

struct SessionAccess {
  static Session create(Signature signature, std::unique_ptr<Engine> engine);
  static Engine& engine(const Session& session);
  static Session::State& state(Session& session);
  /// Lets go of the device tensors that are set, so that a cached session does not keep their memory.
  static void release_tensors(Session& session);
};

}  // namespace vkc

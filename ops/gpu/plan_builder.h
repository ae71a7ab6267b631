// Collects the resources and dispatches of a Plan. It needs no device. The first failure sticks, so the
// code that chooses kernels reads straight through.
#pragma once

#include <cstring>

#include "core/errors.h"
#include "gpu/views.h"
#include "plan/device_traits.h"

namespace vkc {

using GpuWords = std::vector<uint32_t>;

struct Tuning;

class PlanBuilder {
 public:
  /// With `guards`, each buffer that a kernel writes has room at both ends that none may touch.
  PlanBuilder(const DeviceTraits& device, const Tuning& tuning, bool guards)
      : device_(device), tuning_(&tuning), guards_(guards) {}

  const DeviceTraits& device() const { return device_; }
  const Tuning& tuning() const { return *tuning_; }
  int group_size() const;
  Plan& plan() { return plan_; }

  const Status& status() const { return status_; }
  void fail(const Status& failure);
  /// Starts a layer of the graph, which may have tuning of its own. That must outlast the layer.
  void start_layer(std::uint64_t layer, const Tuning& tuning, bool halves);
  /// Whether this layer may round its weights and sums to halves.
  bool halves() const { return halves_; }
  /// Fails if the device would cut short an invocation whose loops go round this often.
  void need_loop_iterations(int64_t count);

  View allocate(const Shape& shape);
  /// For bindings that kernels index from 0.
  View allocate_unguarded(const Shape& shape);
  Packed allocate(const Extent& extent, bool halves = false);
  View upload(const Shape& shape, GpuWords words);
  View upload(const Tensor& tensor);
  Packed upload_packed(const Tensor& tensor);
  /// Two halves to a word.
  ResourceId upload_halves(GpuWords words);
  GpuWords words_of(const Tensor& tensor);
  /// Something to bind where a kernel declares a packed tensor that it will not read.
  Packed placeholder();

  /// The most words that window() can take.
  int64_t max_window_words() const { return (max_binding_bytes() - resource_alignment) / 4; }
  /// Words [first, first + count) of a contiguous view, bound without the rest of its resource. It can be
  /// given to kernels, but cannot be a tensor's view.
  View window(const View& view, int64_t first, int64_t count);

  /// Names the dispatches that follow.
  void describe(std::string label, std::vector<std::string> origins);

  /// `launch` is the struct in a header of shaders/. A `group_size` of 0 is the tuned one.
  template <class Launch>
  void dispatch_groups(Launch launch, int64_t groups, int64_t flops = 0, int group_size = 0) {
    launch.constants.group_size = group_size > 0 ? group_size : this->group_size();
    if constexpr (requires { launch.constants.uniform_vectors; }) {
      launch.constants.uniform_vectors = narrow(uniform_bytes() / 16);
    }
    Dispatch dispatch = {.specialization = launch.constants.words(),
                         .push_constants = GpuWords(sizeof(launch.push) / sizeof(uint32_t)),
                         .flops = flops};
    std::memcpy(dispatch.push_constants.data(), &launch.push, sizeof(launch.push));
    add(std::move(dispatch), launch.bindings.ids(), Launch::variants(), groups);
  }

  template <class Launch>
  void dispatch(const Launch& launch, int64_t invocations, int64_t flops = 0) {
    dispatch_groups(launch, div_up(invocations, group_size()), flops);
  }

  /// Runs dispatches [first, end) of the plan once more.
  void repeat(size_t first, size_t end);

  /// Completes a dispatch of the caller's own shader, with a storage buffer for each of `resources`.
  void dispatch_foreign(Dispatch dispatch, const std::vector<ResourceId>& resources);

 private:
  int64_t max_binding_bytes() const { return std::min<int64_t>(device_.max_buffer_bytes, INT32_MAX); }
  int64_t uniform_bytes() const { return std::min<int64_t>(device_.max_uniform_bytes, 64 << 10); }
  View allocate_with_guard(const Shape& shape, int64_t guard_words);
  Packed allocate_planes(const Extent& extent, int64_t guard_planes, bool halves);
  ResourceId add(Resource resource);
  Binding binding_of(ResourceId id) const;
  void make_constant(ResourceId id, GpuWords words);
  bool may_use(Kernel::Extra extra, const std::vector<Binding>& bindings) const;
  Storage choose_storage(const KernelBinding& slot, const Binding& binding) const;
  bool has_room_for_dispatch();
  void add(Dispatch dispatch, const std::vector<ResourceId>& resources, std::span<const Kernel> variants,
           int64_t groups);

  DeviceTraits device_;
  const Tuning* tuning_;
  bool guards_;
  Plan plan_;
  Status status_;
  std::uint64_t layer_ = 0;
  bool halves_ = false;
  std::vector<Binding> windows_;  ///< Window i has the id ~i.
  std::optional<Packed> placeholder_;
  std::string label_;
  std::vector<std::string> origins_;
};

}  // namespace vkc

// What the C API's handles hold.
#pragma once

#include <atomic>
#include <memory>
#include <variant>

#include "arguments.h"
#include "vkc/c/stream.h"
#include "vkc/device_tensor.h"
#include "vkc/model.h"
#include "vkc/stream.h"

namespace vkc::c {

/// The only base of every handle, so that their addresses are the same.
struct Handle {
  virtual ~Handle() = default;
  std::atomic<int> references = 1;
};

struct Release {
  void operator()(void* handle) const { vkc_release(handle); }
};
template <class T>
using Reference = std::unique_ptr<T, Release>;

template <class T>
struct Holding : Handle {
  explicit Holding(T value) : held(std::move(value)) {}
  T held;
};

}  // namespace vkc::c

struct vkc_device : vkc::c::Holding<vkc::Device> {
  using Holding::Holding;
};
struct vkc_tensor : vkc::c::Holding<std::variant<vkc::Tensor, vkc::DeviceTensor>> {
  using Holding::Holding;
};
struct vkc_readback : vkc::c::Holding<vkc::Readback> {
  using Holding::Holding;
};
struct vkc_session : vkc::c::Holding<vkc::Session> {
  using Holding::Holding;
};
struct vkc_scheduler : vkc::c::Holding<vkc::Scheduler> {
  using Holding::Holding;
};
struct vkc_stream : vkc::c::Holding<vkc::Stream> {
  using Holding::Holding;
};
struct vkc_result : vkc::c::Holding<vkc::StreamResult> {
  using Holding::Holding;
};

struct vkc_model : vkc::c::Holding<vkc::Model> {
  /// What a vkc_port points to.
  struct Port {
    const vkc::TensorInfo* info;
    vkc::Shape shape;
    vkc::c::Reference<vkc_tensor> default_value;
  };

  explicit vkc_model(vkc::Model model);

  std::vector<Port> inputs, outputs;
};

namespace vkc::c {

template <class Kind>
auto& use(Kind* handle, const char* name) {
  return need(handle, name).held;
}

inline const Tensor& on_host(vkc_tensor* tensor, const char* name) {
  if (const auto* host = std::get_if<Tensor>(&use(tensor, name))) return *host;
  refuse(name, "a tensor on the host", "one on a device; read it back first");
}

inline const DeviceTensor& on_device(vkc_tensor* tensor, const char* name) {
  if (const auto* device = std::get_if<DeviceTensor>(&use(tensor, name))) return *device;
  refuse(name, "a tensor on a device", "one on the host; upload it first");
}

/// The body of a C function that gives a handle, which is made from the Result of `make`.
template <class Kind, class Make>
vkc_status give(const char* call, Kind** out, Make make) {
  return guard(call, [&] {
    need(out, "the last argument") = nullptr;
    *out = new Kind(must(make()));
  });
}

}  // namespace vkc::c

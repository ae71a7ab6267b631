#include "vkc/session.h"

#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "gpu/sync_check.h"
#include "image/image_port.h"
#include "session/vulkan_engine.h"
#include "vkc/vulkan.h"

namespace vkc {

struct Session::State {
  Signature signature;
  std::unique_ptr<Engine> engine;
  std::vector<Tensor> inputs, outputs;  ///< Those on the host.
  std::vector<Shape> shapes;            ///< Of each input as it was last set, or as the model fixes it.
  /// By input: where host images go. Those of other sizes stay if the caller's commands may refer to them.
  std::vector<std::vector<DeviceTensor>> images;
  std::vector<bool> input_is_set, output_is_read;
  bool prepared = false;
  bool was_recorded = false;

  Status not_set(size_t input) const {
    const TensorInfo& info = signature.inputs[input];
    return invalid("input {} has no value; give it a {} tensor", in_quotes(info.name), to_string(info.type));
  }

  Result<VulkanEngine*> vulkan() const {
    if (VulkanEngine* found = engine->on_vulkan()) return found;
    return unsupported("a CPU session has only host tensors and run(); use Model::create_session");
  }

  /// Allocates nothing for a shape of a rank that the input has had.
  Status accept_input(size_t index, DType dtype, const Shape& shape) {
    const TensorInfo& info = signature.inputs[index];
    VKC_TRY(check_shape(info, shape));
    VKC_TRY(check_dtype("input", info, dtype, "convert the data"));
    if (shape != shapes[index]) prepared = false;
    shapes[index] = shape;
    input_is_set[index] = true;
    return {};
  }

  Status set_on_device(VulkanEngine& gpu, size_t index, const DeviceTensor& tensor) {
    VKC_TRY(accept_input(index, tensor.dtype(), tensor.shape()));
    gpu.settings().inputs[index].on_device = tensor;
    return {};
  }

  /// At once, since the view does not own its pixels. If that fails, the input has no value.
  Status upload_image(VulkanEngine& gpu, size_t index, const ImageView& image) {
    input_is_set[index] = false;
    std::vector<DeviceTensor>& kept = images[index];
    const std::string& name = signature.inputs[index].name;
    for (const DeviceTensor& tensor : kept) {
      if (tensor.shape()[0] != image.layout.height || tensor.shape()[1] != image.layout.width) continue;
      VKC_TRY(naming("input", name, tensor.write(image)));
      return set_on_device(gpu, index, tensor);
    }
    Result<DeviceTensor> uploaded = DeviceTensor::upload(gpu.device(), image);
    VKC_TRY(naming("input", name, uploaded.status()));
    if (!was_recorded) kept.clear();
    return set_on_device(gpu, index, kept.emplace_back(*std::move(uploaded)));
  }

  Status set_on_host(size_t index, Tensor tensor, bool is_default) {
    VKC_TRY(accept_input(index, tensor.dtype(), tensor.shape()));
    VulkanEngine* gpu = engine->on_vulkan();
    if (gpu != nullptr && signature.inputs[index].is_image)
      return upload_image(*gpu, index, view_as_image(tensor));
    inputs[index] = std::move(tensor);
    if (gpu != nullptr) {
      Settings::Input& input = gpu->settings().inputs[index];
      input = {.version = input.version + 1, .is_default = is_default};
    }
    return {};
  }

  Status prepare() {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const TensorInfo& info = signature.inputs[i];
      if (input_is_set[i]) continue;
      if (info.default_value) {
        VKC_TRY(set_on_host(i, *info.default_value, true));
      } else if (!is_static(info.type.dims)) {
        return not_set(i);
      }
    }
    if (prepared) return {};
    VKC_TRY(engine->prepare(shapes));
    prepared = true;
    return {};
  }

  Status begin_run() {
    output_is_read.assign(outputs.size(), false);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!input_is_set[i] && !signature.inputs[i].default_value) return not_set(i);
    }
    return prepare();
  }

  Result<VulkanEngine*> begin_run_on_vulkan() {
    VKC_ASSIGN(VulkanEngine* const gpu, vulkan());
    VKC_TRY(begin_run());
    return gpu;
  }
};

Session SessionAccess::create(Signature signature, std::unique_ptr<Engine> engine) {
  auto state = std::make_unique<Session::State>();
  for (const TensorInfo& input : signature.inputs)
    state->shapes.push_back(is_static(input.type.dims) ? to_shape(input.type.dims) : Shape());
  state->inputs.resize(signature.inputs.size());
  state->images.resize(signature.inputs.size());
  state->input_is_set.resize(signature.inputs.size());
  state->outputs.resize(signature.outputs.size());
  state->output_is_read.resize(signature.outputs.size());
  state->signature = std::move(signature);
  state->engine = std::move(engine);
  return Session(std::move(state));
}

Engine& SessionAccess::engine(const Session& session) { return *session.state_->engine; }
Session::State& SessionAccess::state(Session& session) { return *session.state_; }

void SessionAccess::release_tensors(Session& session) {
  VulkanEngine* gpu = session.state_->engine->on_vulkan();
  if (gpu == nullptr) return;
  Settings& settings = gpu->settings();
  for (size_t i = 0; i < settings.inputs.size(); ++i) {
    if (std::exchange(settings.inputs[i].on_device, {})) session.state_->input_is_set[i] = false;
  }
  std::fill(settings.outputs.begin(), settings.outputs.end(), DeviceTensor());
}

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Status Session::set_input(std::string_view name, Tensor tensor) {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const size_t index, find_named(state_->signature.inputs, name, "input"));
    return state_->set_on_host(index, std::move(tensor), false);
  });
}

Status Session::set_input(std::string_view name, const DeviceTensor& tensor) {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const size_t index, find_named(state_->signature.inputs, name, "input"));
    VKC_ASSIGN(VulkanEngine* const gpu, state_->vulkan());
    VKC_TRY(naming("input", name, DeviceTensorAccess::check_on(*GpuContext::of(gpu->device()), tensor)));
    VKC_TRY(naming("input", name,
                   DeviceTensorAccess::storage(tensor)->check_input(state_->signature.inputs[index])));
    return state_->set_on_device(*gpu, index, tensor);
  });
}

Status Session::set_input(std::string_view name, const ImageView& image) {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const size_t index, find_named(state_->signature.inputs, name, "input"));
    VKC_TRY(check_takes_image(state_->signature.inputs[index]));
    if (VulkanEngine* gpu = state_->engine->on_vulkan()) return state_->upload_image(*gpu, index, image);
    Result<Tensor> rgba = to_rgba(image);
    VKC_TRY(naming("input", name, rgba.status()));
    return state_->set_on_host(index, *std::move(rgba), false);
  });
}

Status Session::set_output(std::string_view name, const DeviceTensor& tensor) {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const size_t index, find_named(state_->signature.outputs, name, "output"));
    VKC_ASSIGN(VulkanEngine* const gpu, state_->vulkan());
    if (tensor) {
      VKC_TRY(naming("output", name, DeviceTensorAccess::check_on(*GpuContext::of(gpu->device()), tensor)));
      VKC_TRY(naming("output", name,
                     DeviceTensorAccess::storage(tensor)->check_output(state_->signature.outputs[index])));
      VKC_TRY(check_dtype("output", state_->signature.outputs[index], tensor.dtype(),
                          "create_output() makes a tensor that fits"));
    }
    gpu->settings().outputs[index] = tensor;
    return {};
  });
}

Result<DeviceTensor> Session::create_output(std::string_view name) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(const size_t index, find_named(state_->signature.outputs, name, "output"));
    VKC_ASSIGN(VulkanEngine* const gpu, state_->vulkan());
    VKC_TRY(prepare());
    VKC_ASSIGN(gpu->settings().outputs[index],
               DeviceTensorAccess::for_output(gpu->device(), gpu->plan()->outputs[index]));
    return gpu->settings().outputs[index];
  });
}

Status Session::prepare() {
  return without_exceptions([&] { return state_->prepare(); });
}

Status Session::run() {
  return without_exceptions([&]() -> Status {
    VKC_TRY(state_->begin_run());
    VKC_TRY(state_->engine->run(state_->inputs, state_->outputs));
    VulkanEngine* gpu = state_->engine->on_vulkan();
    for (size_t i = 0; i < state_->outputs.size(); ++i)
      state_->output_is_read[i] = gpu == nullptr || !gpu->settings().outputs[i];
    return {};
  });
}

Status Session::submit() { return vkc::submit(*this, {}); }

Status submit(Session& session, const VulkanSync& sync) {
  auto& state = SessionAccess::state(session);
  return without_exceptions([&]() -> Status {
    VKC_TRY(check_sync(sync));
    VKC_ASSIGN(VulkanEngine* const gpu, state.begin_run_on_vulkan());
    return gpu->submit(state.inputs, &sync);
  });
}

Status record(Session& session, VkCommandBuffer commands) {
  auto& state = SessionAccess::state(session);
  return without_exceptions([&]() -> Status {
    if (commands == VK_NULL_HANDLE)
      return invalid("expected a command buffer to record into, found a null handle");
    state.was_recorded = true;
    VKC_ASSIGN(VulkanEngine* const gpu, state.begin_run_on_vulkan());
    return gpu->record(state.inputs, commands);
  });
}

Status Session::wait() {
  VulkanEngine* gpu = state_->engine->on_vulkan();
  return without_exceptions([&] { return gpu != nullptr ? gpu->wait() : Status(); });
}

Result<Tensor> Session::output(std::string_view name) const {
  return without_exceptions([&]() -> Result<Tensor> {
    VKC_ASSIGN(const size_t index, find_named(state_->signature.outputs, name, "output"));
    if (state_->output_is_read[index]) return state_->outputs[index];
    if (VulkanEngine* gpu = state_->engine->on_vulkan(); gpu != nullptr && gpu->settings().outputs[index])
      return invalid("output {} goes to a device tensor; call read() on that", in_quotes(name));
    return invalid("output {} has no value until run() succeeds", in_quotes(name));
  });
}

Status Session::output(std::string_view name, const MutableImageView& image) const {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const Tensor pixels, output(name));
    return naming("output", name, read_image_output(pixels.bytes(), pixels.dtype(), pixels.shape(), image));
  });
}

}  // namespace vkc

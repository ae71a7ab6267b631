#include "vkc/session.h"

#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "session/engine.h"
#include "session/signature.h"

namespace vkc {

struct Session::State {
  Signature signature;
  std::unique_ptr<Engine> engine;
  std::vector<Tensor> inputs, outputs;
  std::vector<bool> input_is_set;
  bool prepared = false;
  bool has_run = false;

  Status not_set(size_t input) const {
    const TensorInfo& info = signature.inputs[input];
    return invalid("input {} has no value; give it a {} tensor", in_quotes(info.name), to_string(info.type));
  }
};

Session SessionAccess::create(Signature signature, std::unique_ptr<Engine> engine) {
  auto state = std::make_unique<Session::State>();
  state->inputs.resize(signature.inputs.size());
  state->input_is_set.resize(signature.inputs.size());
  state->outputs.resize(signature.outputs.size());
  state->signature = std::move(signature);
  state->engine = std::move(engine);
  return Session(std::move(state));
}

Engine& SessionAccess::engine(const Session& session) { return *session.state_->engine; }

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Status Session::set_input(std::string_view name, Tensor tensor) {
  VKC_ASSIGN(const size_t index, find_named(state_->signature.inputs, name, "input"));
  const TensorInfo& info = state_->signature.inputs[index];
  SymbolValues symbols;
  VKC_TRY(bind_shape(info, tensor.shape(), symbols));
  if (tensor.dtype() != info.type.dtype) {
    return invalid("input {}: expected {} elements, found {}; convert the data", in_quotes(name),
                   name_of(info.type.dtype), name_of(tensor.dtype()));
  }
  if (!is_static(info.type.dims) && tensor.shape() != state_->inputs[index].shape()) state_->prepared = false;
  state_->inputs[index] = std::move(tensor);
  state_->input_is_set[index] = true;
  return {};
}

Status Session::prepare() {
  return without_exceptions([&]() -> Status {
    if (state_->prepared) return {};
    std::vector<Shape> shapes;
    for (size_t i = 0; i < state_->inputs.size(); ++i) {
      const Dims& dims = state_->signature.inputs[i].type.dims;
      if (!is_static(dims) && !state_->input_is_set[i]) return state_->not_set(i);
      shapes.push_back(is_static(dims) ? to_shape(dims) : state_->inputs[i].shape());
    }
    VKC_TRY(state_->engine->prepare(shapes));
    state_->prepared = true;
    return {};
  });
}

Status Session::run() {
  return without_exceptions([&]() -> Status {
    state_->has_run = false;
    for (size_t i = 0; i < state_->inputs.size(); ++i) {
      if (!state_->input_is_set[i]) return state_->not_set(i);
    }
    VKC_TRY(prepare());
    VKC_TRY(state_->engine->run(state_->inputs, state_->outputs));
    state_->has_run = true;
    return {};
  });
}

Result<Tensor> Session::output(std::string_view name) const {
  VKC_ASSIGN(const size_t index, find_named(state_->signature.outputs, name, "output"));
  if (!state_->has_run) return invalid("output {} has no value until run() succeeds", in_quotes(name));
  return state_->outputs[index];
}

}  // namespace vkc

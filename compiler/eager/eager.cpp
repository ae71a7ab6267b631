// Each kind of call becomes a model with a session of its own, whose ports are bound to the call's tensors.
#include "vkc/eager.h"

#include <list>
#include <map>

#include "builder/builder_state.h"
#include "core/errors.h"
#include "session/engine.h"

namespace vkc {
namespace {

using detail::EagerCall;
using Input = EagerCall::Input;

/// Ports are named by the position of their argument or result, counted from 1.
std::string port_name(size_t index) { return std::to_string(index + 1); }

Result<std::optional<TensorType>> type_of(const Input& input) {
  if (const auto* type = std::get_if<const TensorType*>(&input)) return std::optional(**type);
  if (const auto* number = std::get_if<const Varying*>(&input))
    return std::optional(TensorType{(*number)->dtype(), {}});
  const auto* tensor = std::get_if<const DeviceTensor*>(&input);
  if (tensor == nullptr) return std::optional<TensorType>();
  if (!**tensor) return invalid("expected a tensor, found an empty handle");
  return std::optional(TensorType{(*tensor)->dtype(), to_dims((*tensor)->shape())});
}

bool fits(const DeviceTensor& tensor, const TensorType& type) {
  return tensor && tensor.dtype() == type.dtype &&
         std::equal(type.dims.begin(), type.dims.end(), tensor.shape().begin(), tensor.shape().end());
}

struct Traced {
  Builder builder;
  std::vector<TensorType> arguments;  ///< With an unused entry for each one that is no input.
  std::vector<TensorType> results;
};

Result<Traced> trace(const EagerCall& call) {
  Traced traced;
  std::vector<Value> inputs;
  for (const Input& input : call.inputs()) {
    const std::string name = port_name(inputs.size());
    VKC_ASSIGN(const std::optional<TensorType> type, type_of(input).with_context("argument " + name));
    inputs.push_back(type ? traced.builder.input(name, type->dtype, type->dims) : Value());
    traced.arguments.push_back(type.value_or(TensorType()));
  }
  for (const Value& result : call.build(traced.builder, inputs)) {
    traced.builder.output(port_name(traced.results.size()), result);
    traced.results.push_back({result.dtype(), result.dims()});
  }
  VKC_TRY(traced.builder.status());
  return traced;
}

class PlannedCall {
 public:
  static Result<PlannedCall> create(const Device& device, const EagerCall& call) {
    VKC_ASSIGN(Traced traced, trace(call));
    for (const TensorType& result : traced.results) {
      if (is_static(result.dims)) continue;
      return unsupported(
          "the shape {} of a result depends on the data, and a device tensor's cannot; pad the "
          "result to a fixed size, or compile the function and run it in a session",
          to_string(result.dims));
    }
    VKC_ASSIGN(const Model model, compile(traced.builder));
    VKC_ASSIGN(Session session, model.create_session(device));
    VKC_TRY(session.prepare());
    return PlannedCall(call.key(), std::move(traced), std::move(session));
  }

  const std::vector<TensorType>& results() const { return results_; }

  bool serves(const EagerCall& call) const {
    const auto is_alike = [](const Input& input, const TensorType& type) {
      const auto* tensor = std::get_if<const DeviceTensor*>(&input);
      const auto* number = std::get_if<const Varying*>(&input);
      return tensor != nullptr ? fits(**tensor, type) : number == nullptr || (*number)->dtype() == type.dtype;
    };
    return call.matches(key_) && std::ranges::equal(call.inputs(), arguments_, is_alike);
  }

  Status submit(const EagerCall& call, std::span<const DeviceTensor> results) {
    Status status = bind_results(results);
    for (size_t i = 0; i < arguments_.size() && status; ++i) status = bind_argument(i, call.inputs()[i]);
    if (status) status = session_.submit();
    // A loop or a counted size can fail on its data, and no later call would tell.
    if (status && SessionAccess::engine(session_).plan()->ledger) status = session_.wait();
    SessionAccess::release_tensors(session_);
    return status;
  }

 private:
  /// Making a Tensor allocates, and copying a scalar one does not. The session reads it only within submit().
  struct Scalar {
    Varying number;
    std::optional<Tensor> view;
  };

  PlannedCall(EagerCall::Key key, Traced traced, Session session)
      : key_(std::move(key)),
        arguments_(std::move(traced.arguments)),
        results_(std::move(traced.results)),
        session_(std::move(session)) {}

  Status bind_argument(size_t index, const Input& input) {
    if (const auto* tensor = std::get_if<const DeviceTensor*>(&input))
      return session_.set_input(port_name(index), **tensor);
    if (std::holds_alternative<const TensorType*>(input))
      return invalid("argument {}: a TensorType serves only result_type(); give a tensor", port_name(index));
    const auto* number = std::get_if<const Varying*>(&input);
    if (number == nullptr) return {};
    Scalar& scalar = scalars_.try_emplace(index, Scalar{**number}).first->second;
    scalar.number = **number;
    if (!scalar.view) {
      VKC_ASSIGN(scalar.view, Tensor::borrow(scalar.number.dtype(), {}, scalar.number.bytes()));
    }
    return session_.set_input(port_name(index), *scalar.view);
  }

  Status bind_results(std::span<const DeviceTensor> results) {
    if (results.size() != results_.size())
      return invalid("expected tensors for {} result(s), found {}", results_.size(), results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      if (!fits(results[i], results_[i])) {
        return invalid("result {}: expected a tensor of {}, found {}; Eager::result_type says what to make",
                       port_name(i), to_string(results_[i]),
                       results[i] ? to_string(TensorType{results[i].dtype(), to_dims(results[i].shape())})
                                  : "an empty handle");
      }
      VKC_TRY(session_.set_output(port_name(i), results[i]));
    }
    return {};
  }

  EagerCall::Key key_;
  std::vector<TensorType> arguments_, results_;
  std::map<size_t, Scalar> scalars_;  ///< By argument.
  Session session_;
};

}  // namespace

struct Eager::State {
  Device device;
  size_t capacity;
  std::list<PlannedCall> recent;

  Result<PlannedCall*> planned(const EagerCall& call) {
    const auto found = std::find_if(recent.begin(), recent.end(),
                                    [&](const PlannedCall& plan) { return plan.serves(call); });
    if (found != recent.end()) {
      recent.splice(recent.begin(), recent, found);
    } else {
      VKC_ASSIGN(PlannedCall created, PlannedCall::create(device, call));
      recent.push_front(std::move(created));
      if (recent.size() > capacity) recent.pop_back();
    }
    return &recent.front();
  }
};

// If there is no memory for the state, each call reports that.
Eager::Eager(Device device, size_t capacity)
    : state_(new (std::nothrow) State{std::move(device), std::max<size_t>(capacity, 1)}) {}
Eager::Eager(Eager&&) noexcept = default;
Eager& Eager::operator=(Eager&&) noexcept = default;
Eager::~Eager() = default;

size_t Eager::plan_count() const { return state_ ? state_->recent.size() : 0; }

Result<std::vector<TensorType>> Eager::result_types(const EagerCall& call) {
  return without_exceptions([&]() -> Result<std::vector<TensorType>> {
    VKC_ASSIGN(Traced traced, trace(call));
    return std::move(traced.results);
  });
}

Result<std::vector<DeviceTensor>> Eager::run_into_new(const EagerCall& call) {
  return without_exceptions([&]() -> Result<std::vector<DeviceTensor>> {
    if (!state_) return no_host_memory();
    VKC_ASSIGN(PlannedCall* const plan, state_->planned(call));
    std::vector<DeviceTensor> results;
    for (const TensorType& type : plan->results()) {
      VKC_ASSIGN(results.emplace_back(),
                 DeviceTensor::zeros(state_->device, type.dtype, to_shape(type.dims)));
    }
    VKC_TRY(plan->submit(call, results));
    return results;
  });
}

Status Eager::submit(const EagerCall& call, std::span<const DeviceTensor> results) {
  return without_exceptions([&]() -> Status {
    if (!state_) return no_host_memory();
    VKC_ASSIGN(PlannedCall* const plan, state_->planned(call));
    return plan->submit(call, results);
  });
}

}  // namespace vkc

// Running functions of the builder at once, on tensors in GPU memory. See docs/eager.md.
#pragma once

#include <array>
#include <cstring>
#include <tuple>

#include "vkc/device_tensor.h"
#include "vkc/functions.h"

#pragma GCC visibility push(default)
namespace vkc {

/// A number that reaches the function as a scalar Value, so that it can change with no new plan: a seed, a
/// factor, a threshold. Floating-point numbers become float32; the others keep their type.
class Varying {
 public:
  template <class T>
  requires std::is_arithmetic_v<T>
  explicit Varying(T number) {
    const auto held = static_cast<std::conditional_t<std::is_floating_point_v<T>, float, T>>(number);
    dtype_ = dtype_of<std::remove_const_t<decltype(held)>>();
    std::memcpy(bytes_.data(), &held, sizeof(held));
  }

  DType dtype() const { return dtype_; }
  std::span<const std::byte> bytes() const { return std::span(bytes_).first(size_of(dtype_)); }

 private:
  alignas(8) std::array<std::byte, 8> bytes_ = {};
  DType dtype_;
};

namespace detail {

/// One call of Eager, without its C++ types.
class EagerCall {
 public:
  /// What an argument gives the graph, if anything.
  using Input = std::variant<std::monostate, const DeviceTensor*, const Varying*, const TensorType*>;
  /// The function and the arguments that are built into the graph.
  struct Key {
    const void* kind;
    std::shared_ptr<const void> contents;
  };

  virtual std::span<const Input> inputs() const = 0;
  virtual Key key() const = 0;
  virtual bool matches(const Key& key) const = 0;
  /// `values` has an entry for each argument.
  virtual std::vector<Value> build(Builder& builder, const std::vector<Value>& values) const = 0;

 protected:
  ~EagerCall() = default;
};

template <class T>
concept GraphInput = std::same_as<T, DeviceTensor> || std::same_as<T, Varying> || std::same_as<T, TensorType>;

/// How an argument is told from others, and handed to the function.
template <class T>
struct EagerArgument {
  using Kept = std::conditional_t<std::is_convertible_v<const T&, std::string_view>, std::string, T>;
  static_assert(
      std::equality_comparable<Kept> && !std::is_pointer_v<Kept>,
      "an argument is a DeviceTensor, a Varying, or a value with ==; write options inside the lambda");

  static EagerCall::Input input(const T& /*argument*/) { return {}; }
  static Kept keep(const T& argument) { return Kept(argument); }
  static bool is_same(const Kept& kept, const T& argument) { return kept == argument; }
  static const T& pass(const T& argument, const Value& /*input*/) { return argument; }
};

template <GraphInput T>
struct EagerArgument<T> {
  using Kept = std::monostate;

  static EagerCall::Input input(const T& argument) { return &argument; }
  static Kept keep(const T& /*argument*/) { return {}; }
  static bool is_same(const Kept& /*kept*/, const T& /*argument*/) { return true; }
  static Value pass(const T& /*argument*/, const Value& input) { return input; }
};

template <class T>
using Passed = decltype(EagerArgument<T>::pass(std::declval<const T&>(), Value()));

template <class Function, class... Arguments>
class TypedEagerCall final : public EagerCall {
  static_assert(std::is_empty_v<Function> || std::is_pointer_v<Function>,
                "the plan is reused, so the lambda may capture nothing; pass what it needs as arguments");

  template <class... Values>
  static auto invoke(Function function, Builder& builder, const Values&... values) {
    if constexpr (std::is_invocable_v<Function, const Values&...>) {
      return function(values...);
    } else {
      return function(builder, values...);
    }
  }

 public:
  static constexpr bool gives_one =
      std::is_convertible_v<decltype(invoke(std::declval<Function>(), std::declval<Builder&>(),
                                            std::declval<Passed<Arguments>>()...)),
                            Value>;

  explicit TypedEagerCall(Function function, const Arguments&... arguments)
      : function_(function),
        arguments_(arguments...),
        inputs_{EagerArgument<Arguments>::input(arguments)...} {}

  std::span<const Input> inputs() const override { return inputs_; }
  Key key() const override { return {&kind, keep(Positions())}; }
  bool matches(const Key& key) const override {
    return key.kind == &kind && is_same(*static_cast<const Kept*>(key.contents.get()), Positions());
  }
  std::vector<Value> build(Builder& builder, const std::vector<Value>& values) const override {
    return build(builder, values, Positions());
  }

 private:
  using Positions = std::index_sequence_for<Arguments...>;
  using Kept = std::pair<Function, std::tuple<typename EagerArgument<Arguments>::Kept...>>;

  template <std::size_t... i>
  std::shared_ptr<const void> keep(std::index_sequence<i...> /*positions*/) const {
    return std::make_shared<Kept>(function_,
                                  std::tuple(EagerArgument<Arguments>::keep(std::get<i>(arguments_))...));
  }
  template <std::size_t... i>
  bool is_same(const Kept& kept, std::index_sequence<i...> /*positions*/) const {
    if constexpr (std::is_pointer_v<Function>) {
      if (kept.first != function_) return false;
    }
    return (EagerArgument<Arguments>::is_same(std::get<i>(kept.second), std::get<i>(arguments_)) && ...);
  }
  template <std::size_t... i>
  std::vector<Value> build(Builder& builder, const std::vector<Value>& values,
                           std::index_sequence<i...> /*positions*/) const {
    return {
        invoke(function_, builder, EagerArgument<Arguments>::pass(std::get<i>(arguments_), values[i])...)};
  }

  /// Its address stands for this type, in apps without RTTI too.
  static inline char kind = 0;

  Function function_;
  std::tuple<const Arguments&...> arguments_;
  std::array<Input, sizeof...(Arguments)> inputs_;
};

}  // namespace detail

/// Runs any function of Values: one from vkc/functions.h, or a lambda that captures nothing.
///
///   eager.run_into(mask, [](Value x, int axis) { return argmax(x, axis); }, logits, 1);
///
/// A DeviceTensor or a Varying reaches the function as a Value, and any other argument as it is. A function
/// that needs the Builder takes it first. The function gives a Value, or a vector of them for several
/// results.
///
/// The first call with given types, shapes and other arguments builds and plans; later ones only submit.
/// Calls do not wait for the GPU, and take effect in order. Use each Eager from one thread at a time.
class Eager {
 public:
  /// Keeps the plans of the `capacity` latest kinds of call, and at least one.
  explicit Eager(Device device, std::size_t capacity = 64);
  Eager(Eager&&) noexcept;
  Eager& operator=(Eager&&) noexcept;
  ~Eager();

  /// Gives a Result of a new DeviceTensor, or of a vector of them.
  template <class Function, class... Arguments>
  auto run(Function function, const Arguments&... arguments) {
    const detail::TypedEagerCall<Function, Arguments...> call(function, arguments...);
    return unwrap<decltype(call)::gives_one>(run_into_new(call));
  }

  /// Writes into a tensor of the result's type and shape, which may also be an argument.
  template <class Function, class... Arguments>
  Status run_into(const DeviceTensor& result, Function function, const Arguments&... arguments) {
    return submit(detail::TypedEagerCall<Function, Arguments...>(function, arguments...), {&result, 1});
  }
  template <class Function, class... Arguments>
  Status run_into(std::initializer_list<DeviceTensor> results, Function function,
                  const Arguments&... arguments) {
    return submit(detail::TypedEagerCall<Function, Arguments...>(function, arguments...), results);
  }

  /// Gives a Result of the TensorType that run() would make, or of a vector of them, and runs nothing. A
  /// TensorType may stand in for a tensor.
  template <class Function, class... Arguments>
  static auto result_type(Function function, const Arguments&... arguments) {
    const detail::TypedEagerCall<Function, Arguments...> call(function, arguments...);
    return unwrap<decltype(call)::gives_one>(result_types(call));
  }

  /// run() and run_into() for the bindings, which know a call's arguments only at run time.
  Result<std::vector<DeviceTensor>> run_into_new(const detail::EagerCall& call);
  Status submit(const detail::EagerCall& call, std::span<const DeviceTensor> results);

  /// How many plans it holds now.
  std::size_t plan_count() const;

 private:
  template <bool gives_one, class T>
  static auto unwrap(Result<std::vector<T>> results) {
    if constexpr (gives_one) {
      return results ? Result<T>(std::move(results->front())) : Result<T>(results.status());
    } else {
      return results;
    }
  }

  static Result<std::vector<TensorType>> result_types(const detail::EagerCall& call);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vkc
#pragma GCC visibility pop

#pragma once

#include <memory>
#include <string_view>

#include "vkc/status.h"
#include "vkc/tensor.h"

namespace vkc {

/// A model bound to a back end, with its inputs and latest outputs. Made by Model::create_session.
/// Use each session from one thread at a time.
class Session {
 public:
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Checks the name, type and shape. The input stays set until it is replaced.
  Status set_input(std::string_view name, Tensor tensor);

  /// Plans and builds pipelines for the shapes of the current inputs; inputs of fixed shape need not be
  /// set yet. run() does this when it has to, so call it only to choose when the time is spent.
  Status prepare();

  /// Runs the model and waits until its outputs are in host memory.
  Status run();

  /// An output of the latest run. Later runs do not change the tensor returned.
  Result<Tensor> output(std::string_view name) const;

 private:
  friend struct SessionAccess;
  struct State;
  explicit Session(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace vkc

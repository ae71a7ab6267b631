#pragma once

#include <memory>
#include <string_view>

#include "vkc/status.h"
#include "vkc/tensor.h"

#pragma GCC visibility push(default)
namespace vkc {

class DeviceTensor;  // vkc/device_tensor.h
struct ImageView;    // vkc/image.h
struct MutableImageView;

/// A model bound to a back end, with its inputs and latest outputs. Made by Model::create_session.
/// Use each session from one thread at a time; different sessions may run on different threads at once.
class Session {
 public:
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  /// Checks the name, type and shape. The input stays set until it is replaced, and is uploaded once.
  Status set_input(std::string_view name, Tensor tensor);
  /// The same for the pixels of an image input.
  Status set_input(std::string_view name, const ImageView& image);
  /// Each run reads what the tensor then holds.
  Status set_input(std::string_view name, const DeviceTensor& tensor);

  /// Runs write this output into `tensor`, which may also be an input, and do not read it back. An empty
  /// handle undoes that.
  Status set_output(std::string_view name, const DeviceTensor& tensor);
  /// Prepares, makes a tensor that fits this output for the current inputs, and sets it as the output.
  Result<DeviceTensor> create_output(std::string_view name);

  /// Plans and builds pipelines for the shapes of the current inputs; inputs of fixed shape need not be
  /// set yet. run() does this when it has to, so call it only to choose when the time is spent.
  Status prepare();

  /// Runs the model and waits until its outputs are in host memory, or in the tensors set for them.
  Status run();
  /// Starts a run whose results go to the tensors set as outputs. It reads nothing back, and waits only for
  /// the conditions of an If or a Loop, or to replace a large host input that is still being read.
  Status submit();
  /// Waits for the latest submit(), and reports any fault that it found in its data.
  Status wait();

  /// An output of the latest run(). Later runs do not change the tensor returned.
  Result<Tensor> output(std::string_view name) const;
  /// Copies an image output of the latest run() into the caller's rows.
  Status output(std::string_view name, const MutableImageView& image) const;

 private:
  friend struct SessionAccess;
  struct State;
  explicit Session(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace vkc
#pragma GCC visibility pop

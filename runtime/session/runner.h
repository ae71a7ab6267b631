// One plan of a Session, with the commands for each set of device tensors that it has run on.
#pragma once

#include <list>

#include "gpu/executable.h"
#include "gpu/tensor_storage.h"
#include "session/signature.h"

namespace vkc {

/// What the caller has set on a Session.
struct Settings {
  struct Input {
    DeviceTensor on_device;
    std::uint64_t version = 0;  ///< Of the host tensor, which counts unless there is one on the device.
    bool is_default = false;
  };
  Signature signature;
  std::vector<Input> inputs;
  std::vector<DeviceTensor> outputs;  ///< Empty handles for those that go to the host.
};

class Runner {
 public:
  Runner(std::unique_ptr<Executable> executable, const Settings& settings);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  const Executable& executable() const { return *executable_; }
  /// Whether the caller's command buffers may refer to it.
  bool is_lent() const;

  /// `inputs` are the host tensors. Outputs that go to the host are downloaded if `downloads` is set.
  Status submit(std::span<const Tensor> inputs, bool downloads, const VulkanSync* sync);
  Status record(std::span<const Tensor> inputs, VkCommandBuffer commands);
  /// Waits for the latest submit; then the host can read what that downloaded, and the ledger.
  Status wait();
  /// What was wrong with the data of the run that was waited for.
  Status fault() const;
  Result<std::vector<double>> profile();

 private:
  struct Hookup {
    std::vector<std::weak_ptr<const TensorStorage>> storages;  ///< Inputs, then outputs.
    Wiring wiring;
    std::vector<Commands> segments;
    Commands download;
    bool is_lent = false;

    bool has_lost_a_tensor() const;
  };
  enum class Upload : std::uint8_t { none, mapped, inline_words };

  const DeviceTensor& tensor_at(std::size_t port) const;
  Result<Hookup*> find_hookup();
  Result<std::shared_ptr<Hookup>> create_hookup() const;
  void forget_old_hookups();
  Status check_output_shapes() const;
  Status record_commands_of(Hookup& hookup) const;

  Result<bool> stage_inputs(std::span<const Tensor> inputs, bool all_inline);
  void record_uploads(VkCommandBuffer commands) const;
  void note_uploads();
  void record_images_in(VkCommandBuffer commands) const;
  void record_images_out(VkCommandBuffer commands) const;

  std::unique_ptr<Executable> executable_;
  const Settings& settings_;
  Queue& queue_;
  std::list<std::shared_ptr<Hookup>> hookups_;  ///< The latest first.

  std::vector<std::uint64_t> uploaded_versions_;
  std::vector<Upload> uploads_;
  std::vector<std::vector<std::uint32_t>> inline_words_;
  Ticket ticket_ = 0;
  Repeats repeats_;       ///< Of the latest submit.
  bool is_busy_ = false;  ///< Whether earlier work was still in flight when the inputs were staged.
  bool ledger_is_downloaded_ = true;
};

}  // namespace vkc

#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "vkc/device.h"
#include "vkc/dim.h"
#include "vkc/session.h"

#pragma GCC visibility push(default)
namespace vkc {

// vkc/stream.h
class Scheduler;
class Stream;
struct StreamOptions;

enum class Precision {
  fp32,
  fp16,       ///< Feature maps and weights are halves; see docs/tuning.md for what stays in fp32.
  automatic,  ///< fp16 on the GPUs where that is faster.
};

struct SessionOptions {
  Precision precision = Precision::fp32;
};

struct LoadOptions {
  /// A blob may hold compute shaders of its author's. They are code, which the GPU runs unchecked, so such a
  /// blob is refused unless this is set.
  bool allow_shaders = false;
};

/// A portable graph with its weights. Immutable and cheap to copy; threads may share it.
class Model {
 public:
  /// Opens a blob written by `vkc compile` or save().
  static Result<Model> load(const std::filesystem::path& path, const LoadOptions& options = {});
  /// The same from memory. Weights are not copied if `blob` is aligned to 16 bytes, so it must stay
  /// unchanged while the model or any session of it lives.
  static Result<Model> load_from_memory(std::span<const std::byte> blob, const LoadOptions& options = {});

  /// A failure leaves an existing file as it was.
  Status save(const std::filesystem::path& path) const;

  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  /// Runs on `device`, and never on the CPU instead.
  Result<Session> create_session(const Device& device, const SessionOptions& options = {}) const;
  /// Runs inside an app's frames, on a budget of its own.
  Result<Stream> create_stream(const Device& device) const;
  Result<Stream> create_stream(const Device& device, const StreamOptions& options,
                               const SessionOptions& session = {}) const;
  /// The same, sharing the budget of a scheduler's other streams.
  Result<Stream> create_stream(const Scheduler& scheduler, const StreamOptions& options,
                               const SessionOptions& session = {}) const;
  /// Runs the CPU reference, which is plain and slow: it is there to check results.
  Result<Session> create_cpu_session() const;

 private:
  friend struct ModelAccess;
  struct State;
  explicit Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace vkc
#pragma GCC visibility pop

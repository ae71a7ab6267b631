// A row-major matrix of floats lies just as a packed batch of one-pixel images does, if its rows start on
// whole vectors. That lets kernels for packed tensors, with their epilogues, work along the last axis of
// views.
#pragma once

#include <deque>

#include "gpu/call.h"

namespace vkc {

/// Whether the last axis is contiguous and each of its rows starts on a vector.
bool lies_in_vectors(const View& view);

/// A call on tensors of any rank, restated on [rows, columns].
class RowCall {
 public:
  explicit RowCall(GpuCall& whole);
  RowCall(const RowCall&) = delete;
  RowCall& operator=(const RowCall&) = delete;

  /// Its one input is the first of the original call; more can be added.
  GpuCall& call() { return call_; }
  void add_input(GpuTensor tensor) { call_.inputs.push_back(&tensors_.emplace_back(std::move(tensor))); }
  /// Hands the result, after the sequel if that was taken on, back to the original call.
  void finish();

 private:
  GpuTensor* as_rows(GpuTensor& tensor);
  bool restate_sequel();

  GpuCall& whole_;
  GpuCall call_;
  Sequel sequel_;
  std::deque<GpuTensor> tensors_;
  View result_;
};

}  // namespace vkc

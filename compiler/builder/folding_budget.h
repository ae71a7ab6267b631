// How many bytes of constants a builder may make from those that it was given.
#pragma once

#include <map>

#include "vkc/tensor.h"

namespace vkc {

class FoldingBudget {
 public:
  /// Raises the limit, unless these bytes have done so already, as a function's have from its second call on.
  /// They must outlive the budget.
  void add_given(const Tensor& constant);
  /// A refusal spends nothing.
  Status spend(int64_t bytes);

 private:
  std::map<std::uintptr_t, std::uintptr_t> given_starts_;  ///< By their ends.
  int64_t given_bytes_ = 0, spent_bytes_ = 0;
};

}  // namespace vkc

#include "builder/folding_budget.h"

#include "core/errors.h"
#include "core/limits.h"

namespace vkc {
namespace {

/// Operators make small constants of their own, as often as a file cares to call them.
constexpr size_t least_given_bytes = 1024;

}  // namespace

void FoldingBudget::add_given(const Tensor& constant) {
  const size_t size = constant.bytes().size();
  if (size < least_given_bytes) return;
  const auto start = reinterpret_cast<std::uintptr_t>(constant.bytes().data());
  const auto next = given_starts_.upper_bound(start);
  if (next != given_starts_.end() && next->second < start + size) return;
  given_starts_.emplace_hint(next, start + size, start);
  given_bytes_ += static_cast<int64_t>(size);
}

Status FoldingBudget::spend(int64_t bytes) {
  const int64_t limit = max_folded_bytes + max_folded_bytes_per_byte * given_bytes_;
  if (bytes > limit - spent_bytes_) {
    return unsupported(
        "folding constants goes above the limit of {} bytes for this model; export it with its constants "
        "folded",
        limit);
  }
  spent_bytes_ += bytes;
  return {};
}

}  // namespace vkc

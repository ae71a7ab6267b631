// NumPy's indexing, and functions that rank elements or read and write them at computed positions.
#pragma once

#include <concepts>
#include <variant>

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

/// Python's `start:stop:step`. A bound that is `{}` or left out reaches the end: `Slice{2}` is `2:`, and
/// `Slice{.step = -1}` is `::-1`.
struct Slice {
  std::optional<Dim> start = {};
  std::optional<Dim> stop = {};
  std::int64_t step = 1;
};
struct Ellipsis {};
struct NewAxis {};

inline namespace indices {
inline constexpr struct All {
} all;                               ///< `:`
inline constexpr Ellipsis ellipsis;  ///< `...`
inline constexpr NewAxis new_axis;   ///< `None`
}  // namespace indices

/// One entry between the brackets. A position removes its axis, and a negative one counts from the end. An
/// integer Value picks entries as take() does; there may be one among the indices.
class Index {
 public:
  using Entry = std::variant<Dim, Slice, Ellipsis, NewAxis, Value>;

  template <std::integral Integer>
  Index(Integer position) : entry_(Dim(static_cast<std::int64_t>(position))) {}
  Index(Dim position) : entry_(std::move(position)) {}
  Index(Slice range) : entry_(std::move(range)) {}
  Index(All /*whole_axis*/) : entry_(Slice{}) {}
  Index(Ellipsis rest) : entry_(rest) {}
  Index(NewAxis added) : entry_(added) {}
  Index(Value positions) : entry_(std::move(positions)) {}

  const Entry& entry() const { return entry_; }

 private:
  Entry entry_;
};

/// `x[{indices...}]`, for a list that is made at run time.
Value part_of(const Value& x, const std::vector<Index>& indices);
/// `x` with `update`, broadcast, in place of that part.
Value with_part(const Value& x, const std::vector<Index>& indices, const Operand& update);

/// What indexing a variable gives. Assigned to at once, as in `x[0] = y` or `x[0] *= 2`, it points `x` at
/// with_part(). Kept in a variable of its own, it is a Value like any other.
class Part : public Value {
 public:
  Part(const Part&) = default;
  Part(Part&&) = default;
  ~Part() = default;

  // NOLINTBEGIN(bugprone-unhandled-self-assignment): what changes is the variable that was indexed
  void operator=(const Operand& update) && { *whole_ = with_part(*whole_, indices_, update); }
  void operator=(const Value& update) && { std::move(*this) = Operand(update); }
  void operator=(const Part& update) && { std::move(*this) = Operand(update); }
  // NOLINTEND(bugprone-unhandled-self-assignment)

  Part& operator=(const Part&) & = default;
  Part& operator=(const Value& other) & {
    Value::operator=(other);
    return *this;
  }

 private:
  friend class Value;
  Part(Value& whole, std::vector<Index> indices)
      : Value(part_of(whole, indices)), whole_(&whole), indices_(std::move(indices)) {}

  Value* whole_;
  std::vector<Index> indices_;
};

inline void operator+=(Part&& a, const Operand& b) { std::move(a) = a + b; }
inline void operator-=(Part&& a, const Operand& b) { std::move(a) = a - b; }
inline void operator*=(Part&& a, const Operand& b) { std::move(a) = a * b; }
inline void operator/=(Part&& a, const Operand& b) { std::move(a) = a / b; }

struct TopKOptions {
  bool largest = true;
  DType index_type = i32;
};
struct TopKResult {
  Value values;
  Value indices;
};
/// The `k` largest or smallest elements along `axis`, best first. Of equal elements the earlier comes first,
/// and NaN counts as larger than every number.
TopKResult top_k(const Value& x, const Dim& k, std::int64_t axis, const TopKOptions& options = {});

/// Like take(), but each index picks one element. `indices` has the rank of `x`, and is no larger along the
/// other axes.
Value take_along_axis(const Value& x, const Value& indices, std::int64_t axis);

/// The parts of `x` at the coordinates on the last axis of `indices`, which are for its first axes after
/// `batch_axes` that the two share.
Value gather(const Value& x, const Value& indices, std::int64_t batch_axes = 0);

/// What an update does to the element that it lands on. Several land in their order.
enum class ScatterMode { replace, sum, product, max, min };

/// `x` with `updates` at the positions that take_along_axis() would read. An index that is out of range is
/// an error if it is a constant, and its update is left out otherwise.
Value put_along_axis(const Value& x, const Value& indices, const Value& updates, std::int64_t axis,
                     ScatterMode mode = ScatterMode::replace);
/// The same where the last axis of `indices` holds coordinates along the first axes of `x`, and each update
/// spans the remaining axes.
Value scatter(const Value& x, const Value& indices, const Value& updates,
              ScatterMode mode = ScatterMode::replace);

}  // namespace vkc
#pragma GCC visibility pop

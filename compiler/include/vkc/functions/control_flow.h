// Branches and loops that the data decides. A body may read any earlier value, and is called while building,
// perhaps several times. What a loop's body makes is valid only within it. See docs/dynamic-shapes.md.
#pragma once

#include <functional>
#include <variant>

#include "vkc/builder.h"

#pragma GCC visibility push(default)
namespace vkc {

using Branch = std::function<std::vector<Value>()>;
/// The results of one branch or the other. Their types and ranks must agree, but not their sizes.
ValueList choose(const Value& condition, const Branch& then_branch, const Branch& else_branch);

/// The most iterations: no bound (`{}`), a size, or an int64 scalar.
using Trips = std::variant<std::monostate, Dim, Value>;
/// From the int64 number of an iteration and the carried values: whether to go on, the next carried values,
/// and then any rows.
using LoopBody = std::function<std::vector<Value>(const Value& iteration, const std::vector<Value>& carried)>;
/// Starts if `condition` holds. Gives the last carried values, and then each row stacked along a new first
/// axis.
ValueList repeat(const Trips& trips, const Value& condition, const std::vector<Value>& carried,
                 const LoopBody& body);

/// From the carried values and an entry of each sequence: the next carried values, and then any rows.
using ScanBody =
    std::function<std::vector<Value>(const std::vector<Value>& carried, const std::vector<Value>& entries)>;
/// Like repeat(), along the first axis of `sequences`.
ValueList scan(const std::vector<Value>& carried, const std::vector<Value>& sequences, const ScanBody& body);

}  // namespace vkc
#pragma GCC visibility pop

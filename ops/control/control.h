// The primitives that steer a run. They compute no elements, so the interpreter and the lowering carry them
// out themselves. docs/dynamic-shapes.md explains how.
#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Gives `symbol` the value of its input, an integer scalar, for all later nodes. A value that is negative
/// or past `capacity` fails the run. The output is the input.
struct Size {
  Dim symbol;
  Dim capacity;

  static constexpr std::string_view name = "Size";
  void fields(Fields& field) {
    field("symbol", symbol);
    field("capacity", capacity);
  }
  Result<Types> infer(TypeSpan inputs) const;
  static Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs);
};

/// A primitive whose node has bodies: graphs that take all of the node's inputs, and decide its outputs.
struct WithBodies {
  static Result<Types> infer(TypeSpan inputs);
  static Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs);
};

/// Gives the outputs of its first body if its first input, a boolean scalar, holds; else of its second.
struct If : WithBodies {
  static constexpr std::string_view name = "If";
  void fields(Fields& /*field*/) {}
};

/// The first `states` inputs change with each iteration: whether to go on, the int64 number of the
/// iteration, and then any others. The body gives their next values, and then any number of rows. The node
/// gives their last values, and each row stacked, with zeros up to `limit` rows.
/// Going on past `limit` fails the run.
struct Loop : WithBodies {
  enum State { condition, iteration, first_carried };

  int64_t states = first_carried;
  Dim limit;

  static constexpr std::string_view name = "Loop";
  void fields(Fields& field) {
    field("states", states);
    field("limit", limit);
  }
};

/// What both back ends say when the data outgrows a Size, or a Loop.
std::string past_capacity(int64_t capacity);
std::string past_loop_limit(int64_t limit);

}  // namespace vkc::op

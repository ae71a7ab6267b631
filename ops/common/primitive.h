// One operation of the graph. Each primitive is a plain struct in a folder of its own, with:
//
//   static constexpr std::string_view name;    its name in blobs, which must never change
//   void fields(Fields&);                      its attributes
//   Result<Types> infer(TypeSpan) const;       checks attributes and inputs, and gives the output types
//   Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;    the plain CPU meaning
//   Status lower(GpuCall&) const;              its dispatches; one without inputs becomes a constant
//   static constexpr GpuHabits gpu;            optional: what lowering should know beforehand
//
// `infer` trusts nothing, as attributes may come from a file. It runs again once symbols have values, so
// it lets pass whatever it cannot decide about a symbolic size. The other two see only static shapes that
// `infer` accepted, and only when some output has elements.
#pragma once

#include <memory>

#include "common/attributes.h"

namespace vkc {

using Types = std::vector<TensorType>;
using TypeSpan = std::span<const TensorType>;
using Tensors = std::vector<Tensor>;
using TensorSpan = std::span<const Tensor>;

struct GpuCall;

struct GpuHabits {
  bool reads_packed = false;    ///< Its first input is best made packed.
  bool takes_epilogue = false;  ///< It can run the Maps that follow it.
};

/// Holds any primitive. Immutable, and cheap to copy.
class Primitive {
 public:
  template <class Op>
  requires requires(Op op, Fields fields) { op.fields(fields); }
  Primitive(Op op) : held_(std::make_shared<Holder<Op>>(std::move(op))) {}

  /// The inverse of name() and attributes().
  static Result<Primitive> from_attributes(std::string_view name, Attributes attributes);

  std::string_view name() const { return held_->name(); }
  Attributes attributes() const { return held_->attributes(); }
  Result<Types> infer(TypeSpan inputs) const { return held_->infer(inputs); }
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const {
    return held_->reference(inputs, outputs);
  }
  Status lower(GpuCall& call) const { return held_->lower(call); }
  GpuHabits habits() const { return held_->habits(); }

  /// The struct, or null if this is another primitive.
  template <class Op>
  const Op* as() const {
    return name() == Op::name ? static_cast<const Op*>(held_->address()) : nullptr;
  }

  friend bool operator==(const Primitive& a, const Primitive& b) {
    return a.name() == b.name() && a.attributes() == b.attributes();
  }

 private:
  struct Held {
    virtual ~Held() = default;
    virtual const void* address() const = 0;
    virtual std::string_view name() const = 0;
    virtual Attributes attributes() const = 0;
    virtual Result<Types> infer(TypeSpan inputs) const = 0;
    virtual Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const = 0;
    virtual Status lower(GpuCall& call) const = 0;
    virtual GpuHabits habits() const = 0;
  };

  template <class Op>
  struct Holder final : Held {
    explicit Holder(Op held) : op(std::move(held)) {}
    const void* address() const override { return &op; }
    std::string_view name() const override { return Op::name; }
    Attributes attributes() const override {
      Fields fields;
      Op(op).fields(fields);
      return fields.take();
    }
    Result<Types> infer(TypeSpan inputs) const override { return op.infer(inputs); }
    Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const override {
      return op.reference(inputs, outputs);
    }
    Status lower(GpuCall& call) const override {
      if constexpr (requires { op.lower(call); }) return op.lower(call);
      return {StatusCode::internal, "it has inputs, but no GPU side"};
    }
    GpuHabits habits() const override {
      if constexpr (requires { Op::gpu; }) return Op::gpu;
      return {};
    }

    Op op;
  };

  std::shared_ptr<const Held> held_;
};

}  // namespace vkc

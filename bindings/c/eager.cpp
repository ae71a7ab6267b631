#include "vkc/eager.h"

#include <forward_list>

#include "building.h"
#include "vkc/c/builder.h"

using namespace vkc;
using namespace vkc::c;

struct vkc_eager : Holding<Eager> {
  using Holding::Holding;
};

namespace {

Varying varying_from(const Tensor& scalar) {
  if (!scalar.shape().empty())
    refuse("arguments", "tensors on the device, or scalars", "a larger tensor on the host; upload it first");
  switch (scalar.dtype()) {
    case f32: return Varying(scalar.values<float>()[0]);
    case i32: return Varying(scalar.values<int32_t>()[0]);
    case u32: return Varying(scalar.values<uint32_t>()[0]);
    case i64: return Varying(scalar.values<int64_t>()[0]);
    default:
      refuse("arguments", "a scalar of float32, int32, uint32 or int64",
             std::string(name_of(scalar.dtype())));
  }
}

class FunctionCall final : public detail::EagerCall {
 public:
  FunctionCall(const vkc_eager_call* call, int32_t result_count)
      : call_(read_struct(call, "call")),
        constants_(bytes_from(call_.constants, call_.constant_bytes, "constants")),
        result_count_(result_count) {
    need(call_.function, "function");
    if (result_count < 1) refuse("count", "1 or more", std::to_string(result_count));
    for (vkc_tensor* argument : list(call_.arguments, call_.argument_count, "arguments")) {
      if (const auto* host = std::get_if<Tensor>(&use(argument, "arguments"))) {
        inputs_.emplace_back(&numbers_.emplace_front(varying_from(*host)));
      } else {
        inputs_.emplace_back(&on_device(argument, "arguments"));
      }
    }
  }

  std::span<const Input> inputs() const override { return inputs_; }

  Key key() const override {
    const Identity identity = {call_.function, {constants_.begin(), constants_.end()}, result_count_};
    return {&kind, std::make_shared<Identity>(identity)};
  }

  bool matches(const Key& key) const override {
    if (key.kind != &kind) return false;
    const auto& kept = *static_cast<const Identity*>(key.contents.get());
    return kept.function == call_.function && kept.result_count == result_count_ &&
           std::ranges::equal(kept.constants, constants_);
  }

  std::vector<Value> build(Builder& builder, const std::vector<Value>& values) const override {
    const Reference<vkc_builder> lent(new vkc_builder(builder));
    std::vector<Value> results;
    c::build("the eager function", lent.get(), [&](vkc_builder& b) {
      std::vector<vkc_value*> arguments, made(result_count_);
      arguments.reserve(values.size());
      for (const Value& value : values) arguments.push_back(b.keep(value));
      call_.function(&b, arguments.data(), constants_.data(), made.data());
      must(b.failure);
      results = b.values(made.data(), result_count_, "results");
    });
    failure_ = lent->failure;
    // An empty value makes Eager give up.
    return failure_ ? results : std::vector<Value>(1);
  }

  /// It says more than the one that Eager then gives.
  const Status& failure() const { return failure_; }

 private:
  struct Identity {
    vkc_function function;
    std::vector<std::byte> constants;
    int32_t result_count;
  };
  static inline char kind = 0;

  vkc_eager_call call_;
  std::span<const std::byte> constants_;
  int32_t result_count_;
  std::forward_list<Varying> numbers_;
  std::vector<Input> inputs_;
  mutable Status failure_;
};

}  // namespace

vkc_status vkc_eager_create(vkc_device* device, int32_t capacity, vkc_eager** eager) {
  return give(__func__, eager, [&] {
    const Device& where = use(device, "device");
    return Result(not_negative(capacity, "capacity") > 0 ? Eager(where, capacity) : Eager(where));
  });
}

vkc_status vkc_eager_run(vkc_eager* eager, const vkc_eager_call* call, vkc_tensor** results, int32_t count) {
  const vkc_status status = guard(__func__, [&] {
    const FunctionCall function(call, count);
    need(results, "results");
    Result<std::vector<DeviceTensor>> made = use(eager, "eager").run_into_new(function);
    must(function.failure());
    std::vector<std::unique_ptr<vkc_tensor>> handles;
    for (const DeviceTensor& tensor : must(std::move(made)))
      handles.push_back(std::make_unique<vkc_tensor>(tensor));
    for (int32_t i = 0; i < count; ++i) results[i] = handles[i].release();
  });
  if (status != VKC_OK) std::ranges::fill(further(results, count), nullptr);
  return status;
}

vkc_status vkc_eager_run_into(vkc_eager* eager, const vkc_eager_call* call, vkc_tensor* const* results,
                              int32_t count) {
  return guard(__func__, [&] {
    const FunctionCall function(call, count);
    std::vector<DeviceTensor> targets;
    for (vkc_tensor* result : list(results, count, "results"))
      targets.push_back(on_device(result, "results"));
    const Status submitted = use(eager, "eager").submit(function, targets);
    must(function.failure());
    must(submitted);
  });
}

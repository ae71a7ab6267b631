#include <doctest/doctest.h>

#include "core/elements.h"
#include "gpu/executable.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "resize/resize.h"
#include "session/engine.h"
#include "support/compare.h"
#include "support/example.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

/// "y" = 2 * "x" + 1, for any length.
Model affine(DType dtype) {
  Builder b;
  b.output("y", b.input("x", dtype, {Dim::symbol("n")}) * 2 + 1);
  return must(compile(b));
}

Tensor run_on(Session& session, const Tensor& x) {
  must(session.set_input("x", x));
  must(session.run());
  return must(session.output("y"));
}

TEST_CASE("a session keeps the plan of a size that it has seen, and outlives its model") {
  Session session = must(affine(f32).create_session(validated_device()));
  const Tensor first = run_on(session, tensor_of(f32, {2}, {1, 2}));
  const Plan* plan = SessionAccess::engine(session).plan();
  CHECK(mismatch(run_on(session, tensor_of(f32, {3}, {0, 5, -1})), tensor_of(f32, {3}, {1, 11, -1})) == "");
  CHECK(SessionAccess::engine(session).plan() != plan);
  CHECK(mismatch(run_on(session, tensor_of(f32, {2}, {3, 4})), tensor_of(f32, {2}, {7, 9})) == "");
  CHECK(SessionAccess::engine(session).plan() == plan);
  CHECK(mismatch(first, tensor_of(f32, {2}, {3, 5})) == "");
}

TEST_CASE("an int64 input that does not fit 32 bits is refused, and the session goes on") {
  Session session = must(affine(i64).create_session(validated_device()));
  must(session.set_input("x", tensor_of(i64, {1}, {0x1p40})));
  CHECK(session.run().message().starts_with("input \"x\": the int64 value 1099511627776 does not fit"));
  CHECK(mismatch(run_on(session, tensor_of(i64, {1}, {-4})), tensor_of(i64, {1}, {-7})) == "");
}

TEST_CASE("synchronisation validation is on: it reports a plan without its barriers") {
  std::string messages;
  const Device device =
      must(Device::create({.on_validation_message = [&](std::string_view text) { messages += text; }}));
  Example e;
  e.output(e.conv(e.input({1, 4, 3, 3}), 4));
  Plan plan = must(lower(e.graph(), {}));
  for (Dispatch& dispatch : plan.dispatches) dispatch.barrier_before = false;
  must(must(Executable::create(GpuContext::of(device), std::move(plan)))->run());
  CHECK(messages.find("SYNC-HAZARD") != std::string::npos);
}

TEST_CASE("a segmentation network is right under the default tuning of every GPU") {
  Example e;
  const Value stem = e.relu(e.conv(e.transpose(e.input({1, 65, 67, 3}), {0, 3, 1, 2}), 16, 3));
  const Value wide = e.relu(e.conv(e.relu(e.conv(e.relu(e.conv(stem, 48)), 48, 3, 48)), 48, 5, 48));
  const Value features = max_pool(e.conv(wide, 16) + stem, {3, 3});
  const Value context = resize(mean(features, {2, 3}, true), {2, 3}, {features.dim(2), features.dim(3)});
  e.output(softmax(resize(e.conv(concat({context, features}, 1), 21), {2, 3}, {80, 90}), 1));
  check_with_every_family(e.graph(), e.inputs(), run_on_cpu(e.graph(), e.inputs()));
}

TEST_CASE("ArgMax of a resize never stores the large logits") {
  for (const auto mode : {op::Resize::Mode::nearest, op::Resize::Mode::linear}) {
    Example e;
    // Whole numbers and a scale of 4 keep every blend exact, so ties are true ties.
    const Value logits = e.input({2, 21, 9, 7}, {.low = -20, .high = 20, .whole = true});
    e.output(argmax(e.node(op::Resize{.sizes = {2, 21, 36, 28}, .mode = mode}, {logits}), 1));
    CHECK(must(lower(e.graph(), {})).peak_live_bytes == 2 * 24 * 9 * 7 * 4);
    check_on_vulkan(e.graph(), e.inputs(), run_on_cpu(e.graph(), e.inputs()));
  }
}

TEST_CASE("ArgMax reads an input above the binding limit in windows") {
  for (const Shape& shape : {Shape{37, 50, 3}, Shape{2, 301, 7}, Shape{1, 5000, 1}}) {
    for (const bool last : {false, true}) {
      INFO(to_string(shape), " last of ties: ", last);
      Example e;
      e.output(argmax(e.input(shape, {.low = -9, .high = 9, .whole = true}), 1, {.last_of_ties = last}));
      Plan plan = must(lower(e.graph(), {.device = {.max_buffer_bytes = 4096}}));
      CHECK(plan.dispatches.size() > 3);
      const auto executable = must(Executable::create(GpuContext::of(validated_device()), std::move(plan)));
      must(to_gpu_words(e.inputs()[0], executable->words(executable->plan().inputs[0])));
      must(executable->run());
      Tensor got = must(Tensor::zeros(i32, {shape[0], shape[2]}));
      from_gpu_words(executable->words(executable->plan().outputs[0]), got);
      CHECK(mismatch(got, run_on_cpu(e.graph(), e.inputs())[0]) == "");
    }
  }
}

}  // namespace
}  // namespace vkc

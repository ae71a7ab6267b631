#include "frames/streams.h"

#include <doctest/doctest.h>

#include "builder/control_flow.h"

namespace vkc {

Tensor filled(float value, const Shape& shape) {
  return must(Tensor::from_values(shape, std::vector<float>(element_count(shape), value)));
}

bool same_bits(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() && std::ranges::equal(a.bytes(), b.bytes());
}

Model scaler(const Dim& size) {
  Builder builder;
  const Value gain = builder.parameter("gain", 2);
  builder.output("y", builder.input("x", f32, {size}) * gain);
  return must(compile(builder));
}

Model selector() {
  Builder builder;
  const Value x = builder.input("x", f32, {4});
  builder.output("y", compress(x, greater(x, 0), 0));
  builder.output("count", sum(cast(greater(x, 0), i32), {0}));
  return must(compile(builder));
}

Model doubler() {
  Builder builder;
  const Value x = builder.input("x", f32, {4});
  const auto is_small = [](const Value& value) { return less(sum(value, {0}), 100); };
  const LoopBody body = [&](const Value&, const Values& carried) {
    const Value doubled = carried[0] * 2;
    return Values{is_small(doubled), doubled};
  };
  builder.output("y", repeat({}, is_small(x), {x}, body)[0]);
  return must(compile(builder));
}

std::optional<float> step(Stream& stream, Pace pace) {
  must(stream.advance(pace));
  must(stream.scheduler().wait());
  const std::optional<StreamResult> result = stream.latest();
  return result ? std::optional(must(result->read("y")).values<float>()[0]) : std::nullopt;
}

Finished run_frame(Stream& stream, const Tensor& frame, Pace pace) {
  const std::uint64_t tag = stream.stats().submitted + 1000;
  must(stream.submit(frame, tag));
  for (int frames = 1;; ++frames) {
    REQUIRE(frames < 1000);
    must(stream.advance(pace));
    must(stream.scheduler().wait());
    if (const auto result = stream.latest(); result && result->tag() == tag) return {*result, frames};
  }
}

}  // namespace vkc

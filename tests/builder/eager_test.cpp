#include "vkc/eager.h"

#include <cmath>
#include <functional>

#include "compiler/checks.h"
#include "model/model_access.h"
#include "support/callers_vulkan.h"
#include "support/vulkan_check.h"

namespace vkc {
namespace {

DeviceTensor uploaded(const Shape& shape, const Floats& values) {
  return must(DeviceTensor::upload(validated_device(), tensor_of(f32, shape, values)));
}

Floats read(const DeviceTensor& tensor) { return to_doubles(must(tensor.read())); }

TEST_CASE("a call is planned anew only when its function, shapes or plain arguments change") {
  Eager eager(validated_device());
  const DeviceTensor x = uploaded({2, 2}, {1, -2, 3, 4});
  const auto times = std::multiplies<>();
  CHECK(read(must(eager.run(times, x, 2.0))) == Floats{2, -4, 6, 8});
  CHECK(read(must(eager.run(times, uploaded({2, 2}, {0, 1, 2, 3}), 2.0))) == Floats{0, 2, 4, 6});
  CHECK(eager.plan_count() == 1);
  CHECK(read(must(eager.run(times, x, 3.0))) == Floats{3, -6, 9, 12});
  CHECK(must(eager.run(times, must(x.reshaped({4})), 3.0)).shape() == Shape{4});
  CHECK(read(must(eager.run(relu, x))) == Floats{1, 0, 3, 4});
  CHECK(read(must(eager.run(sign, x))) == Floats{1, -1, 1, 1});
  CHECK(eager.plan_count() == 5);
  for (const double factor : {0.5, 2.0}) CHECK(read(must(eager.run(times, x, Varying(factor))))[0] == factor);
  CHECK(eager.plan_count() == 6);
}

TEST_CASE("a function may take the builder or text, and give several results") {
  Eager eager(validated_device());
  CHECK(read(must(eager.run(arange, 3, i32))) == Floats{0, 1, 2});
  const DeviceTensor x = uploaded({2, 2}, {1, 5, 3, 2});
  const auto contract = [](std::string_view equation, const Value& a) { return einsum(equation, {a}); };
  CHECK(read(must(eager.run(contract, "ij->i", x))) == Floats{6, 5});
  CHECK(read(must(eager.run(contract, "ij->j", x))) == Floats{4, 7});

  const auto best = [](const Value& a) {
    const TopKResult top = top_k(a, 1, 1);
    return std::vector{top.values, top.indices};
  };
  CHECK(must(Eager::result_type(best, TensorType{f32, {7, 2}})) == Types{{f32, {7, 1}}, {i32, {7, 1}}});
  const std::vector<DeviceTensor> results = must(eager.run(best, uploaded({2, 2}, {0, 0, 0, 0})));
  must(eager.run_into({results[0], results[1]}, best, x));
  CHECK(read(results[0]) == Floats{5, 3});
  CHECK(read(results[1]) == Floats{1, 0});
}

TEST_CASE("a result may overwrite its own argument, also through a reshaped handle") {
  Eager eager(validated_device());
  Floats numbers(4096);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<double>(i);
  const DeviceTensor x = uploaded({4096}, numbers);
  must(eager.run_into(
      must(x.reshaped({64, 64})),
      [](const Value& a) {
        return reshape(flip(a, 0), {64, 64});
      },
      x));
  std::reverse(numbers.begin(), numbers.end());
  CHECK(read(x) == numbers);
}

TEST_CASE("a repeated call plans nothing, allocates nothing and reads nothing back") {
  for (const CallersVulkan* app : CallersVulkan::integrated_and_discrete()) {
    Eager eager(app->device());
    const Dims dims = {4, 6};
    const DeviceTensor noise = must(DeviceTensor::zeros(app->device(), f32, {4, 6}));
    const DeviceTensor best = must(DeviceTensor::zeros(app->device(), i32, {4}));
    const auto frame = [&](int seed) {
      must(eager.run_into(noise, random_normal, Varying(seed), dims));
      must(eager.run_into(noise, std::multiplies<>(), noise, Varying(seed * 0.5)));
      must(eager.run_into(
          best, [](const Value& x, int axis) { return argmax(x, axis); }, noise, 1));
      must(app->device().wait());
    };
    const auto allocations_of = [&](int seed) {
      const Watch watch;
      frame(seed);
      return std::pair(watch.heap_allocations, watch.vulkan_allocations);
    };
    const auto [heap, vulkan] = allocations_of(1);
    CHECK(heap > 0);
    CHECK(vulkan > 0);
    const auto readbacks = app->device().transfers().readbacks;
    frame(2);
    for (const int seed : {3, 4, 5}) {
      const auto [later_heap, later_vulkan] = allocations_of(seed);
      CHECK(later_heap == 0);
      CHECK(later_vulkan == 0);
    }
    CHECK(app->device().transfers().readbacks == readbacks);
  }
}

TEST_CASE("the cache keeps only the latest plans, and one may go while its work is under way") {
  Eager eager(validated_device(), 2);
  const DeviceTensor x = uploaded({1}, {0});
  for (const double added : {1, 2, 3, 1, 2}) must(eager.run_into(x, std::plus<>(), x, added));
  CHECK(eager.plan_count() == 2);
  CHECK(read(x) == Floats{9});
}

TEST_CASE("a call that cannot be right is refused, and the next one works") {
  Eager eager(validated_device());
  const DeviceTensor x = uploaded({3}, {1, 0, 3});
  const DeviceTensor y = uploaded({2}, {1, 2});
  check_refused(eager.run(std::plus<>(), x, y), "add: shapes 3 and 2");
  check_refused(eager.run_into(y, relu, x), "expected a tensor of float32 3, found float32 2");
  check_refused(eager.run_into({x, y}, relu, x), "tensors for 1 result(s), found 2");
  check_refused(eager.run(relu, DeviceTensor()), "argument 1: expected a tensor");
  check_refused(eager.run(relu, TensorType{f32, {3}}), "serves only result_type");
  check_refused(eager.run(nonzero, x), "depends on the data");
  const auto count_up = [](const Value& a) {
    return sum(arange(Builder::of(a), counted_size(cast(a[2], i32), 2)), {0});
  };
  CHECK_FALSE(eager.run(count_up, x).ok());
  CHECK(read(must(eager.run(relu, x))) == Floats{1, 0, 3});
}

Tensor noise_on_cpu(Value (*function)(const Value&, const Dims&), double seed, int64_t count) {
  Builder builder;
  builder.output("y", function(builder.scalar(seed, i32), {count}));
  const Model model = must(compile(builder));
  CHECK(ModelAccess::graph(model).nodes().size() == 1);
  return run_on_cpu(ModelAccess::graph(model), {})[0];
}

TEST_CASE("uniform noise is Philox, with the same bits on the CPU and the GPU, from one plan") {
  // The published answer of Philox4x32-10 for a counter and key of zeros.
  Floats known;
  for (const uint32_t word : {0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U})
    known.push_back(std::ldexp(word >> 8, -24));
  CHECK(to_doubles(noise_on_cpu(random_uniform, 0, 4)) == known);

  Eager eager(validated_device());
  for (const int seed : {0, 1, -7}) {
    CHECK(read(must(eager.run(random_uniform, Varying(seed), Dims{1001}))) ==
          to_doubles(noise_on_cpu(random_uniform, seed, 1001)));
  }
  CHECK(eager.plan_count() == 1);
}

TEST_CASE("normal noise has the moments of a normal distribution, and agrees between the CPU and the GPU") {
  constexpr int64_t count = 100'001;
  const Floats expected = to_doubles(noise_on_cpu(random_normal, 5, count));
  Eager eager(validated_device());
  const Floats found = read(must(eager.run(random_normal, Varying(5), Dims{count})));
  double worst = 0;
  std::array<double, 5> moments = {};
  for (size_t i = 0; i < found.size(); ++i) {
    worst = std::max(worst, std::abs(found[i] - expected[i]));
    for (size_t power = 0; power < moments.size(); ++power)
      moments[power] += std::pow(found[i], power) / count;
  }
  CHECK(worst < 1e-5);
  // Each bound is about four standard errors.
  CHECK(std::abs(moments[1]) < 0.013);
  CHECK(std::abs(moments[2] - 1) < 0.018);
  CHECK(std::abs(moments[3]) < 0.05);
  CHECK(std::abs(moments[4] - 3) < 0.13);
}

}  // namespace
}  // namespace vkc

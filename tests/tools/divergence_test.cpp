// A back end with faults of our choosing stands in for Vulkan.
#include "checking/divergence.h"

#include <doctest/doctest.h>

#include "model/model_access.h"
#include "support/example.h"
#include "vkc/functions.h"

namespace vkc::cli {
namespace {

enum class When { always, fused };

/// Adds `offset` to the result of the node with this origin.
Runner faulty(const std::string& origin, double offset, When when) {
  return [=](const Model& model, TensorSpan inputs) -> Result<Tensors> {
    const Graph& graph = ModelAccess::graph(model);
    Builder builder;
    Values arguments;
    for (const auto& [name, type, default_value, is_image] : model.inputs())
      arguments.push_back(builder.input(name, type.dtype, type.dims));
    const Values results = replay(BuilderState::of(builder), graph, arguments, {}, [&](const Site& site) {
      if (site.node.origins != Origins{origin}) return Value();
      if (when == When::fused && !site.is_used_once(site.inputs[0])) return Value();
      return vkc::apply(site.node.op, site.inputs) + offset;
    });
    for (size_t i = 0; i < results.size(); ++i) builder.output(model.outputs()[i].name, results[i]);
    return run_on_cpu(BuilderState::of(builder).graph, inputs);
  };
}

/// Nodes "0" to "5" of a chain, whose floor gets whole numbers.
Comparison compare_chain(const Runner& run) {
  using enum ScalarOp;
  Example e;
  Value x = e.input({8}, {f32, 1, 9, true});
  for (const ScalarOp operation : {neg, abs, neg, floor, abs, sqrt}) x = e.map(operation, {x});
  e.output(x);
  return must(compare_with_reference(ModelAccess::create(e.graph()), e.inputs(), run));
}

Origins origins_of(const std::optional<Difference>& difference) {
  return difference ? difference->origins : Origins();
}

TEST_CASE("a fault is traced to its node, also if it needs fusion to show") {
  for (const When when : {When::always, When::fused}) {
    for (const std::string origin : {"1", "2", "3", "4", "5"}) {
      INFO(origin);
      const Comparison found = compare_chain(faulty(origin, 2, when));
      CHECK(origins_of(found.fault) == Origins{origin});
      CHECK(found.needs_fusion == (when == When::fused));
    }
  }
}

TEST_CASE("a rounding difference that flips a discrete result is no fault") {
  const Comparison found = compare_chain(faulty("2", -1e-5, When::always));
  CHECK(origins_of(found.fault).empty());
  CHECK(origins_of(found.amplifier) == Origins{"3"});
  CHECK(!found.output_errors[0].empty());
}

TEST_CASE("a fault is found even if the outputs hide it") {
  const Comparison found = compare_chain(faulty("2", 0.5, When::always));
  CHECK(origins_of(found.fault) == Origins{"2"});
  CHECK(found.output_errors[0].empty());
}

}  // namespace
}  // namespace vkc::cli

#include "dynamic/checks.h"

#include "blob/blob.h"
#include "model/model_access.h"
#include "passes/passes.h"
#include "passes/specialize.h"
#include "support/compare.h"
#include "support/vulkan_check.h"

namespace vkc {
namespace {

std::string failure_of(Result<Session> created, const Graph& graph, const Tensors& inputs) {
  Session session = must(std::move(created));
  for (size_t i = 0; i < inputs.size(); ++i) must(session.set_input(graph.inputs()[i].name, inputs[i]));
  return session.run().message();
}

}  // namespace

void check_both(const Example& example, const Tensors& inputs, const Tensors& expected) {
  const std::vector<std::byte> blob = must(write_blob(must(optimize(example.graph()))));
  const Graph graph = must(read_blob(blob));
  const Tensors results = run_on_cpu(graph, inputs);
  for (size_t i = 0; i < expected.size(); ++i)
    CHECK_MESSAGE(mismatch(results[i], expected[i]) == "", "output ", i);
  std::vector<Shape> shapes;
  for (const Tensor& input : inputs) shapes.push_back(input.shape());
  check_on_vulkan(must(specialize(graph, shapes)), inputs, results);
}

std::string failure_on_vulkan(const Example& example, const Tensors& inputs) {
  return failure_of(ModelAccess::create(example.graph()).create_session(validated_device()), example.graph(),
                    inputs);
}

void check_both_fail(const Example& example, const Tensors& inputs, const char* text) {
  const Model model = ModelAccess::create(example.graph());
  CHECK(failure_of(model.create_cpu_session(), example.graph(), inputs).c_str() == doctest::Contains(text));
  CHECK(failure_on_vulkan(example, inputs).c_str() == doctest::Contains(text));
}

}  // namespace vkc

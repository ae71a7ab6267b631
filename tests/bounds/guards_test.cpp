#include <doctest/doctest.h>

#include "core/elements.h"
#include "cpu/interpreter.h"
#include "gpu/executable.h"
#include "hostile_cases.h"
#include "session/outputs.h"
#include "support/compare.h"
#include "support/example.h"
#include "support/vulkan_check.h"

namespace vkc {
namespace {

/// Gives the same inputs for the CPU.
Tensors fill_inputs(const Executable& executable, std::mt19937& random) {
  Tensors inputs;
  for (const HostTensor& input : executable.plan().inputs) {
    fill_with_hostile_words(executable.words(input), input.dtype, random);
    Tensor& tensor = inputs.emplace_back(must(Tensor::zeros(input.dtype, input.shape)));
    if (input.image_words == 0) from_gpu_words(executable.words(input), tensor);
  }
  return inputs;
}

TEST_CASE("on hostile data, kernels leave their guards alone and agree with the CPU") {
  for (const HostileCase& one : hostile_cases()) {
    INFO(std::string(one.name));
    const Graph graph = one.graph();
    const auto executable =
        must(Executable::create(GpuContext::of(validated_device()), one.plan(validated_device(), true)));
    poison_host_memory(*executable);
    std::mt19937 random;
    for (int round = 0; round < hostile_rounds; ++round) {
      const Result<Tensors> expected = interpret(graph, fill_inputs(*executable, random));
      must(executable->run());
      Tensors found(graph.outputs().size());
      REQUIRE(read_outputs(*executable, found).code() == expected.status().code());
      for (size_t i = 0; one.is_exact && expected && i < found.size(); ++i)
        CHECK(mismatch(found[i], (*expected)[i]) == "");
    }
    check_guards(*executable);
  }
}

}  // namespace
}  // namespace vkc

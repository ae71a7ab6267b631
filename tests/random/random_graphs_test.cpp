#include <doctest/doctest.h>

#include <cstdlib>

#include "passes/passes.h"
#include "support/random_graph.h"
#include "support/vulkan_check.h"

namespace vkc {
namespace {

unsigned setting(const char* name, unsigned fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoul(text) : fallback;
}

TEST_CASE("random graphs, optimised and run on Vulkan, agree with the reference as written") {
  const unsigned first = setting("VKC_FIRST_SEED", 0), count = setting("VKC_SEEDS", 40);
  REQUIRE(count > 0);
  for (unsigned seed = first; seed < first + count; ++seed) {
    INFO("seed ", seed);
    Example e(seed);
    build_random_graph(e, seed, 12);
    check_on_vulkan(must(optimize(e.graph())), e.inputs(), run_on_cpu(e.graph(), e.inputs()));
  }
}

}  // namespace
}  // namespace vkc

// Assertions that the compiler's tests share.
#pragma once

#include <doctest/doctest.h>

#include "core/elements.h"
#include "core/errors.h"
#include "support/compare.h"
#include "support/example.h"

namespace vkc {

template <class Outcome>
void check_refused(const Outcome& outcome, const std::string& words) {
  const std::string& message = status_of(outcome).message();
  CHECK_MESSAGE(message.find(words) != std::string::npos, "expected \"", words, "\" in \"", message, '"');
}

inline void check_same_results(const Graph& graph, const Example& example) {
  const Tensors want = run_on_cpu(example.graph(), example.inputs());
  const Tensors got = run_on_cpu(graph, example.inputs());
  REQUIRE(got.size() == want.size());
  for (size_t i = 0; i < want.size(); ++i) {
    CHECK(mismatch(got[i], want[i]) == "");
    CHECK(graph.outputs()[i].name == example.graph().outputs()[i].name);
    CHECK(graph.type(graph.outputs()[i].id) == example.graph().type(example.graph().outputs()[i].id));
  }
}

}  // namespace vkc

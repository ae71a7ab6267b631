// Passes look past some failures, and must not take a lack of memory for one of those.
#include "checks.h"
#include "passes/passes.h"
#include "passes/specialize.h"
#include "support/heap.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

class OneFailingAllocation final : HeapListener {
 public:
  explicit OneFailingAllocation(int64_t number) : left_(number) { heap_listener = this; }
  OneFailingAllocation(const OneFailingAllocation&) = delete;
  OneFailingAllocation& operator=(const OneFailingAllocation&) = delete;
  ~OneFailingAllocation() { heap_listener = nullptr; }
  bool has_failed() const { return left_ < 0; }

 private:
  bool allows() override { return left_-- != 0; }
  void note_allocated(void* /*memory*/) override {}
  void note_freed(void* /*memory*/) override {}

  int64_t left_;
};

TEST_CASE("whichever allocation of the passes fails, the outcome is out_of_memory or the right graph") {
  Example e;
  const Value condition = e.input(tensor_of(boolean, {}, {1}));
  const Value x = e.symbolic_input({Dim::symbol("n")}, {3});
  e.output(choose(
               condition, [&] { return std::vector{-x}; }, [&] { return std::vector{x}; })[0] *
           1);
  const std::array shapes = {Shape{}, Shape{3}};
  int refusals = 0;
  bool has_failed = true;
  for (int64_t number = 0; has_failed; ++number) {
    const Result<Graph> graph = without_exceptions([&]() -> Result<Graph> {
      const OneFailingAllocation heap(number);
      VKC_ASSIGN(const Graph simpler, simplify(e.graph()));
      Result<Graph> specialized = specialize(simpler, shapes);
      has_failed = heap.has_failed();
      return specialized;
    });
    INFO("allocation ", number, ": ", graph.status().message());
    refusals += graph ? 0 : 1;
    if (!graph) REQUIRE(graph.status().code() == StatusCode::out_of_memory);
    if (graph) CHECK(mismatch(run_on_cpu(*graph, e.inputs())[0], run_on_cpu(e.graph(), e.inputs())[0]) == "");
  }
  CHECK(refusals > 100);
}

TEST_CASE("whichever allocation of compile fails, it throws nothing") {
  Builder builder;
  builder.output("y", -builder.input("x", f32, {3}) * 2);
  int refusals = 0;
  bool has_failed = true;
  for (int64_t number = 0; has_failed; ++number) {
    const Status status = [&] {
      const OneFailingAllocation heap(number);
      const Result<Model> model = compile(builder);
      has_failed = heap.has_failed();
      return model.status();
    }();
    refusals += status.ok() ? 0 : 1;
    if (!status.ok()) REQUIRE(status.code() == StatusCode::out_of_memory);
  }
  CHECK(refusals > 10);
}

}  // namespace
}  // namespace vkc

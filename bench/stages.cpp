// Prints the milliseconds of CPU time that an ONNX file takes to compile, its blob to load, and that to plan.
#include <ctime>
#include <utility>

#include "blob/blob.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "passes/specialize.h"
#include "support.h"
#include "vkc/onnx.h"

int main(int count, char** words) {
  using namespace vkc;
  using bench::must;
  const bench::Arguments arguments(count, words);
  auto lap = [start = std::clock()]() mutable {
    const std::clock_t now = std::clock();
    fmt::print("{}\n", 1000.0 * static_cast<double>(now - std::exchange(start, now)) / CLOCKS_PER_SEC);
  };
  const std::vector<std::byte> blob =
      must(write_blob(ModelAccess::graph(must(import_onnx(arguments["--model"])))));
  lap();
  const Model model = must(Model::load_from_memory(blob));
  lap();
  std::vector<Shape> shapes;
  for (const TensorInfo& input : model.inputs()) shapes.push_back(bench::fixed_shape(input.type));
  must(lower(must(specialize(ModelAccess::graph(model), shapes)),
             {.tuning = default_tuning(GpuFamily::adreno)}));
  lap();
}

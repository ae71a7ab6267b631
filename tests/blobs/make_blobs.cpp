// vkc_make_blobs stored FILE       writes the blob that stands for this format version in tests/blobs
// vkc_make_blobs seeds FROM INTO   writes small blobs for a fuzzer to start from, and one for each ONNX file
#include <fmt/core.h>

#include "blobs/fixed_inputs.h"
#include "blobs/samples.h"
#include "checking/self_test_maker.h"
#include "core/files.h"
#include "model/model_access.h"
#include "support/random_graph.h"
#include "vkc/onnx.h"

namespace vkc {
namespace {

namespace fs = std::filesystem;

Builder literal_builder() {
  Builder builder;
  BuilderState::of(builder).folds_constants = false;
  return builder;
}

/// Writing a body leaves nodes behind that no blob can hold.
Builder without_dead_nodes(const Graph& graph) {
  Builder builder = literal_builder();
  const Signature signature = graph.signature();
  Values inputs;
  for (const TensorInfo& input : signature.inputs) inputs.push_back(builder.input(input));
  const Values outputs = replay(BuilderState::of(builder), graph, inputs, {});
  for (size_t i = 0; i < outputs.size(); ++i) builder.output(signature.outputs[i], outputs[i]);
  must(builder.status());
  return builder;
}

Builder builder_of(std::span<const Sample> samples) {
  Builder builder = literal_builder();
  BuilderState& state = BuilderState::of(builder);
  state.origins = {"sample"};
  for (const Sample& sample : samples) {
    for (const Value& result : sample(builder)) {
      const bool is_image = result.dtype() == u8 && result.rank() == 3;
      builder.output(TensorInfo{.name = std::to_string(state.graph.outputs().size()), .is_image = is_image},
                     result);
    }
  }
  must(builder.status());
  return without_dead_nodes(state.graph);
}

void save(const Graph& graph, const fs::path& path) { must(ModelAccess::create(graph).save(path)); }

void save_with_self_test(const Graph& graph, const fs::path& path) {
  const Tensors inputs = must(fixed_inputs(graph, stored_blob_size));
  const std::vector<std::optional<Tensor>> given(inputs.begin(), inputs.end());
  must(must(cli::add_self_test(ModelAccess::create(graph), given)).model.save(path));
}

/// The second half of its outputs are constants: what the first half must be.
void write_stored(const fs::path& path) {
  Builder builder = builder_of(all_samples());
  const Graph& graph = BuilderState::of(builder).graph;
  for (const Tensor& expected : run_on_cpu(graph, must(fixed_inputs(graph, stored_blob_size))))
    builder.output(std::to_string(graph.outputs().size()), builder.constant(expected));
  save_with_self_test(graph, path);
}

void write_seeds(const fs::path& models, const fs::path& folder) {
  int count = 0;
  const auto next_path = [&] { return folder / fmt::format("{}.vkc", count++); };
  for (const fs::path& path : fs::directory_iterator(models)) {
    if (path.extension() == ".onnx") must(must(import_onnx(path)).save(next_path()));
  }
  for (const Sample& sample : all_samples())
    save(BuilderState::of(builder_of({&sample, 1})).graph, next_path());
  for (unsigned seed = 0; seed < 20; ++seed) {
    Example example(seed);
    build_random_graph(example, seed, 5);
    (seed % 2 == 0 ? save : save_with_self_test)(example.graph(), next_path());
  }
}

}  // namespace
}  // namespace vkc

int main(int count, char** words) try {
  const std::string_view purpose = count > 1 ? words[1] : "";
  if (purpose == "stored" && count == 3) {
    vkc::write_stored(words[2]);
  } else if (purpose == "seeds" && count == 4) {
    vkc::write_seeds(words[2], words[3]);
  } else {
    throw std::invalid_argument("expected stored FILE, or seeds FROM INTO");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "vkc_make_blobs: %s\n", error.what());
  return 1;
}

// Needs VKC_MODEL_CASES: a folder of ONNX test folders.
#include <doctest/doctest.h>

#include <cstdlib>

#include "commands/inputs.h"
#include "commands/loading.h"
#include "core/elements.h"
#include "frames/streams.h"

namespace vkc {
namespace {

namespace fs = std::filesystem;

Tensors inputs_of(const Model& model, const fs::path& folder) {
  std::vector<std::string> files;
  for (size_t i = 0; i < model.inputs().size(); ++i) {
    const fs::path file = folder / "test_data_set_0" / ("input_" + std::to_string(i) + ".pb");
    if (fs::exists(file)) files.push_back(file.string());
  }
  return must(cli::given_or_random_inputs(model, files));
}

Tensors halved(Tensors inputs) {
  std::vector<double> values = to_doubles(inputs[0]);
  for (double& value : values) value /= 2;
  inputs[0] = must(make_tensor(inputs[0].dtype(), inputs[0].shape(), values));
  return inputs;
}

Tensors run_whole(Session& session, const Model& model, const Tensors& inputs) {
  must(cli::set_inputs(session, model, inputs));
  must(session.run());
  Tensors outputs;
  for (const TensorInfo& output : model.outputs()) outputs.push_back(must(session.output(output.name)));
  return outputs;
}

void check_model(const Device& device, const fs::path& folder) {
  const Model model = must(cli::load_model({.path = (folder / "model.onnx").string()}));
  // Runs take turns with two inputs, so that a piece that was skipped cannot find its answer in memory.
  const Tensors given = inputs_of(model, folder);
  const std::array inputs = {given, halved(given)};
  Session session = must(model.create_session(device));
  const std::array expected = {run_whole(session, model, inputs[0]), run_whole(session, model, inputs[1])};
  CHECK_FALSE(std::ranges::equal(expected[0], expected[1], same_bits));

  Stream stream = must(model.create_stream(device, {.frame_input = model.inputs()[0].name}));
  size_t turn = 0;
  // Nor in its slot: while the earlier results are held, each run gets a fresh one.
  std::vector<StreamResult> held;
  for (const int chunks : {2, 8, 64}) {
    CAPTURE(chunks);
    for (size_t i = 1; i < given.size(); ++i) must(stream.set_input(model.inputs()[i].name, given[i]));
    const auto [result, frames] = run_frame(stream, inputs[turn][0], Pace::frames_per_result(chunks));
    // Fewer where the model has fewer workgroups, and more where it waits for conditions.
    CHECK(frames >=
          std::min(chunks, must(stream.forecast(Pace::frames_per_result(chunks))).frames_per_result));
    CHECK(frames >= 2);
    for (size_t i = 0; i < model.outputs().size(); ++i)
      CHECK(same_bits(must(result.read(model.outputs()[i].name)), expected[turn][i]));
    held.push_back(result);
    turn = 1 - turn;
  }
}

TEST_CASE("every model gives the same bits in 2, 8 and 64 chunks as whole") {
  const char* cases = std::getenv("VKC_MODEL_CASES");
  REQUIRE(cases != nullptr);
  const Device device = must(Device::create());
  int models = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(cases)) {
    if (!entry.is_directory()) continue;
    CAPTURE(entry.path().filename().string());
    check_model(device, entry.path());
    ++models;
  }
  CHECK(models >= 18);
}

}  // namespace
}  // namespace vkc

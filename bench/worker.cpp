// vkc's worker, as protocol.py describes. Without --model it only describes the device.
#include <fstream>
#include <numeric>

#include "model/vulkan_session.h"
#include "session/engine.h"
#include "support.h"
#include "vkc/tune.h"

namespace vkc::bench {
namespace {

namespace fs = std::filesystem;

fs::path numbered(const fs::path& folder, const std::string& role, std::size_t position) {
  return folder / (role + "_" + std::to_string(position) + ".bin");
}

Tensor read_tensor(const fs::path& path, const TensorType& type) {
  Tensor tensor = must(Tensor::zeros(type.dtype, fixed_shape(type)));
  const std::span<std::byte> bytes = tensor.mutable_bytes();
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    fail("cannot read " + path.string());
  }
  return tensor;
}

void write_tensor(const fs::path& path, const Tensor& tensor) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(tensor.bytes().data()), std::ssize(tensor.bytes()));
  if (!file.flush()) fail("cannot write " + path.string());
}

class Runner {
 public:
  Runner(const Device& device, const Arguments& arguments)
      : model_(must(Model::load(fs::path(arguments["--model"]) / "model.vkc"))),
        session_(must(
            create_session_with(model_, device, arguments.session_options(), arguments.forced_tuning()))) {
    for (const TensorInfo& input : model_.inputs()) {
      inputs_.push_back(read_tensor(numbered(arguments["--model"], "input", inputs_.size()), input.type));
    }
  }

  /// From inputs in host memory to outputs in host memory.
  std::vector<Tensor> run() {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      must(session_.set_input(model_.inputs()[i].name, inputs_[i]));
    }
    must(session_.run());
    std::vector<Tensor> outputs;
    for (const TensorInfo& output : model_.outputs()) outputs.push_back(must(session_.output(output.name)));
    return outputs;
  }

  double host_ms() {
    const auto start = Clock::now();
    run();
    return milliseconds_since(start);
  }

  double gpu_ms() const {
    const std::vector<double> times = must(SessionAccess::engine(session_).profile());
    return std::accumulate(times.begin(), times.end(), 0.0);
  }

  void describe_plan() const {
    const Plan& plan = *SessionAccess::engine(session_).plan();
    tell("arena_bytes", plan.arena_bytes + plan.image_bytes);
    tell("peak_live_bytes", plan.peak_live_bytes);
    tell("working_bytes", plan.arena_bytes + plan.image_bytes + plan.host_bytes);
  }

 private:
  Model model_;
  Session session_;
  std::vector<Tensor> inputs_;
};

void serve(const Device& device, const Arguments& arguments) {
  const auto start = Clock::now();
  if (!arguments["--cache"].empty()) must(load_cache(device, arguments["--cache"]));
  Runner runner(device, arguments);
  {
    const std::vector<Tensor> outputs = runner.run();
    tell("load_ms", milliseconds_since(start));
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      write_tensor(numbered(arguments["--output"], "output", i), outputs[i]);
    }
  }
  if (!arguments["--cache"].empty()) must(save_cache(device, arguments["--cache"]));
  runner.describe_plan();
  answer_requests([&](bool on_gpu) { return on_gpu ? runner.gpu_ms() : runner.host_ms(); });
}

}  // namespace
}  // namespace vkc::bench

int main(int argc, char** argv) {
  using namespace vkc::bench;
  const Arguments arguments(argc, argv);
  const vkc::Device device = must(vkc::Device::create());
  tell("name", device.info().name);
  tell("driver", device.info().driver);
  tell("kind", device.info().kind);
  if (arguments["--model"].empty()) {
    tell("count", must(vkc::Device::list()).size());
    std::puts("");
  } else {
    serve(device, arguments);
  }
}

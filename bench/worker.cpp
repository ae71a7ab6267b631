// The vkc side of against_ncnn.py, written as an app would be.
//
//   vkc_bench_worker MODEL.vkc DEVICE_NAME FOLDER
//
// Runs the model once, from FOLDER/input_K.bin to FOLDER/output_K.bin, and prints the driver. For each empty
// line of standard input it then runs again and prints the milliseconds from host memory to host memory.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "vkc/model.h"

namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "vkc_bench_worker: %s\n", message.c_str());
  std::exit(1);
}

void check(const vkc::Status& status) {
  if (!status) fail(status.message());
}

template <class T>
T unwrap(vkc::Result<T> result) {
  check(result.status());
  return *std::move(result);
}

vkc::Device device_named(const std::string& name) {
  const std::vector<vkc::DeviceInfo> devices = unwrap(vkc::Device::list());
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (devices[i].name == name) return unwrap(vkc::Device::create({.index = i}));
  }
  fail("no device is named " + name);
}

fs::path numbered(const fs::path& folder, const std::string& role, std::size_t position) {
  return folder / (role + "_" + std::to_string(position) + ".bin");
}

vkc::Tensor read_tensor(const fs::path& path, const vkc::TensorType& type) {
  vkc::Shape shape;
  for (const vkc::Dim& dim : type.dims) {
    if (!dim.is_static()) fail("the model has a symbolic input shape; compile it with --shape");
    shape.push_back(dim.value());
  }
  vkc::Tensor tensor = unwrap(vkc::Tensor::zeros(type.dtype, shape));
  const std::span<std::byte> bytes = tensor.mutable_bytes();
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    fail("cannot read " + path.string());
  }
  return tensor;
}

void write_tensor(const fs::path& path, const vkc::Tensor& tensor) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(tensor.bytes().data()), std::ssize(tensor.bytes()));
  if (!file.flush()) fail("cannot write " + path.string());
}

std::vector<vkc::Tensor> run(const vkc::Model& model, vkc::Session& session,
                             const std::vector<vkc::Tensor>& inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) check(session.set_input(model.inputs()[i].name, inputs[i]));
  check(session.run());
  std::vector<vkc::Tensor> outputs;
  for (const vkc::TensorInfo& output : model.outputs())
    outputs.push_back(unwrap(session.output(output.name)));
  return outputs;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) fail("expected MODEL.vkc DEVICE_NAME FOLDER");
  const fs::path folder = argv[3];
  const vkc::Model model = unwrap(vkc::Model::load(argv[1]));
  const vkc::Device device = device_named(argv[2]);
  vkc::Session session = unwrap(model.create_session(device));
  std::vector<vkc::Tensor> inputs;
  for (const vkc::TensorInfo& input : model.inputs()) {
    inputs.push_back(read_tensor(numbered(folder, "input", inputs.size()), input.type));
  }
  std::size_t position = 0;
  for (const vkc::Tensor& output : run(model, session, inputs)) {
    write_tensor(numbered(folder, "output", position++), output);
  }
  std::printf("%s\n", device.info().driver.c_str());
  while (std::fflush(stdout) == 0 && std::getchar() == '\n') {
    const auto start = std::chrono::steady_clock::now();
    run(model, session, inputs);
    std::printf("%f\n",
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
}

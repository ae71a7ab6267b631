// Runs operators one at a time on the GPU, into tensors that are made once. Only the printing reads back.
#include "vkc/eager.h"

#include <cstdio>
#include <functional>

#include "support.h"

using example::must;
using vkc::DeviceTensor;
using vkc::Value;

namespace {

DeviceTensor make(const vkc::Device& device, const vkc::TensorType& type) {
  vkc::Shape shape;
  for (const vkc::Dim& dim : type.dims) shape.push_back(dim.value());
  return must(DeviceTensor::zeros(device, type.dtype, shape));
}

void print(const char* name, const DeviceTensor& on_device) {
  const vkc::Tensor tensor = must(on_device.read());
  std::printf("%s", name);
  for (const float number : tensor.values<float>()) std::printf(" %.9g", number);
  for (const std::int32_t number : tensor.values<std::int32_t>()) std::printf(" %d", number);
  std::printf("\n");
}

}  // namespace

int main() {
  const vkc::Device device = example::open_device();
  vkc::Eager eager(device);

  const vkc::Dims size = {3, 2, 2};
  const vkc::Dims repeats = {1, 1, 2};
  const auto enlarge = [](const Value& x, int factor) {
    return resize(x, {1, 2}, {x.dim(1) * factor, x.dim(2) * factor});
  };
  const auto frame = [](const Value& x) { return pad(x, {0, 1, 1}, {0, 1, 1}); };
  const auto classify = [](const Value& x) { return argmax(x, 0); };

  // Shapes can be asked for before anything runs.
  const DeviceTensor noise = make(device, {vkc::f32, size});
  const DeviceTensor scaled = make(device, {vkc::f32, size});
  const DeviceTensor resized = make(device, must(vkc::Eager::result_type(enlarge, scaled, 2)));
  const DeviceTensor tiled = make(device, must(vkc::Eager::result_type(vkc::tile, resized, repeats)));
  const DeviceTensor padded = make(device, must(vkc::Eager::result_type(frame, tiled)));
  const DeviceTensor classes = make(device, must(vkc::Eager::result_type(classify, padded)));

  // The first round plans. The others allocate nothing, though the seed and the factor change.
  for (int round = 1; round <= 3; ++round) {
    must(eager.run_into(noise, vkc::random_uniform, vkc::Varying(round), size));
    must(eager.run_into(scaled, std::multiplies<>(), noise, vkc::Varying(0.5 * round)));
    must(eager.run_into(resized, enlarge, scaled, 2));
    must(eager.run_into(tiled, vkc::tile, resized, repeats));
    must(eager.run_into(padded, frame, tiled));
    must(eager.run_into(classes, classify, padded));
  }

  print("random", noise);
  print("mul", scaled);
  print("resize", resized);
  print("tile", tiled);
  print("pad", padded);
  print("argmax", classes);
  std::printf("plans %zu\n", eager.plan_count());
}

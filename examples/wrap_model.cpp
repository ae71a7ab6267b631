// Wraps an instance segmentation model so that it takes raw pixels, and reads its three outputs by name.
// The model takes float32 [1, 3, H, W] and gives `dets` (float32), `labels` (int64) and `masks` (float32).
#include <cstdio>
#include <numeric>

#include "support.h"
#include "vkc/functions.h"
#include "vkc/onnx.h"

using example::must;
using namespace vkc::indices;

namespace {

vkc::Result<vkc::Model> with_normalization(const vkc::Model& network) {
  vkc::Builder b;
  vkc::Value pixels = b.input("pixels", vkc::f32, network.inputs()[0].type.dims);
  pixels[{all, 0}] = (pixels[{all, 0}] - 103.53) / 57.375;
  pixels[{all, 1}] = (pixels[{all, 1}] - 116.28) / 57.12;
  pixels[{all, 2}] = (pixels[{all, 2}] - 123.675) / 58.395;

  const vkc::ValueList found = b.call(network, {pixels});
  for (const char* name : {"dets", "labels", "masks"}) b.output(name, found[name]);
  return vkc::compile(b);
}

/// Stands in for a camera frame.
vkc::Tensor gradient(const vkc::Dims& dims) {
  vkc::Shape shape;
  for (const vkc::Dim& dim : dims) shape.push_back(dim.is_static() ? dim.value() : 1);
  vkc::Tensor frame = must(vkc::Tensor::zeros(vkc::f32, shape));
  int next = 0;
  for (float& pixel : frame.mutable_values<float>()) pixel = static_cast<float>(next++ % 251);
  return frame;
}

}  // namespace

int main(int argc, char** argv) {
  const auto paths = example::arguments(argc, argv, {"MODEL.onnx", "WRAPPED.vkc"});
  const vkc::Model model = must(with_normalization(must(vkc::import_onnx(paths[0]))));
  must(model.save(paths[1]));

  vkc::Session session = must(model.create_session(example::open_device()));
  must(session.set_input("pixels", gradient(model.inputs()[0].type.dims)));
  must(session.run());

  const vkc::Tensor dets = must(session.output("dets"));
  const vkc::Tensor labels = must(session.output("labels"));
  const vkc::Tensor masks = must(session.output("masks"));
  std::printf("dets");
  for (const float number : dets.values<float>()) std::printf(" %.6g", number);
  std::printf("\nlabels");
  for (const std::int64_t label : labels.values<std::int64_t>()) std::printf(" %d", static_cast<int>(label));
  const std::span<const float> coverage = masks.values<float>();
  std::printf("\nmasks %.6g\n", std::accumulate(coverage.begin(), coverage.end(), 0.0));
}

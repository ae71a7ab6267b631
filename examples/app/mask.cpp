// A photo to a PNG of class numbers, with a model that takes RGB from -1 to 1 and is NHWC, as DeepLab is.
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <vkc/functions.h>
#include <vkc/functions/image.h>
#include <vkc/onnx.h>

#include <cstdio>
#include <memory>

namespace {

vkc::Result<vkc::Model> with_mask(const vkc::Model& network) {
  const vkc::Dims& size = network.inputs().at(0).type.dims;
  vkc::Builder builder;
  const auto input = vkc::image_to_tensor(builder.image_input("photo"), {.width = size.at(2),
                                                                         .height = size.at(1),
                                                                         .antialias = true,
                                                                         .mean = {127.5},
                                                                         .stddev = {127.5},
                                                                         .layout = vkc::TensorLayout::nhwc});
  const vkc::Value scores = builder.call(network, {input.tensor})[0];
  builder.output("mask", vkc::cast(vkc::argmax(scores, /*axis=*/3), vkc::u8));
  return vkc::compile(builder);
}

vkc::Result<vkc::Tensor> segment(const char* onnx_file, const vkc::ImageView& photo) {
  const auto network = vkc::import_onnx(onnx_file);
  if (!network) return network.status();
  const auto model = with_mask(*network);
  if (!model) return model.status();
  const auto device = vkc::Device::create();
  if (!device) return device.status();
  auto session = model->create_session(*device);
  if (!session) return session.status();
  if (auto status = session->set_input("photo", photo); !status) return status;
  if (auto status = session->run(); !status) return status;
  return session->output("mask");
}

int fail(const std::string& message) {
  std::fprintf(stderr, "mask: %s\n", message.c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return fail("expected MODEL.onnx PHOTO MASK.png");
  int width = 0;
  int height = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(stbi_load(argv[2], &width, &height, nullptr, 3),
                                                         stbi_image_free);
  if (!pixels) return fail(std::string(argv[2]) + ": " + stbi_failure_reason());
  const auto bytes = std::as_bytes(std::span(pixels.get(), std::size_t{3} * width * height));

  const auto mask = segment(argv[1], {{vkc::PixelFormat::rgb8, width, height}, bytes});
  if (!mask) return fail(mask.status().message());
  const auto side = [&](int axis) { return static_cast<int>(mask->shape()[axis]); };
  const bool written = stbi_write_png(argv[3], side(2), side(1), 1, mask->bytes().data(), 0) != 0;
  return written ? 0 : fail(std::string(argv[3]) + ": cannot write it");
}

// A photo of any size to an overlay of that size, with one upload and one readback.
//
// The model takes RGB from -1 to 1 and gives scores for each class, both NHWC, as DeepLab does.
#include <cstdint>
#include <cstdio>

#include "support.h"
#include "vkc/functions/image.h"
#include "vkc/onnx.h"

using example::must;

int main(int argc, char** argv) {
  const auto paths = example::arguments(argc, argv, {"MODEL.onnx", "PHOTO", "OVERLAY.png"});
  const vkc::Model network = must(vkc::import_onnx(paths[0]));
  const vkc::Dims& wanted = network.inputs().at(0).type.dims;

  vkc::Builder builder;
  const auto [tensor, mapping] =
      vkc::image_to_tensor(builder.image_input("photo"), {.width = wanted.at(2),
                                                          .height = wanted.at(1),
                                                          .antialias = true,
                                                          .mean = {127.5},
                                                          .stddev = {127.5},
                                                          .layout = vkc::TensorLayout::nhwc});
  const vkc::Value scores = builder.call(network, {tensor})[0];
  builder.image_output("overlay",
                       vkc::overlay({.values = scores, .layout = vkc::TensorLayout::nhwc}, mapping));
  const vkc::Model model = must(vkc::compile(builder));

  const vkc::Device device = example::open_device();
  vkc::Session session = must(model.create_session(device));
  must(session.set_input("photo", example::load_photo(paths[1])));
  must(session.run());
  example::save_png(paths[2], must(session.output("overlay")));

  const vkc::Transfers transfers = device.transfers();
  std::printf("%ju upload, %ju readback\n", std::uintmax_t{transfers.uploads},
              std::uintmax_t{transfers.readbacks});
}

// YOLOX on a photo of any size. Letterboxing, the network, decoding and suppression are one graph on the GPU,
// and only the boxes come back.
#include <cstdio>

#include "support.h"
#include "vkc/heads.h"
#include "vkc/onnx.h"

using example::must;

vkc::Result<vkc::Model> detector(const vkc::Model& yolox) {
  const vkc::Dims& dims = yolox.inputs()[0].type.dims;
  const vkc::InputSize size = {dims[3], dims[2]};
  vkc::Builder builder;
  const auto [tensor, mapping] =
      vkc::image_to_tensor(builder.image_input("photo"), {.width = size.width,
                                                          .height = size.height,
                                                          .fit = vkc::Fit::letterbox,
                                                          .anchor = vkc::Anchor::top_left,
                                                          .channels = vkc::ColourChannels::bgr,
                                                          .pad = {114}});
  const vkc::Candidates candidates = vkc::decode_yolox(builder.call(yolox, {tensor})[0], size);
  vkc::output_detections(
      vkc::detect(candidates, mapping, {.score_threshold = builder.parameter("least_score", 0.25)}));
  return vkc::compile(builder);
}

void print_boxes(const vkc::Session& session) {
  const vkc::Tensor boxes = must(session.output("boxes"));
  const vkc::Tensor scores = must(session.output("scores"));
  const vkc::Tensor labels = must(session.output("labels"));
  for (std::int64_t i = 0; i < scores.size(); ++i) {
    const auto box = boxes.values<float>().subspan(4 * i, 4);
    std::printf("class %d score %.3f box %.2f %.2f %.2f %.2f\n", labels.values<std::int32_t>()[i],
                scores.values<float>()[i], box[0], box[1], box[2], box[3]);
  }
}

int main(int argc, char** argv) {
  const auto paths = example::arguments(argc, argv, {"YOLOX.onnx", "PHOTO"});
  const vkc::Model model = must(detector(must(vkc::import_onnx(paths[0]))));
  vkc::Session session = must(model.create_session(example::open_device()));
  must(session.set_input("photo", example::load_photo(paths[1])));

  // A parameter changes between frames with no new plan.
  for (const float least_score : {0.5F, 0.8F}) {
    must(session.set_input("least_score", must(vkc::Tensor::from_values<float>({}, {least_score}))));
    must(session.run());
    std::printf("above %.1f:\n", least_score);
    print_boxes(session);
  }
}

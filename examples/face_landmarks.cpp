// A cascade: the faces that UltraFace finds crop the input of MediaPipe's face landmarks. Both are in one
// graph, so the boxes never leave the GPU.
#include <cstdio>

#include "support.h"
#include "vkc/functions.h"
#include "vkc/heads.h"
#include "vkc/onnx.h"

using example::must;

constexpr int most_faces = 4;  // The time follows this, and not the faces found.
constexpr int landmarks = 468;

vkc::Value find_faces(const vkc::Model& ultraface, const vkc::Value& photo) {
  const auto [tensor, mapping] =
      vkc::image_to_tensor(photo, {.width = 320, .height = 240, .mean = {127}, .stddev = {128}});
  const vkc::ValueList found = vkc::Builder::of(photo).call(ultraface, {tensor});
  const vkc::Candidates candidates = {
      .boxes = vkc::boxes_in_pixels(found["boxes"], {320, 240}), .scores = found["scores"], .first_class = 1};
  return vkc::detect(candidates, mapping,
                     {.score_threshold = 0.7, .iou_threshold = 0.3, .max_detections = most_faces})
      .boxes;
}

vkc::Result<vkc::Model> cascade(const vkc::Model& ultraface, const vkc::Model& face_landmark) {
  vkc::Builder builder;
  const vkc::Value photo = builder.image_input("photo");
  const vkc::Value faces = find_faces(ultraface, photo);
  const auto [crops, mapping] = vkc::image_to_tensor(photo, {.width = 192,
                                                             .height = 192,
                                                             .crop = vkc::square_boxes(faces, 1.5),
                                                             .mean = {127.5},
                                                             .stddev = {127.5}});
  const vkc::Value points =
      vkc::reshape(vkc::call_on_batch(face_landmark, crops)["conv2d_20"], {faces.dim(0), landmarks, 3});
  builder.output("points", vkc::points_to_source(points[{vkc::ellipsis, vkc::Slice{0, 2}}], mapping));
  return vkc::compile(builder);
}

int main(int argc, char** argv) {
  const auto paths =
      example::arguments(argc, argv, {"ULTRAFACE.onnx", "FACE_LANDMARK.onnx", "PHOTO", "OUT.png"});
  const vkc::Model model = must(cascade(must(vkc::import_onnx(paths[0])), must(vkc::import_onnx(paths[1]))));
  const vkc::Device device = example::open_device();
  vkc::Session session = must(model.create_session(device));
  vkc::Tensor photo = example::load_photo(paths[2]);
  must(session.set_input("photo", photo));
  must(session.run());
  const vkc::Tensor points = must(session.output("points"));

  std::printf("%d faces, %d upload, %d readback\n", static_cast<int>(points.shape()[0]),
              static_cast<int>(device.transfers().uploads), static_cast<int>(device.transfers().readbacks));
  const std::int64_t height = photo.shape()[0], width = photo.shape()[1];
  for (std::int64_t i = 0; i < points.size() / 2; ++i) {
    const float x = points.values<float>()[2 * i], y = points.values<float>()[2 * i + 1];
    std::printf("%.2f %.2f\n", x, y);
    if (!(x >= 0 && x < static_cast<float>(width) && y >= 0 && y < static_cast<float>(height))) continue;
    const auto pixel = photo.mutable_values<std::uint8_t>().subspan(
        4 * (static_cast<std::int64_t>(y) * width + static_cast<std::int64_t>(x)), 3);
    pixel[0] = pixel[2] = 0;
    pixel[1] = 255;
  }
  example::save_png(paths[3], photo);
}

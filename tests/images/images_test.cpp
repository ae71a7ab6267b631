#include "images/sessions.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "passes/specialize.h"
#include "vkc/stream.h"

namespace vkc {
namespace {

constexpr double to_fractions = 1.0 / 255;

Value constant(Builder& builder, const Shape& shape, const Floats& values, DType dtype = f32) {
  return builder.constant(tensor_of(dtype, shape, values));
}

Value convolved(const Value& x) { return conv(x, Builder::of(x).constant(noise({5, 3, 1, 1}, {}))); }

/// Runs a model that takes "photo" and gives `build`'s value, and counts its dispatches.
size_t dispatches_of(const std::function<Value(const Value&)>& build, bool is_image = false) {
  Builder builder;
  builder.output(TensorInfo{.name = "result", .is_image = is_image}, build(builder.image_input("photo")));
  Sessions sessions(builder);
  sessions.set("photo", noise({12, 16, 4}));
  sessions.run();
  sessions.output("result");
  return sessions.plan().dispatches.size();
}

TEST_CASE("an image becomes a tensor in one dispatch, in the form that its reader wants") {
  ImageToTensorOptions options = {
      .width = 7, .height = 5, .rotation = 90, .fit = Fit::letterbox, .scale = to_fractions};
  const auto tensor = [&](const Value& photo) { return image_to_tensor(photo, options).tensor; };
  const size_t convolution_and_unpacking = 2;
  CHECK(dispatches_of(tensor) == 1);
  CHECK(dispatches_of([&](const Value& photo) { return convolved(tensor(photo)); }) ==
        1 + convolution_and_unpacking);
  options.layout = TensorLayout::nhwc;
  CHECK(dispatches_of(tensor) == 1);
  CHECK(dispatches_of([&](const Value& photo) {
          return convolved(transpose(tensor(photo), {0, 3, 1, 2}));
        }) == 1 + convolution_and_unpacking);
}

TEST_CASE("a small tensor becomes an image of the source's size in one dispatch") {
  const auto after_sampling = [](const auto& draw, bool is_image) {
    const auto build = [&](const Value& photo) {
      const auto [scores, mapping] = image_to_tensor(photo, {.width = 8, .height = 6});
      return draw(scores, mapping);
    };
    return dispatches_of(build, is_image) - 1;
  };
  CHECK(after_sampling([](auto& scores, auto& mapping) { return overlay({scores}, mapping); }, true) == 1);
  CHECK(after_sampling([](auto& scores, auto& mapping) { return mask_image({scores}, mapping); }, true) == 1);
  CHECK(
      after_sampling([](auto& scores, auto& mapping) { return argmax(resize_to_source(scores, mapping), 1); },
                     false) == 1);
}

TEST_CASE("the crop, flip, rotation and pixel format change with no new plan") {
  Builder builder;
  const ImageToTensorOptions options = {
      .width = 2,
      .height = 2,
      .crop = builder.parameter("crop", tensor_of(f32, {4}, {0, 0, 0.5, 1})),
      .crop_is_relative = true,
      .rotation = builder.parameter("rotation", 0, i32),
      .flip = builder.parameter("flip", 0, boolean),
      .channels = ColourChannels::grey};
  builder.output("result", round(image_to_tensor(builder.image_input("photo"), options).tensor));
  Sessions sessions(builder);
  const Tensor grey = tensor_of(u8, {2, 4}, {1, 2, 3, 4, 5, 6, 7, 8});
  sessions.set("photo", ImageView{{PixelFormat::r8, 4, 2}, grey.bytes()});
  const auto next = [&] {
    sessions.run();
    return sessions.numbers("result");
  };
  CHECK(next() == Floats{1, 2, 5, 6});
  const Plan* plan = &sessions.plan();
  CHECK(plan->dispatches.size() == 2);  // The other one rounds.
  sessions.set("crop", tensor_of(f32, {4}, {0.5, 0, 1, 1}));
  CHECK(next() == Floats{3, 4, 7, 8});
  sessions.set("rotation", tensor_of(i32, {}, {90}));
  CHECK(next() == Floats{7, 3, 8, 4});
  sessions.set("flip", tensor_of(boolean, {}, {1}));
  CHECK(next() == Floats{3, 7, 4, 8});
  const Tensor luma = tensor_of(u8, {2, 4}, {10, 20, 30, 40, 50, 60, 70, 80});
  const Tensor no_colour = tensor_of(u8, {4}, {128, 128, 128, 128});
  sessions.set("photo",
               ImageView{{.format = PixelFormat::nv21, .width = 4, .height = 2, .range = YuvRange::full},
                         luma.bytes(),
                         {no_colour.bytes()}});
  CHECK(next() == Floats{30, 70, 40, 80});
  CHECK(&sessions.plan() == plan);
}

TEST_CASE("boxes counted on the GPU crop a batch, from none to all") {
  Builder builder;
  const Value candidates = constant(builder, {3, 4}, {0, 0, 8, 8, 4, 2, 8, 10, 10, 0, 16, 12});
  const Value boxes = compress(candidates, builder.input("keep", boolean, {3}), 0);
  const auto [crops, mapping] = image_to_tensor(
      builder.image_input("photo"), {.width = 4, .height = 4, .crop = boxes, .scale = to_fractions});
  builder.output("features", convolved(crops));
  const Value points = broadcast_to(builder.vector({1, 3}), {boxes.dim(0), 1, 2});
  builder.output("points", points_to_source(points, mapping));
  Sessions sessions(builder);
  sessions.set("photo", noise({12, 16, 4}));
  const std::vector<std::pair<Floats, Floats>> runs = {
      {{1, 1, 1}, {2, 6, 5, 8, 11.5, 9}}, {{0, 0, 0}, {}}, {{0, 1, 0}, {5, 8}}};
  for (const auto& [keep, expected] : runs) {
    sessions.set("keep", tensor_of(boolean, {3}, keep));
    sessions.run();
    CHECK(sessions.output("features").shape() == Shape{std::ssize(expected) / 2, 5, 4, 4});
    CHECK(mismatch(sessions.output("points"), tensor_of(f32, {std::ssize(expected) / 2, 1, 2}, expected)) ==
          "");
  }
}

TEST_CASE("boxes go back through a letterbox, a rotation and a flip, in order and within the image") {
  Builder builder;
  const ImageToTensorOptions options = {
      .width = 10, .height = 10, .rotation = 90, .flip = 1, .fit = Fit::letterbox};
  const ImageMapping mapping = image_to_tensor(builder.image_input("photo"), options).mapping;
  builder.output("boxes", boxes_to_source(builder.input("found", f32, {2, 4}), mapping));
  Sessions sessions(builder);
  sessions.set("photo", noise({12, 20, 4}));
  // Transposed and halved, the photo fills columns 2 to 8.
  sessions.set("found", tensor_of(f32, {2, 4}, {3, 1, 5, 9, 10, 11, 0, -1}));
  sessions.run();
  CHECK(mismatch(sessions.output("boxes"), tensor_of(f32, {2, 4}, {2, 2, 18, 6, 0, 0, 20, 12})) == "");
}

TEST_CASE("masks are drawn on the source, and what was cropped away is class 0") {
  Builder builder;
  const ImageToTensorOptions options = {.width = 2, .height = 1, .crop = CropBox{1, 0, 3, 1}, .flip = 1};
  const ImageMapping mapping = image_to_tensor(builder.image_input("photo"), options).mapping;
  const Mask classes = {builder.input("classes", i32, {1, 2})};
  const Value matte = builder.input("matte", f32, {1, 2});
  builder.image_output("overlay", overlay(classes, mapping, {.opacity = 0.25}));
  builder.image_output("palette", palette(classes, mapping));
  builder.image_output("kept", cut_out(classes, mapping, {.classes = {15}, .background = {0, 0, 255}}));
  builder.image_output("soft", cut_out({matte}, mapping));
  builder.image_output("matte bytes", mask_image({matte}, mapping));
  builder.image_output("hard", mask_image({matte, builder.parameter("threshold", 0.5)}, mapping));
  Sessions sessions(builder);
  const Tensor grey = tensor_of(u8, {3}, {40, 80, 120});
  sessions.set("photo", ImageView{{PixelFormat::r8, 3, 1}, grey.bytes()});
  sessions.set("classes", tensor_of(i32, {1, 2}, {15, 1}));
  sessions.set("matte", tensor_of(f32, {1, 2}, {1, 0.2}));
  sessions.run();
  CHECK(sessions.numbers("palette") == Floats{0, 0, 0, 0, 128, 0, 0, 255, 192, 128, 128, 255});
  CHECK(sessions.numbers("overlay") == Floats{40, 40, 40, 255, 92, 60, 60, 255, 138, 122, 122, 255});
  CHECK(sessions.numbers("kept") == Floats{0, 0, 255, 255, 0, 0, 255, 255, 120, 120, 120, 255});
  CHECK(sessions.numbers("soft") == Floats{0, 0, 0, 0, 80, 80, 80, 51, 120, 120, 120, 255});
  CHECK(sessions.numbers("matte bytes") == Floats{0, 51, 255});
  CHECK(sessions.numbers("hard") == Floats{0, 0, 1});
  sessions.set("threshold", tensor_of(f32, {}, {0.1}));
  sessions.run();
  CHECK(sessions.numbers("hard") == Floats{0, 1, 1});
}

TEST_CASE("a class that is masked with minus infinity never wins") {
  Builder builder;
  const ImageMapping mapping = image_to_tensor(builder.image_input("photo"), {2, 2}).mapping;
  const Value scores = builder.input("scores", f32, {1, 2, 2, 2});
  builder.image_output("mask", mask_image({scores}, mapping));
  builder.output("classes", argmax(resize_to_source(scores, mapping), 1));
  Sessions sessions(builder);
  sessions.set("scores", tensor_of(f32, {1, 2, 2, 2}, {-HUGE_VAL, 5, -HUGE_VAL, -HUGE_VAL, 1, 1, 1, 1}));
  sessions.set("photo", noise({2, 2, 4}));
  sessions.run();
  for (const char* name : {"mask", "classes"}) CHECK(sessions.numbers(name) == Floats{1, 0, 1, 1});
}

TEST_CASE("each output format is written into the caller's rows, and leaves the gaps alone") {
  struct Row {
    PixelFormat format;
    Tensor expected;
  };
  const std::vector<Row> rows = {
      {PixelFormat::r8, tensor_of(u8, {3, 1}, {0, 101, 255})},
      {PixelFormat::r32f, tensor_of(f32, {3, 1}, {-1, 101, 601})},
      {PixelFormat::rgba8, tensor_of(u8, {3, 4}, {0, 0, 0, 255, 101, 101, 101, 255, 255, 255, 255, 255})},
      {PixelFormat::rgba16f, tensor_of(f16, {3, 4}, {-1, -1, -1, 1, 101, 101, 101, 1, 601, 601, 601, 1})}};
  for (const auto& [format, expected] : rows) {
    Builder builder;
    builder.image_output(
        "image", to_image(builder.input("x", f32, {3, 1}), {.format = format, .scale = 2, .bias = 1}));
    Sessions sessions(builder);
    sessions.set("x", tensor_of(f32, {3, 1}, {-1, 50, 300}));
    sessions.run();
    constexpr size_t stride = 16;
    const size_t row_bytes = expected.bytes().size() / 3;
    std::vector<std::byte> wanted(3 * stride, std::byte{7});
    for (size_t y = 0; y < 3; ++y)
      std::ranges::copy(expected.bytes().subspan(y * row_bytes, row_bytes), &wanted[y * stride]);
    for (const Session* session : {&sessions.cpu, &sessions.gpu}) {
      std::vector<std::byte> storage(3 * stride, std::byte{7});
      must(session->output("image", {{format, 1, 3, {{{.row_stride = stride}}}}, storage}));
      CHECK(storage == wanted);
      CHECK(session->output("image", {{format, 1, 2}, storage}).message().c_str() ==
            doctest::Contains("the storage is 1x2"));
    }
  }
}

TEST_CASE("any function can read an image input and make an image output") {
  Builder builder;
  const Value photo = builder.image_input("photo");
  builder.image_output("same", photo);
  builder.image_output("mirrored", flip(photo, 1));
  builder.image_output("halves", cast(photo, f16));
  builder.output("wide", cast(photo, u32));
  builder.output("read again",
                 cast(to_image(squeeze(slice(photo, 2, 0, 1), {2}), {.format = PixelFormat::r8}), i32) + 1);
  Sessions sessions(builder);
  const Tensor bgr = tensor_of(u8, {6}, {1, 2, 3, 4, 5, 6});
  sessions.set("photo", ImageView{{PixelFormat::bgr8, 2, 1}, bgr.bytes()});
  sessions.run();
  for (const char* name : {"same", "halves", "wide"})
    CHECK(sessions.numbers(name) == Floats{3, 2, 1, 255, 6, 5, 4, 255});
  CHECK(sessions.numbers("mirrored") == Floats{6, 5, 4, 255, 3, 2, 1, 255});
  CHECK(sessions.numbers("read again") == Floats{4, 7});
}

/// Plans for a device that binds only `bytes` at once.
class CrampedPlanner final : public Planner {
 public:
  CrampedPlanner(Model model, int64_t bytes) : model_(std::move(model)), bytes_(bytes) {}
  Result<Plan> plan(const DeviceTraits& device, std::span<const Shape> shapes) const override {
    LowerOptions options = {.device = device};
    options.device.max_buffer_bytes = bytes_;
    return lower(must(specialize(ModelAccess::graph(model_), shapes)), options);
  }

 private:
  Model model_;
  int64_t bytes_;
};

TEST_CASE("a photo may be twice as large as the device binds at once") {
  Builder builder;
  const auto [scores, mapping] = image_to_tensor(builder.image_input("photo"), {.width = 8, .height = 8});
  builder.image_output("result", overlay({scores}, mapping));
  const Model model = must(compile(builder));
  const Signature signature = {model.inputs(), model.outputs()};
  Sessions sessions(model);
  sessions.gpu = SessionAccess::create(
      signature,
      make_vulkan_engine(validated_device(), signature, std::make_shared<CrampedPlanner>(model, 9000)));
  sessions.set("photo", noise({64, 64, 4}));
  sessions.run();
  sessions.output("result");
  CHECK(sessions.plan().dispatches.size() == 3);
  sessions.set("photo", noise({70, 70, 4}));
  CHECK(sessions.gpu.run().message().c_str() == doctest::Contains("a 70x70 image has more than"));
}

TEST_CASE("warping moves the last mask by motion of any size") {
  Builder builder;
  const Value mask = builder.input("mask", f32, {1, 1, 2, 4});
  const Value motion = builder.input("motion", f32, {1, 2, 4, 8});
  builder.output("matte", warp(mask, motion));
  builder.output("classes", warp(cast(mask, i32), motion));
  Sessions sessions(builder);
  sessions.set("mask", tensor_of(f32, {1, 1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}));
  Floats right_and_up(32, 2);
  right_and_up.resize(64, -2);
  sessions.set("motion", tensor_of(f32, {1, 2, 4, 8}, right_and_up));
  sessions.run();
  const Floats moved = {0, 5, 6, 7, 0, 0, 0, 0};
  CHECK(mismatch(sessions.output("matte"), tensor_of(f32, {1, 1, 2, 4}, moved)) == "");
  CHECK(sessions.numbers("classes") == moved);
}

TEST_CASE("smoothing starts at the first frame, and takes what moves into view as it is") {
  Builder builder;
  const SmoothingOptions options = {.memory = 0.5, .motion = builder.input("motion", f32, {1, 2, 1, 2})};
  builder.output("smooth", smooth_over_time(builder.input("matte", f32, {1, 1, 1, 2}), "past", options));
  Sessions sessions(builder);
  const auto frame = [&](const Floats& matte, double right, const Floats& expected) {
    sessions.set("matte", tensor_of(f32, {1, 1, 1, 2}, matte));
    sessions.set("motion", tensor_of(f32, {1, 2, 1, 2}, {right, right, 0, 0}));
    sessions.run();
    CHECK(mismatch(sessions.output("smooth"), tensor_of(f32, {1, 1, 1, 2}, expected)) == "");
    sessions.set("past", sessions.output("past_next"));
  };
  frame({6, 3}, 0, {6, 3});
  frame({0, 0}, 0, {2, 1});
  frame({9, 9}, 1, {9, (9 + 0.25 * 6) / 1.75});
}

TEST_CASE("a stream smooths camera frames through its feedback") {
  Builder builder;
  const auto [matte, mapping] =
      image_to_tensor(builder.image_input("photo"),
                      {.width = 2, .height = 2, .channels = ColourChannels::grey, .scale = to_fractions});
  builder.image_output("mask", mask_image({smooth_over_time(matte, "past", {.memory = 0.5})}, mapping));
  Stream stream =
      must(must(compile(builder)).create_stream(validated_device(), {.feedback = {{"past_next", "past"}}}));
  const auto mask_after = [&](double level) {
    const Tensor grey = tensor_of(u8, {3, 3}, Floats(9, level));
    must(stream.submit(ImageView{{PixelFormat::r8, 3, 3}, grey.bytes()}));
    must(stream.advance(Pace::frames_per_result(1)));
    must(stream.scheduler().wait());
    return to_doubles(must(stream.latest().value().read("mask")));
  };
  CHECK(mask_after(210) == Floats(9, 210));
  CHECK(mask_after(0) == Floats(9, 70));
  CHECK(mask_after(0) == Floats(9, 30));
  stream.reset_feedback();
  CHECK(mask_after(99) == Floats(9, 99));
}

TEST_CASE("a mistake in building names its fix") {
  using Build = std::function<void(const Value& photo)>;
  const auto converting = [](ImageToTensorOptions options) -> Build {
    options.width = options.height = 4;
    return [=](const Value& photo) { image_to_tensor(photo, options); };
  };
  const auto drawing = [](const auto& draw) -> Build {
    return [=](const Value& photo) {
      draw(image_to_tensor(photo, {.width = 4, .height = 5, .layout = TensorLayout::nhwc}));
    };
  };
  const std::vector<std::pair<Build, const char*>> mistakes = {
      {converting({.mean = {0.485, 0.456, 0.406}, .stddev = {0.229, 0.224, 0.225}}),
       "pixels are 0-255; set the scale to 1/255"},
      {converting({.scale = to_fractions, .mean = {127.5}}), "leave the scale out"},
      {converting({.stddev = {0}}), "a std that is not 0"},
      {converting({.mean = {100, 100}}), "mean: expected one number, or 3"},
      {converting({.rotation = 1}), "degrees that is a multiple of 90"},
      {converting({.crop = CropBox{50, 50, 20, 20}}), "two corners"},
      {converting({.crop = CropBox{0.25, 0, 0.75, 1}}), "set crop_is_relative"},
      {converting({.crop = CropBox{5, 5, 50, 50}, .crop_is_relative = true}), "looks like pixels"},
      {[](const Value& photo) { image_to_tensor(photo, {}); }, "width and height"},
      {[](const Value& photo) { image_to_tensor(photo, {}); }, "image_to_tensor: "},
      {drawing([](const ImageTensor& x) { overlay({x.tensor}, x.mapping); }), "set the layout to nhwc"},
      {drawing([](const ImageTensor& x) {
         resize_to_source(tile(x.tensor, {1, 3, 3, 9}), x.mapping);
       }),
       "transpose it"},
      {[](const Value& photo) {
         image_to_tensor(cast(photo, f32), {4, 4});
       },
       "Builder::image_input"},
      {drawing([](const ImageTensor& x) { to_image(x.tensor); }), "set the layout to nhwc"},
      {drawing([](const ImageTensor& x) { to_image(x.tensor, {.format = PixelFormat::nv12}); }),
       "only for inputs"},
      {drawing([](const ImageTensor& x) {
         overlay({x.tensor, 0.5, TensorLayout::nhwc}, x.mapping);
       }),
       "a threshold takes one channel"},
      {drawing([](const ImageTensor& x) { overlay({x.tensor}, {}); }), "take it from image_to_tensor"}};
  for (const auto& [build, fix] : mistakes) {
    Builder builder;
    build(builder.image_input("photo"));
    CHECK(builder.status().message().c_str() == doctest::Contains(fix));
  }
  Builder builder;
  converting({.scale = 1, .mean = {0.5}, .stddev = {0.5}})(builder.image_input("photo"));
  CHECK(builder.status().ok());
}

TEST_CASE("a layout that does not fit its bytes is refused") {
  Builder builder;
  builder.image_output("same", builder.image_input("photo"));
  Sessions sessions(builder);
  const std::vector<std::byte> bytes(16);
  const std::vector<std::pair<ImageLayout, const char*>> layouts = {
      {{PixelFormat::rgb8, 3, 2}, "takes 18 bytes from offset 0, but there are 16"},
      {{PixelFormat::nv12, 3, 3}, "plane 1 of a 3x3 nv12 image takes 8 bytes from offset 9"},
      {{PixelFormat::rgba8, 2, 2, {{{.row_stride = 2}}}}, "give it in bytes"},
      {{PixelFormat::r8, 2, 2, {{{.row_stride = -2}}}}, "the row stride is -2"},
      {{PixelFormat::r8, 1, 1, {{{.offset = INT64_MAX}}}}, "there are 16"},
      {{PixelFormat::i420, 2, 2, {{{.pixel_stride = 3}}}}, "a pixel stride of 1 to 2"},
      {{PixelFormat::r8, 0, 4}, "set its width and height"},
      {{PixelFormat::r8, INT64_MAX, 2}, "set its width and height"},
      {{PixelFormat::r32f, 2, 2}, "takes 8-bit pixels"}};
  for (const auto& [layout, reason] : layouts) {
    for (Session* session : {&sessions.cpu, &sessions.gpu}) {
      CHECK(session->set_input("photo", ImageView{layout, bytes}).message().c_str() ==
            doctest::Contains(reason));
    }
  }
}

}  // namespace
}  // namespace vkc

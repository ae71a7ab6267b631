// Converts images for test_libraries.py, on both back ends. Each line of requests.txt is one conversion, as
// NAME=NUMBER,NUMBER... words. Line K reads K.pixels, and writes float32 to K.cpu and K.vulkan.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "vkc/functions/image.h"

namespace {

using namespace vkc;
using Numbers = std::vector<double>;

void must(const Status& status) {
  if (status) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(1);
}

template <class T>
T must(Result<T> result) {
  must(result.status());
  return *std::move(result);
}

class Request {
 public:
  explicit Request(const std::string& line) {
    std::istringstream words(line);
    for (std::string name, list; std::getline(words >> std::ws, name, '=') && words >> list;) {
      std::istringstream items(list);
      for (std::string item; std::getline(items, item, ',');)
        values_[name].push_back(std::strtod(item.c_str(), nullptr));
    }
  }

  Numbers list(const std::string& name, const Numbers& otherwise) const {
    return values_.contains(name) ? values_.at(name) : otherwise;
  }
  template <class T = std::int64_t>
  T one(const std::string& name) const {
    return static_cast<T>(static_cast<std::int64_t>(list(name, {0})[0]));
  }

 private:
  std::map<std::string, Numbers> values_;
};

ImageLayout layout_of(const Request& request) {
  ImageLayout layout = {.format = request.one<PixelFormat>("format"),
                        .width = request.one("source_width"),
                        .height = request.one("source_height"),
                        .matrix = request.one<YuvMatrix>("matrix"),
                        .range = request.one<YuvRange>("range")};
  const Numbers planes = request.list("planes", {});
  const auto at = [&](std::size_t i) { return static_cast<std::int64_t>(planes[i]); };
  for (std::size_t i = 0; i < planes.size(); i += 3) layout.planes.at(i / 3) = {at(i), at(i + 1), at(i + 2)};
  return layout;
}

Model model_of(const Request& request) {
  ImageToTensorOptions options = {.width = request.one("width"),
                                  .height = request.one("height"),
                                  .rotation = request.one<double>("rotation"),
                                  .flip = request.one<double>("flip"),
                                  .fit = request.one<Fit>("fit"),
                                  .anchor = request.one<Anchor>("anchor"),
                                  .antialias = request.one<bool>("antialias"),
                                  .channels = request.one<ColourChannels>("channels"),
                                  .linear = request.one<bool>("linear"),
                                  .scale = request.list("scale", {1})[0],
                                  .mean = request.list("mean", {0}),
                                  .stddev = request.list("stddev", {1}),
                                  .pad = request.list("pad", {0}),
                                  .layout = request.one<TensorLayout>("layout")};
  if (const Numbers box = request.list("crop", {}); !box.empty())
    options.crop = CropBox{box[0], box[1], box[2], box[3]};
  Builder builder;
  const auto [tensor, mapping] = image_to_tensor(builder.image_input("photo"), options);
  builder.output("result", request.one<bool>("back") ? resize_to_source(tensor, mapping) : tensor);
  return must(compile(builder));
}

void convert(Session session, const ImageView& image, const std::string& path) {
  must(session.set_input("photo", image));
  must(session.run());
  const Tensor result = must(session.output("result"));
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(result.bytes().data()), std::ssize(result.bytes()));
}

}  // namespace

int main() try {
  const auto stop = [](std::string_view message) {
    must(Status(StatusCode::internal, std::string(message)));
  };
  const Device device = must(Device::create({.on_validation_message = stop}));
  std::ifstream requests("requests.txt");
  int number = 0;
  for (std::string line; std::getline(requests, line); ++number) {
    const Request request(line);
    const std::string stem = std::to_string(number);
    std::ifstream file(stem + ".pixels", std::ios::binary);
    const std::string pixels(std::istreambuf_iterator<char>(file), {});
    const ImageView image = {layout_of(request), std::as_bytes(std::span(pixels))};
    const Model model = model_of(request);
    convert(must(model.create_cpu_session()), image, stem + ".cpu");
    convert(must(model.create_session(device)), image, stem + ".vulkan");
  }
} catch (...) {
  std::fputs("a conversion threw an exception\n", stderr);
  return 1;
}

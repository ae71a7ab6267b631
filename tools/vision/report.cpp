#include "vision/report.h"

#include "core/elements.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/npy.h"
#include "formats/warning.h"
#include "vision/class_map.h"
#include "vision/drawing.h"
#include "vision/meanings.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_lines = 256;

/// The position keeps apart names that differ only in what is replaced or cut.
std::string file_stem(size_t position, std::string_view name) {
  constexpr size_t longest = 100;
  constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  std::string stem = fmt::format("{}_", position);
  for (const char letter : name.substr(0, longest)) stem += safe.find(letter) != safe.npos ? letter : '_';
  return stem;
}

Status write_and_report(const fs::path& path, std::string_view bytes) {
  VKC_TRY(write_file(path, std::as_bytes(std::span(bytes))));
  fmt::print("wrote   {}\n", display(path));
  return {};
}

Status write_png(const fs::path& path, const Image& image) {
  VKC_ASSIGN(const std::string bytes, encode_png(image).with_context(display(path)));
  return write_and_report(path, bytes);
}

std::optional<Font> find_font() {
  const Result<Font> font = Font::find();
  if (!font) warn("the picture has no text: " + font.status().message());
  return font ? std::optional(*font) : std::nullopt;
}

/// Boxes that were never brought to pixels all gather in one corner.
void check_sizes(const std::vector<CaptionedBox>& boxes, const Image& photo) {
  const auto is_in_corner = [&](const CaptionedBox& found) {
    const auto& [corners, label, caption] = found;
    return corners[2] * 20 < static_cast<double>(photo.width) &&
           corners[3] * 20 < static_cast<double>(photo.height);
  };
  if (boxes.empty() || !std::ranges::all_of(boxes, is_in_corner)) return;
  warn(
      "all boxes lie in the top left corner; if the model gives fractions, compile it with --relative-boxes, "
      "and otherwise check the family after --add-detect");
}

/// Floats are shown from 0 to 1.
Result<Image> as_picture(const Tensor& pixels) {
  if (!is_float(pixels.dtype())) return to_picture(pixels);
  std::vector<double> values = to_doubles(pixels);
  for (double& value : values) value = value > 0 ? std::min(value, 1.0) * 255 + 0.5 : 0;
  VKC_ASSIGN(const Tensor bytes, make_tensor(u8, pixels.shape(), values));
  return to_picture(bytes);
}

class Reporter {
 public:
  Reporter(const Run& run, fs::path folder) : run_(run), folder_(std::move(folder)) {}

  std::string stem(size_t output) const {
    return (folder_ / file_stem(output, run_.model.outputs()[output].name)).string();
  }

  Status show_image(size_t output) const {
    if (run_.outputs[output].size() == 0) return {};
    VKC_ASSIGN(const Image picture, as_picture(run_.outputs[output]));
    return write_png(stem(output) + ".png", picture);
  }

  Status show_classes(size_t output) const {
    const Tensor& classes = run_.outputs[output];
    if (const std::optional<ClassMap> map = as_class_map(classes)) {
      VKC_TRY(write_png(stem(output) + "_mask.png", colour_mask(*map)));
      // An image input may crop, turn or pad, so only a map that was brought back to the source lies on it.
      if (run_.photo && map->pictures == 1 &&
          (run_.stretched_to || (map->width == run_.photo->width && map->height == run_.photo->height)))
        VKC_TRY(write_png(stem(output) + "_overlay.png", overlay(*map, *run_.photo)));
    }
    const std::vector<ClassShare> shares = class_shares(to_ints(classes));
    for (const auto& [index, fraction] : std::span(shares).first(std::min(shares.size(), most_lines)))
      fmt::print("{:7.1f}%  {}\n", 100 * fraction, long_name(index));
    if (shares.size() > most_lines)
      fmt::print("          and {} rarer classes\n", shares.size() - most_lines);
    return {};
  }

  Status show(const TopClassOutputs& outputs) const {
    const Ints classes = to_ints(run_.outputs[outputs.classes]);
    const std::vector<double> probabilities = to_doubles(run_.outputs[outputs.probabilities]);
    const size_t k = run_.outputs[outputs.classes].shape().back();
    std::vector<std::string> lines;
    for (size_t i = 0; i < std::min(classes.size(), most_lines); ++i) {
      fmt::print("{}{:8.3f}  {}\n", i > 0 && i % k == 0 ? "\n" : "", probabilities[i], long_name(classes[i]));
      lines.push_back(fmt::format("{:.2f}  {}", probabilities[i], short_name(classes[i])));
    }
    if (!run_.photo || classes.size() != k) return {};
    Image picture = *run_.photo;
    if (const std::optional<Font> font = find_font()) draw_lines(picture, lines, *font);
    return write_png(stem(outputs.classes) + ".png", picture);
  }

  Status show(const DetectionOutputs& outputs) const {
    const std::vector<double> corners = to_doubles(run_.outputs[outputs.boxes]);
    const std::vector<double> scores = to_doubles(run_.outputs[outputs.scores]);
    const Ints labels = to_ints(run_.outputs[outputs.labels]);
    const int64_t count = std::clamp<int64_t>(to_ints(run_.outputs[outputs.count])[0], 0, std::ssize(labels));
    fmt::print("found   {}\n", count);
    std::vector<CaptionedBox> boxes;
    for (int64_t i = 0; i < count; ++i) {
      const std::array<double, 4> box = on_photo(&corners[4 * i]);
      fmt::print("{:8.3f}  {}  at {:.0f},{:.0f},{:.0f},{:.0f}\n", scores[i], long_name(labels[i]), box[0],
                 box[1], box[2], box[3]);
      boxes.push_back({box, labels[i], fmt::format("{} {:.2f}", short_name(labels[i]), scores[i])});
    }
    if (!run_.photo) return {};
    check_sizes(boxes, *run_.photo);
    Image picture = *run_.photo;
    draw_boxes(picture, boxes, find_font());
    return write_png(stem(outputs.boxes) + ".png", picture);
  }

 private:
  std::array<double, 4> on_photo(const double* corners) const {
    std::array<double, 4> box = {corners[0], corners[1], corners[2], corners[3]};
    if (!run_.photo || !run_.stretched_to) return box;
    const std::array size = {run_.photo->width, run_.photo->height};
    for (size_t i = 0; i < box.size(); ++i)
      box[i] *= static_cast<double>(size[i % 2]) / static_cast<double>((*run_.stretched_to)[i % 2]);
    return box;
  }

  std::string short_name(int64_t index) const {
    const auto label = run_.labels.find(index);
    return label == run_.labels.end() ? fmt::format("class {}", index) : printable(label->second);
  }

  std::string long_name(int64_t index) const {
    return run_.labels.contains(index) ? fmt::format("{} (class {})", short_name(index), index)
                                       : short_name(index);
  }

  const Run& run_;
  fs::path folder_;
};

void check_labels(const Labels& labels, const Meanings& meanings) {
  if (labels.empty()) return;
  if (meanings.classes.empty() && !meanings.detections && !meanings.top_classes) {
    warn("--labels needs class indices; compile the model with --add-argmax, --add-top-k or --add-detect");
  } else if (meanings.class_count && *meanings.class_count != std::ssize(labels)) {
    warn(fmt::format("the model has {} classes but --labels names {}; the names may be shifted",
                     *meanings.class_count, labels.size()));
  }
}

}  // namespace

Status report(const Run& run, const fs::path& folder) {
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    return failure(StatusCode::io_error, "{}: cannot make this folder: {}; choose another --output-dir",
                   display(folder), error.message());
  }
  const Reporter reporter(run, folder);
  for (size_t i = 0; i < run.outputs.size(); ++i) {
    fmt::print("output  {}  {}\n", in_quotes(run.model.outputs()[i].name),
               to_string(type_of(run.outputs[i])));
    VKC_TRY(write_and_report(reporter.stem(i) + ".npy", encode_npy(run.outputs[i])));
  }
  const Meanings meanings = meanings_of(run.model);
  check_labels(run.labels, meanings);
  for (const size_t output : meanings.images) VKC_TRY(reporter.show_image(output));
  for (const size_t output : meanings.classes) VKC_TRY(reporter.show_classes(output));
  if (meanings.top_classes) VKC_TRY(reporter.show(*meanings.top_classes));
  return meanings.detections ? reporter.show(*meanings.detections) : Status();
}

}  // namespace vkc::cli

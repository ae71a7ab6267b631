#include "commands/processing_flags.h"

#include <cfloat>
#include <charconv>

#include "core/errors.h"
#include "core/text.h"
#include "formats/text_file.h"
#include "processing/parameters.h"

namespace vkc::cli {
namespace {

using Flags = std::vector<std::string>;

/// An option whose value is one of some names.
template <class Target, class Choice>
Option& add_choice(Command& command, const std::string& flag, const std::string& help, Target& target,
                   std::vector<std::pair<std::string, Choice>> choices) {
  Flags names;
  for (const auto& [name, choice] : choices) names.push_back(name);
  return command.add(flag, join(names, "|"), help, [&target, names, choices](const std::string& text) {
    const size_t found = std::find(names.begin(), names.end(), text) - names.begin();
    if (found == names.size()) return rejection(join(names, " or "), text);
    target = choices[found].second;
    return Status();
  });
}

Parser numbers_such_that(std::vector<double>& target, const char* expected,
                         bool (*holds)(const std::vector<double>&)) {
  return [&target, expected, holds](const std::string& text) {
    return numbers_into(target)(text) && holds(target) ? Status() : rejection(expected, text);
  };
}

Status parse_size(const std::string& text, Shape& height_and_width, std::string_view expected) {
  const Shape sizes = parse_sizes(text).value_or(Shape());
  if (sizes.size() != 2 || sizes[0] * sizes[1] == 0) return rejection(expected, text);
  height_and_width = {sizes[1], sizes[0]};
  return {};
}

Parser integers_into(Shape& target) {
  return [&target](const std::string& text) {
    target = parse_sizes(text).value_or(Shape());
    return target.empty() ? rejection("whole numbers with commas between them", text) : Status();
  };
}

Status parse_colour(std::string_view text, Colour& colour) {
  const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
  std::uint32_t rgba = 0;
  const char* end = digits.data() + digits.size();
  if ((digits.size() != 6 && digits.size() != 8) || std::from_chars(digits.data(), end, rgba, 16).ptr != end)
    return rejection("a colour as RRGGBB or RRGGBBAA, such as 00ff80", text);
  if (digits.size() == 6) rgba = rgba << 8 | 255;
  const auto byte = [rgba](int shift) { return static_cast<std::uint8_t>(rgba >> shift); };
  colour = {byte(24), byte(16), byte(8), byte(0)};
  return {};
}

void add_normalisation(Command& command, InputOptions& input) {
  command.group = "The first input";
  command.add("--scale", "A[,B,C]", "It becomes (x * scale - mean) / std; 1/255 is a number too",
              numbers_into(input.scale));
  command.add("--mean", "A[,B,C]", "One value, or one per channel in the model's order",
              numbers_into(input.mean));
  command.add("--std", "A[,B,C]", "One value, or one per channel in the model's order",
              numbers_into(input.stddev));
  command.add_switch("--bgr", "The model wants BGR; the input stays RGB", input.bgr);
}

void add_image_input(Command& command, InputOptions& input) {
  command.group = "An image input (any of these makes one)";
  const size_t first = command.options.size();
  const auto parse_input_size = [&input](const std::string& text) {
    return text == "auto" ? Status() : parse_size(text, input.size, "a width and a height, such as 640x480");
  };
  command.add("--image-input", "WxH", "Take pixels of any size; =WxH fixes the model's symbolic size",
              parse_input_size, Arity::optional);
  add_choice<Fit, Fit>(command, "--fit", "Default: stretch", input.fit,
                       {{"stretch", Fit::stretch},
                        {"letterbox", Fit::letterbox},
                        {"centre-crop", Fit::centre_crop},
                        {"center-crop", Fit::centre_crop}});
  add_choice<Anchor, Anchor>(
      command, "--anchor", "Where a letterboxed image goes; default: centre", input.anchor,
      {{"centre", Anchor::centre}, {"center", Anchor::centre}, {"top-left", Anchor::top_left}})
      .needs = {"--fit"};
  command.add("--pad", "A[,B,C]", "The pixel round it, from 0 (the default) to 255", numbers_into(input.pad));
  command.add_switch("--antialias", "Shrink as Pillow does, and not as OpenCV", input.antialias);
  command.add_switch("--linear", "The model works in linear light, not sRGB", input.linear);
  add_choice<std::optional<TensorLayout>, TensorLayout>(
      command, "--layout", "The model's, where that is not plain", input.layout,
      {{"nchw", TensorLayout::nchw}, {"nhwc", TensorLayout::nhwc}});
  command.add("--crop", "X1,Y1,X2,Y2", "The parameter crop, in fractions of the image",
              numbers_such_that(input.crop, relative_crop_rule.expected, [](const std::vector<double>& box) {
                return box.size() == 4 && relative_crop_rule.holds(box);
              }));
  command.add("--rotation", "DEGREES", "The parameter rotation: clockwise, a multiple of 90",
              [&input](const std::string& text) {
                input.rotation = parse_finite(text).value_or(1);
                return rotation_rule.holds({input.rotation}) ? Status()
                                                             : rejection(rotation_rule.expected, text);
              });
  command.add_switch("--flip", "The parameter flip: mirror left and right", input.flip);
  for (size_t i = first; i < command.options.size(); ++i) {
    command.options[i].parse = [&input, parse = command.options[i].parse](const std::string& text) {
      input.is_image = true;
      return parse(text);
    };
  }
}

const Flags picture_flags = {"--add-mask", "--add-palette", "--add-overlay", "--add-cut-out"};

Flags with_pictures(Flags flags) {
  flags.insert(flags.end(), picture_flags.begin(), picture_flags.end());
  return flags;
}

void add_heads(Command& command, HeadOptions& head) {
  command.group = "The first output";
  const auto parse_axis = [&head](const std::string& text) {
    head.class_axis = parse_integer(text);
    return head.class_axis ? Status() : rejection("the number of an axis", text);
  };
  add_choice<std::optional<Activation>, Activation>(
      command, "--activation", "Apply this first", head.activation,
      {{"none", Activation::none}, {"sigmoid", Activation::sigmoid}, {"softmax", Activation::softmax}});
  command.add("--add-resize", "WxH|source", "Resize it bilinearly, before any argmax or threshold",
              [&head](const std::string& text) {
                head.resize_to_source = text == "source";
                return head.resize_to_source ? Status()
                                             : parse_size(text, head.resize,
                                                          "a width and a height, such as 640x480, or source");
              });
  const auto parse_argmax = [&head, parse_axis](const std::string& text) {
    head.argmax = true;
    return text == "auto" ? Status() : parse_axis(text);
  };
  command.add("--add-argmax", "AXIS", "Make it int32 class indices; =AXIS names the class axis", parse_argmax,
              Arity::optional);
  command
      .add("--add-threshold", "T", "Make it booleans: greater than the parameter threshold",
           number_into(head.threshold, -FLT_MAX))
      .excludes = {"--add-argmax"};
  command
      .add("--add-top-k", "K", "Make it the likeliest classes, and their probabilities",
           count_into(head.top_k, 1))
      .excludes = with_pictures({"--add-argmax", "--add-threshold", "--add-resize", "--add-image"});
  command
      .add("--add-image", "BLACK,WHITE", "Make it an RGBA image, from values in this range",
           numbers_such_that(
               head.image_range, "two different numbers, such as 0,1",
               [](const std::vector<double>& range) { return range.size() == 2 && range[0] != range[1]; }))
      .excludes = with_pictures({"--add-argmax", "--add-threshold"});
  command.add("--class-axis", "AXIS", "The axis of its classes or channels, where that is not plain",
              parse_axis);
}

void add_pictures(Command& command, PictureOptions& pictures) {
  command.group = "Pictures of a mask";
  command.add_switch("--add-mask", "Its classes or matte as an 8-bit image of the source's size",
                     pictures.mask);
  command.add_switch("--add-palette", "Its colours as an image", pictures.palette);
  command.add_switch("--add-overlay", "Its colours over the source", pictures.overlay);
  command.add_switch("--add-cut-out", "The source where the mask is", pictures.cut_out);
  command
      .add("--colours,--colors", "RRGGBB[AA],...", "One for each class; default: those of PASCAL VOC",
           [&pictures](const std::string& text) -> Status {
             for (const std::string_view part : split(text, ","))
               VKC_TRY(parse_colour(part, pictures.colours.emplace_back()));
             return {};
           })
      .needs = {"--add-palette", "--add-overlay"};
  command.add("--opacity", "X", "The parameter opacity (default 0.5)", number_into(pictures.opacity, 0, 1))
      .needs = {"--add-overlay"};
  command
      .add("--cut-classes", "A,B,...", "The classes to cut out; default: all but 0",
           integers_into(pictures.cutting.classes))
      .needs = {"--add-cut-out"};
  command
      .add("--background", "RRGGBB[AA]", "Behind the cut-out; default: transparent",
           [&pictures](const std::string& text) { return parse_colour(text, pictures.cutting.background); })
      .needs = {"--add-cut-out"};
}

void add_detection(Command& command, DetectorOptions& detector) {
  using enum Detector;
  command.group = "Detection";
  add_choice<std::optional<Detector>, Detector>(
      command, "--add-detect", "Decode and suppress into boxes, scores, labels and count", detector.family,
      {{"yolov2", yolov2},
       {"yolov5", yolov5},
       {"yolov6", yolov5},
       {"yolov8", yolov8},
       {"yolox", yolox},
       {"ssd", ssd},
       {"boxes", boxes}})
      .excludes = with_pictures(
      {"--add-argmax", "--add-threshold", "--add-resize", "--add-image", "--add-top-k", "--class-axis"});
  const size_t first = command.options.size();
  command.add("--score-threshold", "X", "The parameter score_threshold (default 0.25)",
              number_into(detector.score_threshold, -FLT_MAX));
  command.add("--iou-threshold", "X", "The parameter iou_threshold (default 0.45)",
              number_into(detector.iou_threshold, 0, 1));
  command.add("--max-detections", "N", "Keep the best so many (default 100)",
              count_into(detector.max_detections, 1));
  command.add_switch("--across-classes", "A box suppresses those of other classes too",
                     detector.across_classes);
  command.add("--first-class", "N", "Those before it are background; default: 1 for ssd, else 0",
              count_into(detector.first_class, 0));
  command.add_switch("--relative-boxes", "The model's boxes are in fractions of its input",
                     detector.relative_boxes);
  command.add("--anchors", "W,H,...", "For yolov2 in cells; for a yolov5 without its decoding, in pixels",
              numbers_into(detector.anchors));
  command.add("--strides", "A,B,...", "For yolox (default 8,16,32)", integers_into(detector.strides));
  command.add("--priors", "FILE", "For ssd: a .npy of centres and sizes, in fractions of the input",
              text_into(detector.priors));
  command.add("--variances", "CENTRE,SIZE", "For ssd (default 0.1,0.2)",
              numbers_such_that(detector.variances, "two numbers, such as 0.1,0.2",
                                [](const std::vector<double>& pair) { return pair.size() == 2; }));
  for (size_t i = first; i < command.options.size(); ++i) command.options[i].needs = {"--add-detect"};
}

}  // namespace

void add_processing(Command& command, ProcessingOptions& options) {
  const std::string group = command.group;
  add_normalisation(command, options.input);
  add_image_input(command, options.input);
  add_heads(command, options.head);
  add_pictures(command, options.head.pictures);
  add_detection(command, options.head.detector);
  command.group = group;
}

}  // namespace vkc::cli

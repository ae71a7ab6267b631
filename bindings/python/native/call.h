// A call of one of the builder's functions, whose Python signature has already named every argument.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "argument.h"

namespace vkc::python {

/// A parameter in C++ takes the next argument. A struct of options takes its fields by name.
class Call {
 public:
  Call(std::string function, nb::handle scope, const nb::dict& arguments)
      : function_(std::move(function)), scope_(scope), arguments_(arguments) {
    for (const auto [name, argument] : arguments) names_.push_back(Argument(name, "name").as<std::string>());
  }

  template <class T>
  T take() {
    return get<T>(names_.at(position_++).c_str());
  }

  /// An argument that nothing read would have been ignored.
  bool is_all_read() const { return read_ == names_.size(); }

 private:
  template <class T>
  T get(const char* name) {
    ++read_;
    return Argument(arguments_[name], function_ + ": " + name, scope_).as<T>();
  }

  std::string function_;
  nb::handle scope_;
  nb::dict arguments_;
  std::vector<std::string> names_;
  std::size_t position_ = 0, read_ = 0;
};

template <>
inline ArgOptions Call::take() {
  return {.keep_axis = get<bool>("keepdims"),
          .last_of_ties = get<bool>("last_of_ties"),
          .index_type = get<DType>("dtype")};
}

template <>
inline CumulateOptions Call::take() {
  return {.exclusive = get<bool>("exclusive"), .reverse = get<bool>("reverse")};
}

template <>
inline TopKOptions Call::take() {
  return {.largest = get<bool>("largest"), .index_type = get<DType>("dtype")};
}

template <>
inline WindowOptions Call::take() {
  return {.strides = get<Shape>("strides"),
          .dilations = get<Shape>("dilations"),
          .pads_begin = get<Dims>("pads_begin"),
          .pads_end = get<Dims>("pads_end")};
}

template <>
inline ConvOptions Call::take() {
  return {.window = take<WindowOptions>(),
          .groups = get<std::int64_t>("groups"),
          .bias = get<std::optional<Value>>("bias")};
}

template <>
inline PoolOptions Call::take() {
  return {.window = take<WindowOptions>(),
          .ceil_mode = get<bool>("ceil_mode"),
          .count_pads = arguments_.contains("count_pads") && get<bool>("count_pads")};
}

template <>
inline ResizeOptions Call::take() {
  return {.interpolation = get<Interpolation>("interpolation"),
          .coordinates = get<ResizeCoordinates>("coordinates"),
          .rounding = get<NearestRounding>("rounding"),
          .antialias = get<bool>("antialias"),
          .cubic_a = get<double>("cubic_a")};
}

template <>
inline GridSampleOptions Call::take() {
  return {.interpolation = get<Interpolation>("interpolation"),
          .padding = get<SamplePadding>("padding"),
          .align_corners = get<bool>("align_corners")};
}

template <>
inline SuppressionOptions Call::take() {
  return {.iou_threshold = get<Operand>("iou_threshold"),
          .score_threshold = get<std::optional<Operand>>("score_threshold"),
          .max_per_class = get<std::optional<Operand>>("max_per_class")};
}

template <>
inline ImageToTensorOptions Call::take() {
  using Numbers = std::vector<double>;
  const auto [width, height] = get<InputSize>("size");
  return {.width = width,
          .height = height,
          .crop = get<decltype(ImageToTensorOptions::crop)>("crop"),
          .crop_is_relative = get<bool>("crop_is_relative"),
          .rotation = get<Operand>("rotation"),
          .flip = get<Operand>("flip"),
          .fit = get<Fit>("fit"),
          .anchor = get<Anchor>("anchor"),
          .antialias = get<bool>("antialias"),
          .channels = get<ColourChannels>("channels"),
          .linear = get<bool>("linear"),
          .scale = get<std::optional<double>>("scale"),
          .mean = get<Numbers>("mean"),
          .stddev = get<Numbers>("std"),
          .pad = get<Numbers>("pad"),
          .layout = get<TensorLayout>("layout")};
}

template <>
inline ToImageOptions Call::take() {
  return {.format = get<PixelFormat>("format"),
          .scale = get<double>("scale"),
          .bias = get<double>("bias"),
          .bgr = get<bool>("bgr"),
          .linear = get<bool>("linear"),
          .layout = get<TensorLayout>("layout"),
          .mapping = get<std::optional<ImageMapping>>("mapping")};
}

template <>
inline Mask Call::take() {
  return {.values = take<Value>(),
          .threshold = get<std::optional<Operand>>("threshold"),
          .layout = get<TensorLayout>("layout")};
}

template <>
inline OverlayOptions Call::take() {
  return {.colours = get<Palette>("colours"), .opacity = get<Operand>("opacity")};
}

template <>
inline CutOutOptions Call::take() {
  return {.classes = get<std::vector<std::int64_t>>("classes"), .background = get<Colour>("background")};
}

template <>
inline SmoothingOptions Call::take() {
  return {.memory = get<Operand>("memory"), .motion = get<std::optional<Value>>("motion")};
}

template <>
inline TopClassesOptions Call::take() {
  return {.axis = get<std::int64_t>("axis"), .softmax = get<bool>("softmax")};
}

template <>
inline SsdOptions Call::take() {
  return {.centre_variance = get<double>("centre_variance"),
          .size_variance = get<double>("size_variance"),
          .first_class = get<std::int64_t>("first_class")};
}

template <>
inline DetectOptions Call::take() {
  return {.score_threshold = get<Operand>("score_threshold"),
          .iou_threshold = get<Operand>("iou_threshold"),
          .max_detections = get<std::int64_t>("max_detections"),
          .across_classes = get<bool>("across_classes")};
}

/// `name` is in the table of functions.cpp. A result of several parts is a list, in the order of the fields
/// of its class in Python.
nb::object call_function(const std::string& name, nb::handle scope, const nb::dict& arguments);

}  // namespace vkc::python

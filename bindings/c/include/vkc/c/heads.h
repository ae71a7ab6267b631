// From images to tensors, and from a model's outputs to masks, pictures, classes and boxes. docs/images.md
// and docs/heads.md say what each computes. A field that is a value may be a number or a parameter.
#pragma once

#include "vkc/c/builder.h"

VKC_C_BEGIN

/// Where in an image the pixels of a tensor came from. Like a value, it belongs to its builder.
typedef struct vkc_mapping vkc_mapping;

typedef int32_t vkc_layout;
enum { VKC_NCHW = 0, VKC_NHWC = 1 };

typedef int32_t vkc_fit;
enum { VKC_FIT_STRETCH = 0, VKC_FIT_LETTERBOX = 1, VKC_FIT_LETTERBOX_TOP_LEFT = 2, VKC_FIT_CENTRE_CROP = 3 };

typedef int32_t vkc_channels;
enum { VKC_CHANNELS_RGB = 0, VKC_CHANNELS_BGR = 1, VKC_CHANNELS_RGBA = 2, VKC_CHANNELS_GREY = 3 };

/// The steps are: crop, rotate, flip, fit, and then (pixel * scale - mean) / stddev, with pixels 0 to 255.
typedef struct vkc_image_to_tensor_options {
  uint32_t size;
  int32_t width;
  int32_t height;
  vkc_layout layout;
  vkc_channels channels;
  vkc_fit fit;
  vkc_bool antialias;  ///< Shrinks as Pillow's bilinear filter does, and not as OpenCV's.
  vkc_bool linear;     ///< Decodes sRGB to linear light.
  double scale;        ///< Default 1.
  double mean[4];      ///< A number for each of the tensor's channels, as in the next two.
  double stddev[4];    ///< All zero means 1.
  double pad[4];
  vkc_value* crop;      ///< float32 [(x1, y1, x2, y2)], or [N, 4] for a batch of N.
  vkc_value* rotation;  ///< Degrees clockwise, taken to the nearest multiple of 90.
  vkc_value* flip;      ///< Mirrors left and right unless it is 0.
  vkc_bool crop_is_relative;
  uint32_t reserved;
} vkc_image_to_tensor_options;

/// `mapping` may be NULL.
VKC_C_API vkc_value* vkc_image_to_tensor(vkc_builder* builder, vkc_value* image,
                                         const vkc_image_to_tensor_options* options, vkc_mapping** mapping);

/// These take [1, C, h, w], points [..., 2] and boxes [..., 4] from the tensor's pixels to the image's.
VKC_C_API vkc_value* vkc_resize_to_source(vkc_builder* builder, vkc_value* x, vkc_mapping* mapping);
VKC_C_API vkc_value* vkc_points_to_source(vkc_builder* builder, vkc_value* points, vkc_mapping* mapping);
VKC_C_API vkc_value* vkc_boxes_to_source(vkc_builder* builder, vkc_value* boxes, vkc_mapping* mapping);

/// A pixel is x * scale + bias.
typedef struct vkc_to_image_options {
  uint32_t size;
  vkc_pixel_format format;
  vkc_layout layout;
  vkc_bool bgr;
  double scale;  ///< Default 1.
  double bias;
  vkc_bool linear;  ///< The tensor is linear light, to be encoded as sRGB.
  uint32_t reserved;
} vkc_to_image_options;

/// A value for vkc_image_output(): at the source's size, or with no mapping at its own.
VKC_C_API vkc_value* vkc_to_image(vkc_builder* builder, vkc_value* x, vkc_mapping* mapping,
                                  const vkc_to_image_options* options);

/// A mask is scores for several classes, a matte of one channel from 0 to 1, or integer classes. Colours are
/// 0xRRGGBBAA.
typedef struct vkc_mask_options {
  uint32_t size;
  vkc_layout layout;
  vkc_value* threshold;     ///< Makes a matte two classes.
  vkc_value* opacity;       ///< Of an overlay. Default 0.5.
  const uint32_t* colours;  ///< Of a palette or an overlay. Default: those of PASCAL VOC.
  const int64_t* classes;   ///< Those that a cut-out keeps. Default: all but 0.
  int32_t colour_count;
  int32_t class_count;
  uint32_t background;  ///< Of a cut-out.
  vkc_bool as_floats;   ///< A mask image is R32F, and not R8.
} vkc_mask_options;

/// Values for vkc_image_output(), at the source's size. A palette with no mapping has the mask's size.
VKC_C_API vkc_value* vkc_mask_image(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                                    const vkc_mask_options* options);
VKC_C_API vkc_value* vkc_palette(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                                 const vkc_mask_options* options);
VKC_C_API vkc_value* vkc_overlay(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                                 const vkc_mask_options* options);
VKC_C_API vkc_value* vkc_cut_out(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                                 const vkc_mask_options* options);

/// An average over frames, with the share `memory` of the past, which `motion` moves unless it is NULL.
/// Declares the input `state` and the output `state` + "_next", to be fed back to it.
VKC_C_API vkc_value* vkc_smooth_over_time(vkc_builder* builder, vkc_value* current, const char* state,
                                          vkc_value* memory, vkc_value* motion);

/// The `k` likeliest classes as int32, best first. `probabilities` may be NULL.
VKC_C_API vkc_value* vkc_top_classes(vkc_builder* builder, vkc_value* scores, int64_t k, int64_t axis,
                                     vkc_bool softmax, vkc_value** probabilities);

/// How the outputs of a detector are read.
typedef int32_t vkc_detector;
enum {
  VKC_DETECTOR_CORNERS = 0,  ///< Boxes [N, (x1, y1, x2, y2)], scores [N, classes] and maybe objectness.
  VKC_DETECTOR_CENTRES = 1,  ///< The same with boxes as a centre and a size.
  VKC_DETECTOR_YOLOV2 = 2,
  VKC_DETECTOR_YOLOV5 = 3,
  VKC_DETECTOR_YOLOV5_LEVELS = 4,  ///< Without its last layer: an output for each level, the finest first.
  VKC_DETECTOR_YOLOV8 = 5,
  VKC_DETECTOR_YOLOX = 6,
  VKC_DETECTOR_SSD = 7  ///< Offsets and probabilities.
};

typedef struct vkc_detect_options {
  uint32_t size;
  vkc_detector detector;
  int32_t input_width;  ///< Of the model, as is the height. Default: the mapping's.
  int32_t input_height;
  int32_t max_detections;   ///< Default 100.
  int32_t first_class;      ///< Those before it are background. An SSD mostly needs 1.
  vkc_bool across_classes;  ///< A box suppresses those of other classes too.
  vkc_bool relative_boxes;  ///< The model's boxes are in fractions of its input.
  int32_t anchor_count;     ///< Of numbers, so twice that of the anchors.
  int32_t stride_count;
  double centre_variance;      ///< Of an SSD. Default 0.1.
  double size_variance;        ///< Default 0.2.
  const double* anchors;       ///< Width, height...: in cells for YOLOv2, and in pixels for YOLOv5's levels.
  const int64_t* strides;      ///< Of YOLOX. Default 8, 16, 32.
  vkc_tensor* priors;          ///< Of an SSD: [N, 4] on the host, centres and sizes in fractions.
  vkc_value* score_threshold;  ///< Default 0.25.
  vkc_value* iou_threshold;    ///< Default 0.45.
} vkc_detect_options;

/// The best comes first, and their number depends on the data.
typedef struct vkc_detections {
  vkc_value* boxes;   ///< float32 [count, (x1, y1, x2, y2)].
  vkc_value* scores;  ///< float32 [count].
  vkc_value* labels;  ///< int32 [count].
  vkc_value* count;   ///< An int32 scalar.
} vkc_detections;

/// Decodes, and suppresses overlaps. The boxes are in the source's pixels, or with no mapping in the model's.
VKC_C_API void vkc_detect(vkc_builder* builder, vkc_value* const* outputs, int32_t count,
                          vkc_mapping* mapping, const vkc_detect_options* options, vkc_detections* found);

/// Squares on the centres of `boxes`, with `scale` times their longer side: the crops of a cascade.
VKC_C_API vkc_value* vkc_square_boxes(vkc_builder* builder, vkc_value* boxes, vkc_value* scale);
/// Applies a model of one input to each entry of `batch`, and gives its first `result_count` outputs.
VKC_C_API void vkc_call_on_batch(vkc_builder* builder, vkc_model* model, vkc_value* batch,
                                 vkc_value** results, int32_t result_count);

VKC_C_END

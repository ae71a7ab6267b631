// A model made ready to be shown: it takes frames, and gives only what the painter draws.
#pragma once

#include "processing/processing.h"
#include "vkc/stream.h"

namespace vkc::cli {

struct Show {
  /// The outputs. The picture is RGBA8. The others have a row for each caption, and boxes are in the frame's
  /// pixels.
  static constexpr const char *picture = "picture", *boxes = "boxes", *scores = "scores", *labels = "labels";
  /// The plate, the name, five digits of the class, four characters of the score, and four sides of the box.
  static constexpr std::uint32_t vertices_per_caption = 6 * 15;

  enum class Picture { none, tints_frame, replaces_frame };
  enum class Captions { none, on_boxes, in_list };

  Model model;
  Picture picture_kind = Picture::none;
  Captions captions = Captions::none;
  StreamOptions stream_options = {};
};

/// Applies the flags. For a model that still gives only scores, it prints what it takes them for.
Result<Show> make_show(const Model& model, ProcessingOptions options);

}  // namespace vkc::cli

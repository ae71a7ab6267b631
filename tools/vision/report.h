// Writes the outputs of a run, and prints and draws what they mean.
#pragma once

#include "formats/image.h"
#include "formats/labels.h"
#include "vkc/model.h"

namespace vkc::cli {

struct Run {
  Model model;
  std::vector<Tensor> outputs;
  Labels labels;
  /// The first photo that was fed.
  std::optional<Image> photo;
  /// If it was stretched to fit a tensor input: the width and height of that.
  std::optional<std::array<std::int64_t, 2>> stretched_to;
};

/// Output K goes to K_NAME.npy, and any picture of it beside that.
Status report(const Run& run, const std::filesystem::path& folder);

}  // namespace vkc::cli

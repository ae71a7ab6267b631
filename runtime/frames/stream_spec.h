// What a stream is, whatever the size of its frames: its options, checked against its model.
#pragma once

#include "session/engine.h"
#include "vkc/stream.h"

namespace vkc {

struct StreamSpec {
  static Result<StreamSpec> create(const Device& device, Signature signature,
                                   std::shared_ptr<const Planner> planner, const StreamOptions& options);

  /// The position in `feedback` of the pair that feeds an input.
  std::optional<std::size_t> feedback_into(std::size_t input) const;
  /// The shape of every input. Those `given` are kept. The others follow from them, or else from `hints`.
  Result<std::vector<Shape>> complete_shapes(std::span<const std::optional<Shape>> given,
                                             std::span<const std::optional<Shape>> hints) const;

  struct Feedback {
    std::size_t output, input;
  };
  struct Draw {
    std::size_t output;
    std::uint32_t vertices;
    std::optional<std::size_t> axis;  ///< Whose size is the count. With none, the output's value is.
  };

  Device device;
  Signature signature;
  std::shared_ptr<const Planner> planner;
  std::size_t slots = 0;
  std::optional<std::size_t> frame_input;
  /// For each output, the first axis whose size the data decides.
  std::vector<std::optional<std::size_t>> counted_axes;
  std::vector<Feedback> feedback;
  std::vector<Draw> draws;
};

}  // namespace vkc

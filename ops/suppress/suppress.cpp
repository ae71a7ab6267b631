#include "suppress/suppress.h"

#include "common/shape_rules.h"
#include "core/elements.h"

namespace vkc::op {
namespace {

float area(float height, float width) { return height > 0 && width > 0 ? height * width : 0; }

}  // namespace

// In single precision, as models are tuned and checked with: ratios do land exactly on a threshold.
bool boxes_overlap(const float* a, const float* b, float threshold) {
  const float shared =
      area(std::min(a[2], b[2]) - std::max(a[0], b[0]), std::min(a[3], b[3]) - std::max(a[1], b[1]));
  const float joined = area(a[2] - a[0], a[3] - a[1]) + area(b[2] - b[0], b[3] - b[1]) - shared;
  return shared > 0 && shared / joined > threshold;
}

Result<Types> Suppress::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 3));
  VKC_TRY(check_rank("boxes", inputs[0], 3));
  VKC_TRY(check_rank("candidates", inputs[1], 3));
  const Dims& boxes = inputs[0].dims;
  const Dims& candidates = inputs[1].dims;
  if (inputs[0].dtype != f32 || inputs[1].dtype != i32 || boxes[2] != 4 || differ(boxes[0], candidates[0]) ||
      differ(boxes[1], candidates[2]) || inputs[2] != TensorType{f32, {2}}) {
    return invalid("expected boxes [B, N, 4], candidates [B, C, N] and two limits, found {}, {} and {}",
                   to_string(inputs[0]), to_string(inputs[1]), to_string(inputs[2]));
  }
  return Types{{i32, {candidates[0], candidates[1], room}}, {i32, {candidates[0], candidates[1]}}};
}

Result<Tensors> Suppress::reference(TensorSpan inputs, TypeSpan outputs) const {
  const std::span<const float> limits = inputs[2].values<float>();
  const int64_t classes = inputs[1].shape()[1];
  const int64_t length = inputs[1].shape()[2];
  Ints picks(element_count(outputs[0].dims).value());
  Ints counts(element_count(outputs[1].dims).value());
  for (int64_t row = 0; row < std::ssize(counts); ++row) {
    const float* boxes = inputs[0].values<float>().data() + row / classes * length * 4;
    int64_t* kept = picks.data() + row * room.value();
    int64_t& count = counts[row];
    for (const int64_t candidate : inputs[1].values<int32_t>().subspan(row * length, length)) {
      if (candidate < 0 || candidate >= length || count == room.value() ||
          static_cast<float>(count + 1) > limits[1])
        break;
      const auto overlaps = [&](int64_t other) {
        return boxes_overlap(boxes + candidate * 4, boxes + other * 4, limits[0]);
      };
      if (std::none_of(kept, kept + count, overlaps)) kept[count++] = candidate;
    }
  }
  Tensors results(2);
  VKC_ASSIGN(results[0], make_tensor(i32, to_shape(outputs[0].dims), picks));
  VKC_ASSIGN(results[1], make_tensor(i32, to_shape(outputs[1].dims), counts));
  return results;
}

}  // namespace vkc::op

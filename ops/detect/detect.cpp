#include "detect/detect.h"

#include <cmath>

#include "common/shape_rules.h"
#include "core/dim_algebra.h"
#include "core/elements.h"
#include "suppress/suppress.h"

namespace vkc::op {
namespace {

constexpr int64_t most_room = 1 << 16;

struct Candidate {
  std::array<float, 4> box;
  float score;
  int64_t label;
};

std::array<float, 4> corners_of(const float* box, bool centre_size) {
  if (!centre_size) return {box[0], box[1], box[2], box[3]};
  return {box[0] - box[2] / 2, box[1] - box[3] / 2, box[0] + box[2] / 2, box[1] + box[3] / 2};
}

std::vector<Candidate> passing_candidates(const Detect& op, TensorSpan inputs) {
  const float threshold = inputs[Detect::score_threshold].values<float>()[0];
  const int64_t classes = inputs[Detect::scores].shape()[1];
  std::vector<Candidate> passing;
  for (int64_t row = 0; row < inputs[Detect::boxes].shape()[0]; ++row) {
    Candidate candidate = {corners_of(&inputs[Detect::boxes].values<float>()[row * 4], op.centre_size),
                           -HUGE_VALF, op.first_class};
    for (int64_t label = op.first_class; label < classes; ++label) {
      const float score = inputs[Detect::scores].values<float>()[row * classes + label];
      if (score > candidate.score) candidate = {candidate.box, score, label};
    }
    if (inputs.size() > Detect::objectness) {
      const float objectness = inputs[Detect::objectness].values<float>()[row];
      if (!(objectness > threshold)) continue;
      candidate.score *= objectness;
    }
    if (candidate.score > threshold) passing.push_back(candidate);
  }
  return passing;
}

}  // namespace

Result<Types> Detect::infer(TypeSpan inputs) const {
  if (inputs.size() != objectness + 1) VKC_TRY(check_input_count(inputs, objectness));
  VKC_TRY(check_same_dtype(inputs));
  if (inputs[boxes].dtype != f32) return invalid("expected float32, found {}", to_string(inputs[boxes]));
  VKC_TRY(check_rank("scores", inputs[scores], 2));
  const Dims& dims = inputs[scores].dims;
  VKC_TRY(check_shape("boxes", inputs[boxes], {dims[0], 4}));
  VKC_TRY(check_rank("a threshold", inputs[score_threshold], 0));
  VKC_TRY(check_rank("a threshold", inputs[iou_threshold], 0));
  if (inputs.size() > objectness) VKC_TRY(check_shape("objectness", inputs[objectness], {dims[0], 1}));
  if (first_class < 0 || provably_less_equal(dims[1], first_class)) {
    return invalid("expected the first class to be among the {} that have scores, found {}; count from 0",
                   dims[1].to_string(), first_class);
  }
  if (room < 1 || room > most_room)
    return invalid("expected 1 to {} detections at most, found {}", most_room, room);
  return Types{{f32, {room, 4}}, {f32, {room}}, {i32, {room}}, {i32, {}}};
}

Result<Tensors> Detect::reference(TensorSpan inputs, TypeSpan outputs) const {
  std::vector<Candidate> passing = passing_candidates(*this, inputs);
  std::stable_sort(passing.begin(), passing.end(),
                   [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
  std::vector<Candidate> kept;
  for (const Candidate& candidate : passing) {
    const auto hides_it = [&](const Candidate& better) {
      return (across_classes || better.label == candidate.label) &&
             boxes_overlap(candidate.box.data(), better.box.data(), inputs[iou_threshold].values<float>()[0]);
    };
    if (std::ssize(kept) < room && std::none_of(kept.begin(), kept.end(), hides_it))
      kept.push_back(candidate);
  }
  std::array<Floats, 4> numbers = {Floats(room * 4), Floats(room), Floats(room),
                                   Floats{static_cast<double>(kept.size())}};
  for (size_t i = 0; i < kept.size(); ++i) {
    std::copy_n(kept[i].box.begin(), 4, &numbers[0][4 * i]);
    numbers[1][i] = kept[i].score;
    numbers[2][i] = static_cast<double>(kept[i].label);
  }
  Tensors results(numbers.size());
  for (size_t i = 0; i < results.size(); ++i) {
    VKC_ASSIGN(results[i], make_tensor(outputs[i].dtype, to_shape(outputs[i].dims), numbers[i]));
  }
  return results;
}

}  // namespace vkc::op

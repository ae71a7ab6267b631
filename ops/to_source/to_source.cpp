#include "to_source/to_source.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> ToSource::infer(TypeSpan inputs) {
  VKC_TRY(check_input_count(inputs, 3));
  VKC_TRY(check_same_dtype(inputs));
  VKC_TRY(check_rank("matrices", inputs[1], 3));
  const Dims& dims = inputs[0].dims;
  const Dim& crops = inputs[1].dims[0];
  VKC_TRY(check_shape("matrices", inputs[1], {crops, 2, 3}));
  VKC_TRY(check_shape("regions", inputs[2], {crops, 4}));
  if (inputs[0].dtype != f32 || dims.empty() || (dims.back() != 2 && dims.back() != 4) ||
      (crops != 1 && (dims.size() == 1 || differ(dims[0], crops)))) {
    return invalid("expected float32 points or boxes for {} crops, found {}", crops.to_string(),
                   to_string(inputs[0]));
  }
  return Types{inputs[0]};
}

Result<Tensors> ToSource::reference(TensorSpan inputs, TypeSpan outputs) {
  Floats numbers = to_doubles(inputs[0]);
  const int64_t width = inputs[0].shape().back();
  const int64_t per_crop = inputs[0].size() / inputs[1].shape()[0];
  for (int64_t at = 0; at < inputs[0].size(); at += width) {
    const float* matrix = &inputs[1].values<float>()[at / per_crop * 6];
    const float* region = &inputs[2].values<float>()[at / per_crop * 4];
    double* row = &numbers[at];
    for (double* point = row; point < row + width; point += 2) {
      const double x = point[0], y = point[1];
      point[0] = matrix[0] * x + matrix[1] * y + matrix[2];
      point[1] = matrix[3] * x + matrix[4] * y + matrix[5];
    }
    for (int64_t axis = 0; axis < 2 && width == 4; ++axis) {
      if (row[axis] > row[axis + 2]) std::swap(row[axis], row[axis + 2]);
      for (const int64_t i : {axis, axis + 2})
        row[i] = std::min<double>(std::max<double>(row[i], region[axis]), region[axis + 2]);
    }
  }
  return one_output(outputs[0], numbers);
}

}  // namespace vkc::op

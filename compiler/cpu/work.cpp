#include "cpu/work.h"

#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "detect/detect.h"
#include "matmul/matmul.h"
#include "paint_image/paint_image.h"
#include "pool/pool.h"
#include "recurrent/recurrent.h"
#include "roi_align/roi_align.h"
#include "sample_image/sample_image.h"
#include "suppress/suppress.h"

namespace vkc {
namespace {

/// An empty axis counts as one, since the loops round it still run.
double loop_count(const Dims& dims, size_t first_axis = 0) {
  double count = 1;
  for (const Dim& dim : std::span(dims).subspan(first_axis)) count *= std::max<double>(dim.value(), 1);
  return count;
}

/// For the primitives that take more than a few steps for each element.
double inner_steps(const Primitive& op, TypeSpan inputs, const Dims& result) {
  const Dims& data = inputs[0].dims;
  const double results = loop_count(result);
  const auto size = [](const Dim& dim) { return loop_count({dim}); };
  if (op.as<op::MatMul>() != nullptr) return results * size(data.back());
  if (op.as<op::Conv>() != nullptr) return results * loop_count(inputs[1].dims, 1);
  if (op.as<op::ConvTranspose>() != nullptr) return loop_count(data) * loop_count(inputs[1].dims, 1);
  if (const auto* pool = op.as<op::Pool>())
    return results * size(min(pool->kernel[0], data[2])) * size(min(pool->kernel[1], data[3]));
  if (const auto* align = op.as<op::RoiAlign>())
    return results * 4 * size(align->most_samples(data[2].value())) *
           size(align->most_samples(data[3].value()));
  if (op.as<op::Recurrent>() != nullptr) return loop_count(data) * size(result.back());
  if (op.as<op::Suppress>() != nullptr) return loop_count(inputs[1].dims) * size(result.back());
  if (op.as<op::Detect>() != nullptr) return size(data[0]) * results;
  if (op.as<op::PaintImage>() != nullptr) return results * size(data[1]);
  const auto* sample = op.as<op::SampleImage>();
  return sample != nullptr && sample->antialias ? results * loop_count(inputs[3].dims) : 0;
}

}  // namespace

double reference_steps(const Primitive& op, TypeSpan inputs, TypeSpan outputs) {
  double steps = inputs.empty() ? 0 : inner_steps(op, inputs, outputs[0].dims);
  for (const TypeSpan types : {inputs, outputs}) {
    for (const TensorType& type : types) steps += loop_count(type.dims);
  }
  return steps;
}

}  // namespace vkc

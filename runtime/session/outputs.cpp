#include "session/outputs.h"

#include "core/elements.h"

namespace vkc {
namespace {

using Words = std::span<const uint32_t>;
using Sizes = std::span<const int64_t>;

/// Appends the corner of these `sizes` from a tensor of the sizes `room`.
void crop(Words words, Sizes room, Sizes sizes, std::vector<uint32_t>& result) {
  const int64_t stride = element_count(room.subspan(1));
  if (std::equal(sizes.begin() + 1, sizes.end(), room.begin() + 1)) {
    result.insert(result.end(), words.begin(), words.begin() + sizes[0] * stride);
    return;
  }
  for (int64_t i = 0; i < sizes[0]; ++i)
    crop(words.subspan(i * stride), room.subspan(1), sizes.subspan(1), result);
}

Status read_output(Words words, const HostTensor& source, const Shape& shape, Tensor& output) {
  if (!std::equal(shape.begin(), shape.end(), source.shape.begin(), std::less_equal())) {
    return invalid("for this data an output has a negative size; check what the model does with its counts");
  }
  if (output.dtype() != source.dtype || output.shape() != shape) {
    VKC_ASSIGN(output, Tensor::zeros(source.dtype, shape));
  }
  std::vector<uint32_t> cropped;
  if (shape != source.shape) crop(words, source.shape, shape, cropped);
  from_gpu_words(shape != source.shape ? cropped : words, output);
  return {};
}

}  // namespace

Status read_outputs(const Executable& executable, std::span<Tensor> outputs) {
  const Plan& plan = executable.plan();
  Words ledger = plan.ledger ? executable.words(*plan.ledger) : Words();
  if (plan.ledger) {
    if (ledger[0] != 0) return invalid("{}", plan.faults.at(ledger[0] - 1));
    ledger = ledger.subspan(1);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const HostTensor& source = plan.outputs[i];
    Shape shape = source.shape;
    if (plan.ledger) {
      std::copy_n(ledger.begin(), shape.size(), shape.begin());
      ledger = ledger.subspan(shape.size());
    }
    VKC_TRY(read_output(executable.words(source), source, shape, outputs[i]));
  }
  return {};
}

}  // namespace vkc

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

}  // namespace

Status check_true_shape(const HostTensor& source, const Shape& shape) {
  if (!std::equal(shape.begin(), shape.end(), source.shape.begin(), std::less_equal())) {
    return invalid("for this data an output has a negative size; check what the model does with its counts");
  }
  return {};
}

Status read_words(Words words, const HostTensor& source, const Shape& shape, Tensor& output) {
  VKC_TRY(check_true_shape(source, shape));
  if (output.dtype() != source.dtype || output.shape() != shape) {
    VKC_ASSIGN(output, Tensor::zeros(source.dtype, shape));
  }
  if (source.image_words != 0) {
    const std::span<std::byte> pixels = output.mutable_bytes();
    std::copy_n(std::as_bytes(words).begin(), pixels.size(), pixels.begin());
    return {};
  }
  std::vector<uint32_t> cropped;
  if (shape != source.shape) crop(words, source.shape, shape, cropped);
  from_gpu_words(shape != source.shape ? cropped : words, output);
  return {};
}

Status fault_of(const Plan& plan, uint32_t fault) {
  return fault == 0 ? Status() : invalid("{}", plan.faults.at(fault - 1));
}

Status check_faults(const Executable& executable) {
  const Plan& plan = executable.plan();
  return fault_of(plan, plan.ledger ? executable.words(*plan.ledger)[0] : 0);
}

Status read_output(const Executable& executable, size_t index, Tensor& output) {
  const Plan& plan = executable.plan();
  const HostTensor& source = plan.outputs[index];
  if (!plan.ledger) return read_words(executable.words(source), source, source.shape, output);
  Words sizes = executable.words(*plan.ledger).subspan(1);
  for (size_t i = 0; i < index; ++i) sizes = sizes.subspan(plan.outputs[i].shape.size());
  sizes = sizes.first(source.shape.size());
  return read_words(executable.words(source), source, Shape(sizes.begin(), sizes.end()), output);
}

Status read_outputs(const Executable& executable, std::span<Tensor> outputs) {
  VKC_TRY(check_faults(executable));
  for (size_t i = 0; i < outputs.size(); ++i) VKC_TRY(read_output(executable, i, outputs[i]));
  return {};
}

}  // namespace vkc

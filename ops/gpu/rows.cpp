#include "gpu/rows.h"

namespace vkc {
namespace {

Shape matrix_shape(const Shape& shape) { return {element_count(shape) / shape.back(), shape.back()}; }

Packed as_packed(const View& matrix) {
  return {matrix.resource, Extent::of(matrix.shape), matrix.start / 4, matrix.strides[0] / 4};
}

}  // namespace

bool lies_in_vectors(const View& view) {
  for (size_t axis = 0; axis + 1 < view.shape.size(); ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] % 4 != 0) return false;
  }
  return view.start % 4 == 0 && view.shape.back() % 4 == 0 && view.strides.back() == 1;
}

RowCall::RowCall(GpuCall& whole) : whole_(whole), call_{whole.plan} {
  call_.inputs = {as_rows(whole.input())};
  const Shape shape = matrix_shape(whole.output().shape);
  result_ = whole.plan.allocate(Shape{shape[0], round_up(shape[1], 4)}).sliced(1, 0, shape[1]);
  const GpuTensor result = {.dtype = whole.output().dtype, .shape = shape, .packed = as_packed(result_)};
  call_.outputs = {&tensors_.emplace_back(result)};
  if (whole.sequel == nullptr) return;
  sequel_ = {whole.sequel->expression, &tensors_.emplace_back(result)};
  sequel_.result->dtype = whole.sequel->result->dtype;
  if (restate_sequel()) {
    call_.sequel = &sequel_;
  } else {
    sequel_.taken =
        unsupported("it reads a tensor that is neither a row of constants nor of the result's shape");
  }
}

GpuTensor* RowCall::as_rows(GpuTensor& tensor) {
  GpuTensor& rows = tensors_.emplace_back(GpuTensor{tensor.dtype, matrix_shape(tensor.shape)});
  if (tensor.constant) {
    const Result<Tensor> reshaped = tensor.constant->reshaped(rows.shape);
    if (reshaped) rows.constant = *reshaped;
  } else if (tensor.packed && tensor.packed->extent == Extent::of(rows.shape)) {
    rows.packed = tensor.packed;
  } else {
    const View view = reshaped_view_of(whole_.plan, tensor, rows.shape);
    rows.view = view;
    if (is_float(tensor.dtype) && lies_in_vectors(view)) rows.packed = as_packed(view);
  }
  return &rows;
}

bool RowCall::restate_sequel() {
  const Shape& shape = whole_.output().shape;
  for (GpuTensor*& input : sequel_.expression.inputs) {
    if (input == &whole_.output()) {
      input = &call_.output();
    } else if (!is_immediate(*input)) {
      const bool is_row =
          input->constant && input->constant->size() == shape.back() && input->shape.back() == shape.back();
      if (!is_row && input->shape != shape) return false;
      input = as_rows(*input);
    }
  }
  return true;
}

void RowCall::finish() {
  if (whole_.sequel != nullptr) whole_.sequel->taken = sequel_.taken;
  GpuTensor& output =
      whole_.sequel != nullptr && sequel_.taken.ok() ? *whole_.sequel->result : whole_.output();
  GpuTensor rows = tensor_of(output.dtype, result_);
  output.view = reshaped_view_of(whole_.plan, rows, output.shape);
}

}  // namespace vkc

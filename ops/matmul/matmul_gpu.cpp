#include "conv/dense.h"
#include "gpu/rows.h"
#include "gpu/tuning.h"
#include "matmul/matmul.h"
#include "reduce/rows.h"
#include "shaders/matmul.h"

namespace vkc::op {
namespace {

/// The most steps of one invocation along the depth.
constexpr int64_t part_depth = 8192;

/// Takes on the sequel if it is a float program of at most one other tensor.
Result<Program> fuse(const GpuCall& call, std::vector<GpuTensor*>& operands) {
  std::vector<GpuTensor*> registers = {&call.output()};
  for (GpuTensor* input : tensor_inputs(call.sequel->expression)) {
    if (input != &call.output()) registers.push_back(input);
  }
  if (registers.size() > 2) return unsupported("it needs more bindings than every device has");
  VKC_ASSIGN(Program program, assemble(call.sequel->expression, registers));
  if (program.needs_all_operations) return unsupported("it has an operation that only the Map kernels carry");
  operands.insert(operands.end(), registers.begin() + 1, registers.end());
  return program;
}

/// The leading axes of each view, broadcast to `batch` and collapsed.
std::vector<View> batch_axes(const std::vector<View>& views, const Shape& batch) {
  std::vector<View> leading = views;
  for (View& view : leading) {
    view.shape.resize(batch.size());
    view.strides.resize(batch.size());
    view = view.broadcast(batch);
  }
  collapse_axes(leading);
  return leading;
}

void bind_operands(PlanBuilder& plan, shaders::Matmul& launch, const std::vector<GpuTensor*>& operands,
                   const Shape& result) {
  const Shape batch(result.begin(), result.end() - 2);
  std::vector<View> views;
  views.reserve(operands.size());
  for (GpuTensor* operand : operands) views.push_back(view_of(plan, *operand).broadcast(operand->shape));
  if (batch_axes(views, batch)[0].shape.size() > launch.push.batch_sizes.size()) {
    for (View& view : views) {
      Shape shape = view.shape;
      std::copy(batch.begin(), batch.end(), shape.begin());
      GpuTensor expanded = tensor_of(f32, view.broadcast(shape));
      view = contiguous_view_of(plan, expanded).broadcast(shape);
    }
  }
  const std::vector<View> leading = batch_axes(views, batch);
  launch.push.batch_sizes.fill(1);
  std::copy(leading[0].shape.begin(), leading[0].shape.end(), launch.push.batch_sizes.begin());
  const std::array targets = {&launch.push.left, &launch.push.right, &launch.push.operand};
  for (size_t i = 0; i < views.size(); ++i) {
    *targets[i] = {narrow(views[i].start), narrow(views[i].strides[batch.size()]),
                   narrow(views[i].strides.back())};
    std::copy(leading[i].strides.begin(), leading[i].strides.end(), targets[i]->batch_strides.begin());
  }
  launch.bindings = {.left = views[0].resource, .right = views[1].resource, .operand = views.back().resource};
  launch.constants.has_operand = views.size() > 2;
}

/// A product with one constant matrix runs as a convolution, whose kernel loads whole vectors and has its
/// weights laid out for its tile.
Result<bool> lower_as_convolution(GpuCall& call) {
  constexpr int64_t least_side = 8;
  const GpuTensor& weights = call.input(1);
  const Shape shape(weights.shape.end() - 2, weights.shape.end());
  if (!weights.constant || weights.constant->size() != element_count(shape) || !is_float(weights.dtype) ||
      std::min(shape[0], shape[1]) < least_side || shape[0] > part_depth ||
      2 * element_count(shape) > call.plan.max_window_words()) {
    return false;
  }
  RowCall rows(call);
  VKC_ASSIGN(const Tensor matrix, weights.constant->reshaped(shape));
  VKC_ASSIGN(const Tensor zeros, Tensor::zeros(f32, {shape[1]}));
  rows.add_input({.dtype = weights.dtype, .shape = shape, .constant = matrix});
  rows.add_input({.shape = zeros.shape(), .constant = zeros});
  lower_linear(rows.call());
  rows.finish();
  return true;
}

}  // namespace

Status MatMul::lower(GpuCall& call) const {
  VKC_ASSIGN(const bool is_done, lower_as_convolution(call));
  if (is_done) return {};
  PlanBuilder& plan = call.plan;
  GpuTensor* output = &call.output();
  const Shape shape = output->shape;
  const int64_t rows = shape[shape.size() - 2];
  const int64_t columns = shape.back();
  const int64_t depth = call.input().shape.back();
  const int64_t parts = div_up(depth, part_depth);
  const int64_t size = element_count(shape);
  const bool integers = !is_float(output->dtype);

  shaders::Matmul launch;
  std::vector<GpuTensor*> operands = call.inputs;
  if (call.sequel != nullptr && parts == 1 && !integers) {
    const Result<Program> program = fuse(call, operands);
    call.sequel->taken = program.status();
    if (program) {
      program->store(launch.constants);
      output = call.sequel->result;
    }
  }
  bind_operands(plan, launch, operands, shape);

  View result = plan.allocate(Shape{parts, size});
  const int64_t tile_rows = std::min<int64_t>(plan.tuning().matmul_rows, rows);
  const int64_t tile_quads = std::min<int64_t>(plan.tuning().matmul_quads, div_up(columns, 4));
  launch.bindings.result = result.resource;
  launch.constants.tile_rows = narrow(tile_rows);
  launch.constants.tile_quads = narrow(tile_quads);
  launch.constants.integers = integers;
  launch.push.result_start = narrow(result.start);
  launch.push.rows = narrow(rows);
  launch.push.columns = narrow(columns);
  launch.push.depth = narrow(depth);
  launch.push.parts = narrow(parts);
  launch.push.part_depth = part_depth;
  const int64_t matrices = parts * size / (rows * columns);
  plan.dispatch(launch, matrices * div_up(rows, tile_rows) * div_up(columns, 4 * tile_quads),
                2 * size * depth);

  if (parts > 1) result = reduce_rows(plan, result, {1, parts, size}, Reduce::Kind::sum, output->dtype);
  GpuTensor product = tensor_of(output->dtype, wrapped_to(plan, result, output->dtype));
  output->view = reshaped_view_of(plan, product, shape);
  return {};
}

}  // namespace vkc::op

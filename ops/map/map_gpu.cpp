#include "map/map_gpu.h"

#include "gpu/call.h"
#include "shaders/map.h"
#include "shaders/map_planes.h"

namespace vkc {
namespace {

using GpuTensors = std::vector<GpuTensor*>;

Expression single_step(const op::Map& map, const GpuTensors& inputs) {
  Expression expression = {.steps = {{map.operation, map.target, inputs.back()->dtype}}};
  for (GpuTensor* input : inputs) {
    expression.steps[0].arguments.push_back({false, expression.inputs.size()});
    expression.inputs.push_back(input);
  }
  return expression;
}

std::vector<View> collapsed_operands(PlanBuilder& plan, const GpuTensors& tensors, const View& result) {
  std::vector<View> views = {result};
  for (GpuTensor* tensor : tensors) views.push_back(view_of(plan, *tensor).broadcast(result.shape));
  std::vector<View> collapsed = views;
  collapse_axes(collapsed);
  if (collapsed[0].shape.size() <= std::tuple_size_v<decltype(shaders::Map::Push::sizes)>) return collapsed;
  for (View& view : std::span(views).subspan(1)) {
    GpuTensor expanded = tensor_of(f32, view);
    view = contiguous_view_of(plan, expanded);
  }
  collapse_axes(views);
  return views;
}

void map_views(PlanBuilder& plan, const Program& program, const GpuTensors& tensors, const View& result) {
  const std::vector<View> views = collapsed_operands(plan, tensors, result);
  const Shape& sizes = views[0].shape;
  shaders::Map launch = {.push = {.result_start = narrow(result.start)}};
  const ResourceId unused = tensors.empty() ? plan.upload({1}, {0}).resource : views[1].resource;
  std::array resources = {unused, unused, unused};
  for (size_t i = 0; i < tensors.size(); ++i) {
    const View& view = views[i + 1];
    resources[i] = view.resource;
    launch.push.operands[i].start = narrow(view.start);
    std::copy(view.strides.begin(), view.strides.end(), launch.push.operands[i].strides.begin());
  }
  launch.bindings = {result.resource, resources[0], resources[1], resources[2]};
  std::copy(sizes.begin(), sizes.end(), launch.push.sizes.begin());
  launch.constants.rank = narrow(std::ssize(sizes));
  launch.constants.operands = narrow(std::ssize(tensors));
  program.store(launch.constants);
  plan.dispatch(launch, element_count(sizes) / sizes[0] * div_up(sizes[0], 4));
}

void map_planes(PlanBuilder& plan, const Program& program, const GpuTensors& tensors, const Packed& result) {
  shaders::MapPlanes launch = {.push = {.result = result.planes(),
                                        .images = narrow(result.extent.images),
                                        .slices = narrow(result.extent.slices())}};
  std::array<ResourceId, Program::max_tensors> resources = {};
  for (size_t i = 0; i < resources.size(); ++i) {
    const Packed operand = packed_of(plan, *tensors[i < tensors.size() ? i : 0]);
    resources[i] = operand.resource;
    launch.push.operands[i] = operand.planes();
    launch.constants.broadcast[i] = broadcast_bits(operand.extent, result.extent);
  }
  launch.bindings = {result.resource, resources[0], resources[1], resources[2]};
  launch.constants.operands = narrow(std::ssize(tensors));
  program.store(launch.constants);
  dispatch_pixel_tiles(plan, launch, result.extent);
}

bool runs_packed(const GpuTensors& tensors, const GpuTensor& result) {
  const auto packable = [](const GpuTensor* tensor) { return tensor->can_be_packed(); };
  if (tensors.empty() || !result.can_be_packed() || !std::all_of(tensors.begin(), tensors.end(), packable)) {
    return false;
  }
  return result.wanted_packed || std::any_of(tensors.begin(), tensors.end(), [&](const GpuTensor* tensor) {
           return tensor->is_only_packed() && tensor->shape == result.shape;
         });
}

/// Runs the expression while packing an input that would have to be packed anyway.
bool fuse_into_packing(PlanBuilder& plan, const Expression& expression, GpuTensor& result) {
  for (GpuTensor* input : tensor_inputs(expression)) {
    if (input->packed || input->constant || input->shape != result.shape) continue;
    const Result<PackedResult> fused = PackedResult::fuse(plan, expression, *input, result);
    if (fused) pack(plan, view_of(plan, *input), *fused);
    return fused.ok();
  }
  return false;
}

}  // namespace

void lower_expression(PlanBuilder& plan, const Expression& expression, GpuTensor& result) {
  const GpuTensors tensors = tensor_inputs(expression);
  const Result<Program> program = assemble(expression, tensors);
  if (!program) return plan.fail(program.status());
  if (program->steps.empty() && !tensors[0]->constant) {
    // A cast between types that the GPU holds alike.
    result.view = tensors[0]->pixels ? view_of(plan, *tensors[0]) : tensors[0]->view;
    result.packed = tensors[0]->packed;
  } else if (!runs_packed(tensors, result)) {
    map_views(plan, *program, tensors, allocate_view(plan, result));
  } else if (!fuse_into_packing(plan, expression, result)) {
    map_planes(plan, *program, tensors, allocate_packed(plan, result));
  }
}

GpuTensor apply_map(PlanBuilder& plan, const op::Map& map, std::vector<GpuTensor> inputs) {
  GpuTensors pointers;
  for (GpuTensor& input : inputs) pointers.push_back(&input);
  GpuTensor result = {.dtype = map.operation == ScalarOp::cast ? map.target : inputs[0].dtype,
                      .shape = inputs[0].shape};
  lower_expression(plan, single_step(map, pointers), result);
  return result;
}

void copy(PlanBuilder& plan, GpuTensor& source, const Packed& result) {
  if (!source.packed) return pack(plan, view_of(plan, source), {result});
  if (*source.packed != result) map_planes(plan, {}, {&source}, result);
}

Status op::Map::lower(GpuCall& call) const {
  lower_expression(call.plan, single_step(*this, call.inputs), call.output());
  return {};
}

}  // namespace vkc

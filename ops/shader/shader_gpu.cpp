#include <bit>

#include "gpu/call.h"
#include "shader/shader.h"

namespace vkc::op {
namespace {

struct OwnedKernel {
  GpuWords spirv;
  std::vector<KernelBinding> bindings;
  Kernel kernel;
};

/// The shader knows no offset, and may ask its buffer's length, so the tensor must be all of a resource.
ResourceId alone_in_resource(PlanBuilder& plan, GpuTensor& tensor) {
  if (tensor.is_empty()) return plan.upload({1}, {0}).resource;
  const View view = view_of(plan, tensor);
  if (view.is_contiguous() && view.start == 0 &&
      plan.plan().resources[view.resource].bytes == element_count(view.shape) * 4)
    return view.resource;
  const View alone = plan.allocate_unguarded(view.shape);
  copy(plan, view, alone);
  return alone.resource;
}

GpuWords push_words(const Shader& op) {
  GpuWords words;
  for (const Dim& value : op.push) words.push_back(static_cast<uint32_t>(value.value()));
  for (const int64_t position : op.push_floats)
    words[position] = std::bit_cast<uint32_t>(static_cast<float>(op.push[position].value()));
  return words;
}

}  // namespace

Status Shader::lower(GpuCall& call) const {
  if (!call.input().constant) return invalid("expected a constant for the SPIR-V");
  const auto owned = std::make_shared<OwnedKernel>();
  owned->spirv = call.plan.words_of(*call.input().constant);
  owned->bindings.resize(bindings.size(), {Storage::buffer, false});
  std::vector<ResourceId> resources(bindings.size());
  auto binding = bindings.begin();
  for (GpuTensor* input : std::span(call.inputs).subspan(1))
    resources[*binding++] = alone_in_resource(call.plan, *input);
  for (GpuTensor* output : call.outputs) {
    owned->bindings[*binding].writes = true;
    resources[*binding++] = output->view.emplace(call.plan.allocate_unguarded(output->shape)).resource;
  }
  owned->kernel = {.name = "custom",
                   .bindings = owned->bindings,
                   .push_bytes = static_cast<uint32_t>(push.size() * sizeof(uint32_t)),
                   .foreign_spirv = owned->spirv};

  const Shape counts = to_shape(groups);
  if (element_count(counts) == 0)
    return invalid("no workgroup would write its results, as the counts are {}", to_string(counts));
  call.plan.dispatch_foreign({.push_constants = push_words(*this),
                              .groups = {static_cast<uint32_t>(counts[0]), static_cast<uint32_t>(counts[1])},
                              .group_depth = static_cast<uint32_t>(counts[2]),
                              .is_indivisible = reads_group_count,
                              .foreign = {owned, &owned->kernel}},
                             resources);
  return {};
}

}  // namespace vkc::op

#include "gpu/plan_builder.h"

#include "core/elements.h"

namespace vkc {
namespace {

constexpr int64_t word_bytes = 4;
constexpr int64_t texel_bytes = 16;

/// As shaders/common/grid.glsl numbers them.
std::array<uint32_t, 2> fold_groups(int64_t groups) {
  constexpr int64_t most_along_axis = 65535;
  constexpr int64_t groups_per_row = 4096;
  if (groups <= most_along_axis) return {static_cast<uint32_t>(groups), 1};
  return {groups_per_row, static_cast<uint32_t>(div_up(groups, groups_per_row))};
}

}  // namespace

void PlanBuilder::fail(const Status& failure) {
  if (status_.ok()) status_ = failure;
}

void PlanBuilder::need_loop_iterations(int64_t count) {
  if (count < device_.max_loop_iterations) return;
  fail(
      unsupported("it needs {} loop iterations for one result, and this driver stops at {}; use a hardware "
                  "driver or the CPU back end",
                  count, device_.max_loop_iterations));
}

View PlanBuilder::allocate(const Shape& shape) { return allocate_with_guard(shape, guards_ ? 64 : 0); }
View PlanBuilder::allocate_unguarded(const Shape& shape) { return allocate_with_guard(shape, 0); }
Packed PlanBuilder::allocate(const Extent& extent) {
  // A guard is a whole plane, which the largest tensors leave no room for.
  const bool room =
      (extent.images * extent.slices() + 2) * extent.pixels() * texel_bytes <= max_binding_bytes();
  return allocate_planes(extent, guards_ && room && tuning_.planes != Storage::image ? 1 : 0);
}

View PlanBuilder::allocate_with_guard(const Shape& shape, int64_t guard_words) {
  const int64_t words = std::max<int64_t>(element_count(shape), 1) + 2 * guard_words;
  const ResourceId id = add({.bytes = words * word_bytes, .guard_bytes = guard_words * word_bytes});
  return {id, guard_words, shape, row_major_strides(shape)};
}

Packed PlanBuilder::allocate_planes(const Extent& extent, int64_t guard_planes) {
  const int64_t planes = extent.images * extent.slices();
  const int64_t plane_bytes = extent.pixels() * texel_bytes;
  Resource resource = {.bytes = (planes + 2 * guard_planes) * plane_bytes,
                       .guard_bytes = guard_planes * plane_bytes};
  if (tuning_.planes == Storage::image) {
    resource.image = {extent.width, extent.height, planes};
    if (std::max(extent.width, extent.height) > device_.max_image_side || planes > device_.max_image_layers) {
      images_fell_short_ = true;
      fail(unsupported("shape {} does not fit an image", to_string(extent.shape())));
    }
  }
  return {add(std::move(resource)), extent, guard_planes, extent.slices()};
}

View PlanBuilder::upload(const Shape& shape, GpuWords words) {
  View view = allocate_unguarded(shape);
  make_constant(view.resource, std::move(words));
  return view;
}

View PlanBuilder::upload(const Tensor& tensor) { return upload(tensor.shape(), words_of(tensor)); }

Packed PlanBuilder::upload_packed(const Tensor& tensor) {
  const Extent extent = Extent::of(tensor.shape());
  const GpuWords source = words_of(tensor);
  GpuWords words(extent.images * extent.slices() * extent.pixels() * 4);
  const uint32_t* next = source.data();
  for (int64_t image = 0; image < extent.images; ++image) {
    for (int64_t channel = 0; channel < extent.channels; ++channel) {
      uint32_t* plane = &words[(image * extent.slices() + channel / 4) * extent.pixels() * 4 + channel % 4];
      for (int64_t pixel = 0; pixel < extent.pixels(); ++pixel) plane[pixel * 4] = *next++;
    }
  }
  const Packed packed = allocate_planes(extent, 0);
  make_constant(packed.resource, std::move(words));
  return packed;
}

GpuWords PlanBuilder::words_of(const Tensor& tensor) {
  GpuWords words(tensor.size());
  fail(to_gpu_words(tensor, words));
  return words;
}

Packed PlanBuilder::placeholder() {
  if (placeholder_) return *placeholder_;
  const Packed packed = allocate_planes({1, 1, 1, 1}, 0);
  make_constant(packed.resource, GpuWords(4));
  return placeholder_.emplace(packed);
}

void PlanBuilder::describe(std::string label, std::vector<std::string> origins) {
  label_ = std::move(label);
  origins_ = std::move(origins);
}

View PlanBuilder::window(const View& view, int64_t first, int64_t count) {
  const int64_t begin = (view.start + first) * word_bytes;
  const int64_t skipped = begin % resource_alignment;
  windows_.push_back({view.resource, begin - skipped, skipped + count * word_bytes});
  return {~static_cast<ResourceId>(windows_.size() - 1), skipped / word_bytes, {count}, {1}};
}

Binding PlanBuilder::binding_of(ResourceId id) const {
  return id < 0 ? windows_[~id] : Binding{id, 0, plan_.resources[id].bytes};
}

ResourceId PlanBuilder::add(Resource resource) {
  plan_.resources.push_back(std::move(resource));
  return static_cast<ResourceId>(plan_.resources.size() - 1);
}

void PlanBuilder::make_constant(ResourceId id, GpuWords words) {
  plan_.resources[id].role = Resource::Role::constant;
  plan_.resources[id].contents = std::move(words);
}

bool PlanBuilder::fits(const Kernel& kernel, const std::vector<Binding>& bindings) const {
  for (size_t i = 0; i < bindings.size(); ++i) {
    const Resource& resource = plan_.resources[bindings[i].resource];
    const Storage storage = kernel.bindings[i].storage;
    if ((storage == Storage::image) != resource.image.has_value()) return false;
    if (storage == Storage::uniform && bindings[i].bytes > uniform_bytes()) return false;
    if (storage == Storage::texel_buffer && bindings[i].bytes > device_.max_texels * texel_bytes)
      return false;
  }
  return true;
}

void PlanBuilder::add(Dispatch dispatch, const std::vector<ResourceId>& resources,
                      std::span<const Kernel> variants, int64_t groups) {
  if (groups == 0 || !status_.ok()) return;
  for (const ResourceId id : resources) {
    const Binding& binding = dispatch.bindings.emplace_back(binding_of(id));
    if (binding.bytes <= max_binding_bytes() || plan_.resources[binding.resource].image) continue;
    return fail(
        unsupported("a tensor takes {} bytes, and this device binds at most {}; make the model's images or "
                    "layers smaller, or use the CPU back end",
                    binding.bytes, max_binding_bytes()));
  }
  // The tuned storage where it fits, otherwise a storage buffer.
  const auto score = [](Storage storage, Storage tuned) {
    return storage == tuned ? 2 : storage == Storage::buffer;
  };
  int best = -1;
  for (const Kernel& kernel : variants) {
    const int total = score(kernel.planes, tuning_.planes) + score(kernel.weights, tuning_.weights);
    if (total <= best || !fits(kernel, dispatch.bindings)) continue;
    best = total;
    dispatch.kernel = &kernel;
  }
  if (best < 0)
    return fail(failure(StatusCode::internal, "no variant of the {} kernel fits", variants[0].name));
  dispatch.groups = fold_groups(groups);
  dispatch.label = label_;
  dispatch.origins = origins_;
  plan_.dispatches.push_back(std::move(dispatch));
}

}  // namespace vkc

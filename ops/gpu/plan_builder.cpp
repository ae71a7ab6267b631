#include "gpu/plan_builder.h"

#include "core/elements.h"
#include "core/limits.h"
#include "gpu/tuning.h"

namespace vkc {
namespace {

constexpr int64_t word_bytes = 4;
constexpr size_t forms_constant = 1;  ///< FORMS in shaders/common/grid.glsl.

constexpr int64_t texel_bytes(bool halves) { return halves ? 8 : 16; }

/// As shaders/common/grid.glsl numbers them.
std::array<uint32_t, 2> fold_groups(int64_t groups) {
  constexpr int64_t most_along_axis = 65535;
  constexpr int64_t groups_per_row = 4096;
  if (groups <= most_along_axis) return {static_cast<uint32_t>(groups), 1};
  return {groups_per_row, static_cast<uint32_t>(div_up(groups, groups_per_row))};
}

Status too_large_to_bind(const Resource& resource, bool is_written, std::string_view label, int64_t limit) {
  const bool is_constant = resource.role == Resource::Role::constant;
  const std::string_view role = is_constant ? "a constant" : is_written ? "the result" : "an operand";
  return unsupported(
      "{} takes {} bytes, and this device binds at most {}; {}, or use --backend cpu",
      resource.name.empty() ? fmt::format("{} of {}", role, label) : resource.name, resource.bytes, limit,
      is_constant ? "cut the layer into smaller ones" : "give the model a smaller input, or tiles of it");
}

}  // namespace

int PlanBuilder::group_size() const { return tuning_->group_size; }

void PlanBuilder::start_layer(std::uint64_t layer, const Tuning& tuning, bool halves) {
  layer_ = layer;
  tuning_ = &tuning;
  halves_ = halves;
}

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
Packed PlanBuilder::allocate(const Extent& extent, bool halves) {
  // A guard is a whole plane, which the largest tensors leave no room for.
  const bool room =
      (extent.images * extent.slices() + 2) * extent.pixels() * texel_bytes(halves) <= max_binding_bytes();
  return allocate_planes(extent, guards_ && room && tuning_->planes != Storage::image ? 1 : 0, halves);
}

View PlanBuilder::allocate_with_guard(const Shape& shape, int64_t guard_words) {
  const int64_t words = std::max<int64_t>(element_count(shape), 1) + 2 * guard_words;
  const ResourceId id = add({.bytes = words * word_bytes, .guard_bytes = guard_words * word_bytes});
  return {id, guard_words, shape, row_major_strides(shape)};
}

Packed PlanBuilder::allocate_planes(const Extent& extent, int64_t guard_planes, bool halves) {
  const int64_t planes = extent.images * extent.slices();
  const int64_t plane_bytes = extent.pixels() * texel_bytes(halves);
  Resource resource = {.bytes = (planes + 2 * guard_planes) * plane_bytes,
                       .guard_bytes = guard_planes * plane_bytes,
                       .halves = halves};
  if (tuning_->planes == Storage::image && std::max(extent.width, extent.height) <= device_.max_image_side &&
      planes <= device_.max_image_layers) {
    resource.image = {extent.width, extent.height, planes, halves};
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
  const Packed packed = allocate_planes(extent, 0, false);
  make_constant(packed.resource, std::move(words));
  return packed;
}

ResourceId PlanBuilder::upload_halves(GpuWords words) {
  const Shape shape = {std::ssize(words)};
  const ResourceId id = upload(shape, std::move(words)).resource;
  plan_.resources[id].halves = true;
  return id;
}

GpuWords PlanBuilder::words_of(const Tensor& tensor) {
  GpuWords words(tensor.size());
  fail(to_gpu_words(tensor, words));
  return words;
}

Packed PlanBuilder::placeholder() {
  if (placeholder_) return *placeholder_;
  const Packed packed = allocate_planes({1, 1, 1, 1}, 0, false);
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

void PlanBuilder::dispatch_foreign(Dispatch dispatch, const std::vector<ResourceId>& resources) {
  const std::array<uint32_t, 2> groups = dispatch.groups;
  const std::span<const Kernel> kernel(dispatch.foreign.get(), 1);
  add(std::move(dispatch), resources, kernel, 1);
  if (status_.ok()) plan_.dispatches.back().groups = groups;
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

bool PlanBuilder::may_use(Kernel::Extra extra, const std::vector<Binding>& bindings) const {
  if (extra == Kernel::Extra::subgroup_arithmetic) return device_.subgroup_arithmetic && tuning_->subgroups;
  // Only from halves to halves: a result that is kept in fp32 is also summed in it.
  const auto holds_halves = [&](size_t binding) {
    return plan_.resources[bindings[binding].resource].halves;
  };
  return extra == Kernel::Extra::fp16_arithmetic && device_.fp16_arithmetic && tuning_->half_arithmetic &&
         holds_halves(0) && holds_halves(1) && holds_halves(bindings.size() - 1);
}

/// The tuned storage where it fits, then a texel buffer in place of an image, and otherwise a storage buffer.
Storage PlanBuilder::choose_storage(const KernelBinding& slot, const Binding& binding) const {
  const Resource& resource = plan_.resources[binding.resource];
  if (slot.holds == KernelBinding::Holds::fixed) return slot.storage;
  if (resource.image) return Storage::image;
  const bool planes = slot.holds == KernelBinding::Holds::planes;
  const Storage tuned = planes ? tuning_->planes : tuning_->weights;
  if (tuned == Storage::buffer || slot.writes) return Storage::buffer;
  if (tuned == Storage::uniform) return binding.bytes <= uniform_bytes() ? tuned : Storage::buffer;
  const int64_t texel = texel_bytes(planes && resource.halves);
  const bool fits = binding.bytes <= device_.max_texels * texel && binding.bytes % texel == 0;
  return fits ? Storage::texel_buffer : Storage::buffer;
}

bool PlanBuilder::has_room_for_dispatch() {
  if (std::ssize(plan_.dispatches) >= max_dispatches) {
    fail(unsupported(
        "the plan goes above the limit of {} dispatches; use shorter sequences or a smaller model",
        max_dispatches));
  }
  return status_.ok();
}

void PlanBuilder::repeat(size_t first, size_t end) {
  for (size_t i = first; i < end && has_room_for_dispatch(); ++i)
    plan_.dispatches.push_back(plan_.dispatches[i]);
}

void PlanBuilder::add(Dispatch dispatch, const std::vector<ResourceId>& resources,
                      std::span<const Kernel> variants, int64_t groups) {
  if (groups == 0 || !has_room_for_dispatch()) return;
  for (const ResourceId id : resources) {
    const Binding& binding = dispatch.bindings.emplace_back(binding_of(id));
    if (binding.bytes <= max_binding_bytes() || plan_.resources[binding.resource].image) continue;
    const bool writes = variants[0].bindings[dispatch.bindings.size() - 1].writes;
    return fail(too_large_to_bind(plan_.resources[binding.resource], writes, label_, max_binding_bytes()));
  }
  dispatch.kernel = may_use(variants.back().extra, dispatch.bindings) ? &variants.back() : &variants[0];
  for (size_t i = 0; i < dispatch.bindings.size(); ++i) {
    Binding& binding = dispatch.bindings[i];
    const KernelBinding& slot = dispatch.kernel->bindings[i];
    binding.storage = choose_storage(slot, binding);
    if (slot.holds == KernelBinding::Holds::fixed) continue;
    const uint32_t form =
        static_cast<uint32_t>(binding.storage) | (plan_.resources[binding.resource].halves ? 4 : 0);
    dispatch.specialization[forms_constant] |= form << (4 * i);
  }
  dispatch.layer = layer_;
  dispatch.freezes_push_constants = tuning_->freezes_sizes;
  dispatch.groups = fold_groups(groups);
  dispatch.label = label_;
  dispatch.origins = origins_;
  plan_.dispatches.push_back(std::move(dispatch));
}

}  // namespace vkc

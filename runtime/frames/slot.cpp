#include "frames/slot.h"

#include "core/shapes.h"
#include "core/text.h"
#include "frames/clocks.h"
#include "frames/workload.h"
#include "gpu/tensor_storage.h"

namespace vkc {
namespace {

const TensorStorage& storage_of(const DeviceTensor& tensor) { return *DeviceTensorAccess::storage(tensor); }
GpuContext& context_of(const Slot& slot) { return slot.shared->executable->context(); }

/// The word of the ledger that holds the first size of an output.
int64_t ledger_word(const Plan& plan, size_t output) {
  int64_t word = 1;
  for (size_t i = 0; i < output; ++i) word += std::ssize(plan.outputs[i].shape);
  return word;
}

Result<StreamPlan::Memory> create_memory(const StreamSpec& spec, const Plan& plan,
                                         StreamSpec::Feedback pair) {
  const HostTensor &from = plan.outputs[pair.output], &to = plan.inputs[pair.input];
  const TensorInfo& input = spec.signature.inputs[pair.input];
  if (from.dtype != to.dtype || from.shape != to.shape || (from.image_words != 0) != (to.image_words != 0)) {
    const auto describe = [](const HostTensor& port) {
      return fmt::format("{} {}{}", name_of(port.dtype), to_string(port.shape),
                         port.image_words ? " image" : "");
    };
    return invalid("feedback: input {} is {}, but output {} is {}; they must agree", in_quotes(input.name),
                   describe(to), in_quotes(spec.signature.outputs[pair.output].name), describe(from));
  }
  StreamPlan::Memory memory;
  VKC_ASSIGN(memory.state, DeviceTensorAccess::for_input(spec.device, to));
  VKC_ASSIGN(memory.initial, DeviceTensorAccess::for_input(spec.device, to));
  if (input.default_value)
    VKC_TRY(
        memory.initial.write(*input.default_value).with_context("the default of " + in_quotes(input.name)));
  return memory;
}

Result<DeviceTensor> create_draw(const Device& device, const Plan& plan, const StreamSpec::Draw& draw) {
  const auto count = static_cast<uint32_t>(draw.axis ? plan.outputs[draw.output].shape[*draw.axis] : 0);
  VKC_ASSIGN(const Tensor words, Tensor::from_values<uint32_t>({5}, {draw.vertices, count, 0, 0, 0}));
  return DeviceTensor::upload(device, words);
}

Result<std::shared_ptr<Slot>> create_slot(const std::shared_ptr<StreamPlan>& shared) {
  const StreamSpec& spec = *shared->spec;
  const Plan& plan = shared->plan();
  auto slot = std::make_shared<Slot>();
  slot->shared = shared;
  Ports ports = {.input_infos = spec.signature.inputs, .output_infos = spec.signature.outputs};
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    DeviceTensor& own = slot->inputs.emplace_back().tensor;
    const std::optional<size_t> fed = spec.feedback_into(i);
    if (!fed) {
      VKC_ASSIGN(own, DeviceTensorAccess::for_input(spec.device, plan.inputs[i]));
    }
    ports.inputs.emplace_back(storage_of(fed ? shared->feedback[*fed].state : own).range());
  }
  for (const HostTensor& output : plan.outputs) {
    VKC_ASSIGN(slot->outputs.emplace_back(), DeviceTensorAccess::for_output(spec.device, output));
    ports.outputs.emplace_back(storage_of(slot->outputs.back()).elements());
    slot->shapes.push_back(output.shape);
  }
  if (plan.ledger) {
    VKC_ASSIGN(slot->ledger,
               Buffer::create_shared(context_of(*slot), port_bytes(*plan.ledger), Buffer::Access::mapped));
    ports.ledger = slot->ledger->range();
  }
  for (const StreamSpec::Draw& draw : spec.draws) {
    VKC_ASSIGN(slot->draws.emplace_back(), create_draw(spec.device, plan, draw));
    if (draw.axis && !plan.ledger) continue;
    const auto most =
        static_cast<int32_t>(draw.axis ? plan.outputs[draw.output].shape[*draw.axis] : INT32_MAX);
    VKC_ASSIGN(DrawLimit limit,
               DrawLimit::create(context_of(*slot), storage_of(slot->draws.back()).range(), most));
    slot->draw_limits.push_back(
        context_of(*slot).queue().retiring(std::make_shared<DrawLimit>(std::move(limit))));
  }
  VKC_ASSIGN(Wiring wiring, Wiring::create(*shared->executable, ports));
  slot->wiring = context_of(*slot).queue().retiring(std::make_shared<Wiring>(std::move(wiring)));
  return slot;
}

/// Waits for each dispatch in turn, and takes off what a submission costs by itself. The first pass warms up.
Status time_dispatches(const Slot& slot) {
  CostModel& costs = slot.shared->costs;
  const auto time = [&](Recorder record) -> Result<double> {
    const double start = host_ms();
    VKC_TRY(context_of(slot).queue().run_and_wait(record));
    return host_ms() - start;
  };
  for (int pass = 0; pass < 3; ++pass) {
    VKC_TRY(time([&](VkCommandBuffer commands) { slot.wiring->record_begin(commands); }));
    VKC_ASSIGN(const double empty_ms, time([](VkCommandBuffer) {}));
    for (size_t i = 0; i < costs.dispatch_count(); ++i) {
      VKC_ASSIGN(const double ms,
                 time([&](VkCommandBuffer commands) { slot.wiring->record(commands, i, i + 1); }));
      costs.calibrate({costs.span_of(i), std::max(ms - empty_ms, ms / 8)});
    }
  }
  return {};
}

void record_dispatches(const Slot& slot, VkCommandBuffer commands, Span span) {
  const CostModel& costs = slot.shared->costs;
  while (span.from < span.to) {
    const size_t first = costs.dispatch_at(span.from), end = costs.dispatch_at(span.to);
    const Span whole = costs.span_of(first);
    if (span.from == whole.from && end > first) {
      slot.wiring->record(commands, first, end);
      span.from = costs.start_of(end);
      continue;
    }
    const Dispatch& dispatch = slot.shared->plan().dispatches[first];
    const Position cut = std::min(span.to, whole.to);
    slot.wiring->record_groups(commands, first, first_group(dispatch, span.from - whole.from),
                               first_group(dispatch, cut - whole.from));
    span.from = cut;
  }
}

void record_end(const Slot& slot, VkCommandBuffer commands) {
  const Vulkan& vulkan = context_of(slot).vulkan();
  const StreamPlan& shared = *slot.shared;
  slot.wiring->record_end(commands);
  for (size_t i = 0; i < shared.feedback.size(); ++i) {
    record_copy(vulkan, commands, storage_of(slot.outputs[shared.spec->feedback[i].output]).range(),
                storage_of(shared.feedback[i].state).range());
  }
  for (size_t i = 0; i < slot.draws.size(); ++i) {
    const StreamSpec::Draw& draw = shared.spec->draws[i];
    const BufferRange instances = storage_of(slot.draws[i]).range().part(word_bytes, word_bytes);
    if (!draw.axis) {
      record_copy(vulkan, commands, storage_of(slot.outputs[draw.output]).range(), instances);
    } else if (shared.plan().ledger) {
      const int64_t word = ledger_word(shared.plan(), draw.output) + static_cast<int64_t>(*draw.axis);
      record_copy(vulkan, commands, slot.ledger->range().part(word * word_bytes, word_bytes), instances);
    }
  }
  if (!slot.draw_limits.empty()) record_barrier(vulkan, commands, by_copies, by_kernels);
  for (const auto& limit : slot.draw_limits) limit->record(vulkan, commands);
  record_barrier(vulkan, commands, by_vkc, by_anything | by_host);
}

}  // namespace

bool Slot::needs_capture() const {
  return std::ranges::any_of(inputs, [](const Input& input) { return static_cast<bool>(input.to_capture); });
}

void Slot::record_capture(VkCommandBuffer commands, Kept& kept) {
  const Vulkan& vulkan = context_of(*this).vulkan();
  for (Input& input : inputs) {
    const DeviceTensor source = std::exchange(input.to_capture, {});
    if (!source || &storage_of(source) == &storage_of(input.tensor)) continue;
    kept.push_back(DeviceTensorAccess::storage(source));
    storage_of(source).record_before_read(commands);
    record_barrier(vulkan, commands, by_anything, by_copies);
    record_copy(vulkan, commands, storage_of(source).range(), storage_of(input.tensor).range());
  }
  record_barrier(vulkan, commands, by_copies, by_anything);
}

void Slot::record_start(VkCommandBuffer commands, bool reset_feedback) {
  GpuContext& context = context_of(*this);
  record_barrier(context.vulkan(), commands, by_anything, by_copies);
  for (Input& input : inputs) {
    const int64_t bytes = std::exchange(input.bytes_to_upload, 0);
    if (bytes == 0) continue;
    record_copy(context.vulkan(), commands, input.staging.range().part(0, bytes),
                storage_of(input.tensor).range());
    context.count_upload();
  }
  for (const auto& [state, initial] : shared->feedback) {
    if (reset_feedback)
      record_copy(context.vulkan(), commands, storage_of(initial).range(), storage_of(state).range());
  }
  wiring->record_begin(commands);
}

void Slot::record(VkCommandBuffer commands, const ChunkSlice& slice) const {
  record_dispatches(*this, commands, slice.span);
  if (slice.jump) shared->executable->record_condition(commands, *slice.jump);
  if (slice.ends_run) record_end(*this, commands);
}

Status Slot::finish() {
  if (shared->plan().ledger) {
    VKC_TRY(ledger->invalidate());
    fault = ledger->words()[0];
    for (size_t i = 0; i < shapes.size(); ++i)
      std::copy_n(ledger->words().begin() + ledger_word(shared->plan(), i), shapes[i].size(),
                  shapes[i].begin());
  }
  finished = true;
  return {};
}

Result<Slots> create_slots(const std::shared_ptr<const StreamSpec>& spec, std::span<const Shape> shapes,
                           bool time_on_host) {
  const std::shared_ptr<GpuContext>& context = GpuContext::of(spec->device);
  VKC_ASSIGN(Plan plan, spec->planner->plan(context->adapter().traits, shapes));
  const auto shared =
      std::make_shared<StreamPlan>(StreamPlan{spec, nullptr, guess_costs(plan, context->adapter())});
  for (const StreamSpec::Feedback& pair : spec->feedback) {
    VKC_ASSIGN(shared->feedback.emplace_back(), create_memory(*spec, plan, pair));
  }
  VKC_ASSIGN(shared->executable, Executable::create(context, std::move(plan)));
  Slots slots(spec->slots);
  for (std::shared_ptr<Slot>& slot : slots) {
    VKC_ASSIGN(slot, create_slot(shared));
  }
  if (time_on_host) VKC_TRY(time_dispatches(*slots.front()));
  return slots;
}

}  // namespace vkc

#include "core/elements.h"
#include "core/text.h"
#include "frames/clocks.h"
#include "frames/slot.h"
#include "session/outputs.h"
#include "session/signature.h"

namespace vkc {
namespace {

const StreamSpec& spec_of(const Slot& slot) { return *slot.shared->spec; }

Result<size_t> find_output(const Slot& slot, std::string_view name) {
  return find_named(spec_of(slot).signature.outputs, name, "output");
}

Status not_finished(std::string_view name) {
  return invalid("output {} is not finished; take the result from latest() with no frame number",
                 in_quotes(name));
}

}  // namespace

std::uint64_t StreamResult::tag() const { return slot_->tag; }
Milliseconds StreamResult::age() const { return Milliseconds(host_ms() - slot_->submitted_ms); }
bool StreamResult::finished() const { return slot_->finished; }

Status StreamResult::status() const {
  return without_exceptions([&]() -> Status {
    if (!finished()) return {};
    const Plan& plan = slot_->shared->plan();
    VKC_TRY(slot_->repeats.status());
    VKC_TRY(fault_of(plan, slot_->fault));
    for (size_t i = 0; i < plan.outputs.size(); ++i)
      VKC_TRY(check_true_shape(plan.outputs[i], slot_->shapes[i]));
    return {};
  });
}

Result<DeviceTensor> StreamResult::output(std::string_view name) const {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(const size_t index, find_output(*slot_, name));
    return slot_->outputs[index];
  });
}

Result<DeviceTensor> StreamResult::input(std::string_view name) const {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(const size_t index, find_named(spec_of(*slot_).signature.inputs, name, "input"));
    if (const DeviceTensor& tensor = slot_->inputs[index].tensor) return tensor;
    return invalid("input {} takes feedback, and is not kept with a result", in_quotes(name));
  });
}

Result<DeviceTensor> StreamResult::draw_arguments(std::string_view name) const {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(const size_t index, find_output(*slot_, name));
    const std::vector<StreamSpec::Draw>& draws = spec_of(*slot_).draws;
    const auto draw = std::ranges::find(draws, index, &StreamSpec::Draw::output);
    if (draw != draws.end()) return slot_->draws[draw - draws.begin()];
    return invalid("output {} has no draw arguments; name it in StreamOptions::draws", in_quotes(name));
  });
}

Result<std::span<const std::int64_t>> StreamResult::shape(std::string_view name) const {
  return without_exceptions([&]() -> Result<std::span<const std::int64_t>> {
    VKC_ASSIGN(const size_t index, find_output(*slot_, name));
    const Plan& plan = slot_->shared->plan();
    if (!plan.ledger || !spec_of(*slot_).counted_axes[index]) return std::span(plan.outputs[index].shape);
    if (!finished()) return not_finished(name);
    VKC_TRY(status());
    return std::span(slot_->shapes[index]);
  });
}

Result<Tensor> StreamResult::read(std::string_view name) const {
  return without_exceptions([&]() -> Result<Tensor> {
    VKC_ASSIGN(const size_t index, find_output(*slot_, name));
    if (!finished()) return not_finished(name);
    VKC_TRY(status());
    VKC_ASSIGN(Tensor tensor, slot_->outputs[index].read());
    if (tensor.shape() == slot_->shapes[index]) return tensor;
    std::vector<uint32_t> words(tensor.size());
    VKC_TRY(to_gpu_words(tensor, words));
    VKC_TRY(read_words(words, slot_->shared->plan().outputs[index], slot_->shapes[index], tensor));
    return tensor;
  });
}

}  // namespace vkc

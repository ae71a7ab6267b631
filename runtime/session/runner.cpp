#include "session/runner.h"

#include "core/elements.h"
#include "core/text.h"
#include "session/outputs.h"
#include "vkc/vulkan.h"

namespace vkc {
namespace {

/// Each holds a command buffer and a few descriptors.
constexpr size_t kept_hookups = 256;

using WeakStorage = std::weak_ptr<const TensorStorage>;

WeakStorage weak_storage_of(const DeviceTensor& tensor) {
  return tensor ? DeviceTensorAccess::storage(tensor) : WeakStorage();
}

bool same(const WeakStorage& a, const WeakStorage& b) { return !a.owner_before(b) && !b.owner_before(a); }

}  // namespace

bool Runner::Hookup::has_lost_a_tensor() const {
  return std::any_of(storages.begin(), storages.end(),
                     [](const WeakStorage& storage) { return storage.expired() && !same(storage, {}); });
}

Runner::Runner(std::unique_ptr<Executable> executable, const Settings& settings)
    : executable_(std::move(executable)),
      settings_(settings),
      queue_(executable_->context().queue()),
      uploaded_versions_(settings.inputs.size()),
      uploads_(settings.inputs.size()),
      inline_words_(settings.inputs.size()) {
  for (size_t i = 0; i < inline_words_.size(); ++i) {
    const int64_t bytes = port_bytes(executable_->plan().inputs[i]);
    if (bytes <= most_inline_bytes) inline_words_[i].reserve(bytes / word_bytes);
  }
}

Runner::~Runner() {
  for (std::shared_ptr<Hookup>& hookup : hookups_) queue_.retire(std::move(hookup));
}

bool Runner::is_lent() const {
  return std::any_of(hookups_.begin(), hookups_.end(),
                     [](const auto& hookup) { return hookup->is_lent && !hookup->has_lost_a_tensor(); });
}

Status Runner::submit(std::span<const Tensor> inputs, bool downloads, const VulkanSync* sync) {
  VKC_ASSIGN(Hookup* const hookup, find_hookup());
  if (hookup->segments.empty()) VKC_TRY(record_commands_of(*hookup));
  VKC_ASSIGN(const bool has_uploads, stage_inputs(inputs, false));
  const auto upload = [&](VkCommandBuffer commands) { record_uploads(commands); };
  repeats_ = {};
  for (size_t number = 0;;) {
    const Executable::Segment segment = executable_->segment(number);
    VulkanSync part = sync != nullptr ? *sync : VulkanSync();
    if (number > 0) part = {.signal = part.signal, .signal_values = part.signal_values, .fence = part.fence};
    if (!segment.is_last) part = {.wait = part.wait, .wait_values = part.wait_values};
    const std::array buffers = {hookup->segments[number].handle(), hookup->download.handle()};
    VKC_ASSIGN(ticket_, queue_.submit(number == 0 && has_uploads ? Recorder(upload) : Recorder(),
                                      std::span(buffers).first(segment.is_last && downloads ? 2 : 1), &part));
    if (number == 0) note_uploads();
    if (segment.is_last) break;
    if (segment.has_condition) VKC_TRY(queue_.wait(ticket_));
    VKC_ASSIGN(number, executable_->next_segment(number, repeats_));
  }
  ledger_is_downloaded_ = downloads;
  return {};
}

Status Runner::record(std::span<const Tensor> inputs, VkCommandBuffer commands) {
  if (!executable_->plan().jumps.empty()) {
    return unsupported(
        "the model has an If or a Loop whose condition the host must read, so it does not fit one command "
        "buffer; submit it, or use a Stream");
  }
  VKC_ASSIGN(Hookup* const hookup, find_hookup());
  VKC_ASSIGN(const bool has_uploads, stage_inputs(inputs, true));
  hookup->is_lent = true;
  if (has_uploads) record_uploads(commands);
  note_uploads();
  record_images_in(commands);
  hookup->wiring.record_segment(commands, 0);
  record_images_out(commands);
  return {};
}

Status Runner::wait() {
  const Plan& plan = executable_->plan();
  if (plan.ledger && !ledger_is_downloaded_) {
    VKC_ASSIGN(ticket_, queue_.submit([&](VkCommandBuffer commands) {
      executable_->memory().record_download(commands, plan, {&plan.ledger->resource, 1});
    }));
    ledger_is_downloaded_ = true;
  }
  VKC_TRY(queue_.wait(ticket_));
  return executable_->memory().mapped().invalidate();
}

Status Runner::fault() const {
  VKC_TRY(repeats_.status());
  return check_faults(*executable_);
}

Result<std::vector<double>> Runner::profile() {
  VKC_ASSIGN(const Hookup* const hookup, find_hookup());
  return executable_->profile(hookup->wiring);
}

const DeviceTensor& Runner::tensor_at(size_t port) const {
  const size_t inputs = settings_.inputs.size();
  return port < inputs ? settings_.inputs[port].on_device : settings_.outputs[port - inputs];
}

Result<Runner::Hookup*> Runner::find_hookup() {
  VKC_TRY(check_output_shapes());
  const auto found = std::find_if(hookups_.begin(), hookups_.end(), [&](const auto& hookup) {
    for (size_t port = 0; port < hookup->storages.size(); ++port) {
      if (!same(hookup->storages[port], weak_storage_of(tensor_at(port)))) return false;
    }
    return true;
  });
  if (found != hookups_.end()) {
    hookups_.splice(hookups_.begin(), hookups_, found);
  } else {
    forget_old_hookups();
    VKC_ASSIGN(std::shared_ptr<Hookup> hookup, create_hookup());
    hookups_.push_front(std::move(hookup));
  }
  return hookups_.front().get();
}

Status Runner::check_output_shapes() const {
  for (size_t i = 0; i < settings_.outputs.size(); ++i) {
    const Shape& shape = executable_->plan().outputs[i].shape;
    if (!settings_.outputs[i] || settings_.outputs[i].shape() == shape) continue;
    return invalid("output {}: expected a tensor of shape {}, found {}; create_output() makes one that fits",
                   in_quotes(settings_.signature.outputs[i].name), to_string(shape),
                   to_string(settings_.outputs[i].shape()));
  }
  return {};
}

void Runner::forget_old_hookups() {
  size_t position = 0;
  hookups_.remove_if([&](const std::shared_ptr<Hookup>& hookup) {
    if (!hookup->has_lost_a_tensor() && (++position < kept_hookups || hookup->is_lent)) return false;
    queue_.retire(hookup);
    return true;
  });
}

Result<std::shared_ptr<Runner::Hookup>> Runner::create_hookup() const {
  auto hookup = std::make_shared<Hookup>();
  Ports ports = {.input_infos = settings_.signature.inputs, .output_infos = settings_.signature.outputs};
  for (size_t port = 0; port < settings_.inputs.size() + settings_.outputs.size(); ++port) {
    hookup->storages.push_back(weak_storage_of(tensor_at(port)));
    const bool is_input = port < settings_.inputs.size();
    std::optional<BufferRange>& range = (is_input ? ports.inputs : ports.outputs).emplace_back();
    if (const auto storage = hookup->storages.back().lock())
      range = is_input ? storage->range() : storage->elements();
  }
  VKC_ASSIGN(hookup->wiring, Wiring::create(*executable_, ports));
  return hookup;
}

Status Runner::record_commands_of(Hookup& hookup) const {
  const Plan& plan = executable_->plan();
  const auto results = result_resources(plan, [&](size_t output) { return !settings_.outputs[output]; });
  VKC_ASSIGN(hookup.download, Commands::create(executable_->context(), [&](VkCommandBuffer commands) {
               executable_->memory().record_download(commands, plan, results);
             }));
  std::vector<Commands> segments;
  for (size_t number = 0; number <= plan.jumps.size(); ++number) {
    const auto record = [&](VkCommandBuffer commands) {
      if (number == 0) record_images_in(commands);
      hookup.wiring.record_segment(commands, number);
      if (number == plan.jumps.size()) record_images_out(commands);
    };
    VKC_ASSIGN(segments.emplace_back(), Commands::create(executable_->context(), record));
  }
  hookup.segments = std::move(segments);
  return {};
}

/// Mapped memory may be written only while nothing in flight reads it. A small input then travels inside
/// the command buffer, and a large one waits. Gives whether there is anything to record.
Result<bool> Runner::stage_inputs(std::span<const Tensor> inputs, bool all_inline) {
  // When the caller runs its command buffers is unknown, and they write the inputs too.
  all_inline = all_inline || is_lent();
  is_busy_ = all_inline || !queue_.is_done(ticket_);
  const Plan& plan = executable_->plan();
  const PlanMemory& memory = executable_->memory();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Settings::Input& input = settings_.inputs[i];
    uploads_[i] = Upload::none;
    if (input.on_device || (input.version == uploaded_versions_[i] && !all_inline)) continue;
    std::span<uint32_t> words = executable_->words(plan.inputs[i]);
    if (all_inline || (is_busy_ && words.size_bytes() <= most_inline_bytes)) {
      uploads_[i] = Upload::inline_words;
      inline_words_[i].resize(words.size());
      words = inline_words_[i];
    } else {
      uploads_[i] = Upload::mapped;
      VKC_TRY(queue_.wait(ticket_));
    }
    uploaded_versions_[i] = 0;
    const Status written = to_gpu_words(inputs[i], words);
    // Also after a failure: what stays in the host's cache could later land on top of an inline upload.
    if (uploads_[i] == Upload::mapped)
      VKC_TRY(memory.mapped().flush(memory.range(plan.resources[plan.inputs[i].resource])));
    VKC_TRY(naming("input", settings_.signature.inputs[i].name, written));
  }
  const auto any = [&](Upload kind) { return std::count(uploads_.begin(), uploads_.end(), kind) > 0; };
  return any(Upload::inline_words) || (any(Upload::mapped) && memory.is_staged());
}

void Runner::record_uploads(VkCommandBuffer commands) const {
  const Vulkan& vulkan = executable_->context().vulkan();
  const Plan& plan = executable_->plan();
  if (is_busy_) record_barrier(vulkan, commands, by_vkc, by_copies);
  for (size_t i = 0; i < uploads_.size(); ++i) {
    const BufferRange range = executable_->memory().range(plan, plan.inputs[i]);
    if (uploads_[i] == Upload::mapped) executable_->memory().record_upload(commands, range);
    if (uploads_[i] == Upload::inline_words) record_write(vulkan, commands, inline_words_[i], range);
  }
}

void Runner::note_uploads() {
  const bool stays = !is_lent();
  for (size_t i = 0; i < uploads_.size(); ++i) {
    if (uploads_[i] == Upload::none) continue;
    if (stays) uploaded_versions_[i] = settings_.inputs[i].version;
    if (!settings_.inputs[i].is_default) executable_->context().count_upload();
  }
}

void Runner::record_images_in(VkCommandBuffer commands) const {
  for (const Settings::Input& input : settings_.inputs) {
    if (input.on_device) DeviceTensorAccess::storage(input.on_device)->record_before_read(commands);
  }
}

void Runner::record_images_out(VkCommandBuffer commands) const {
  for (const DeviceTensor& output : settings_.outputs) {
    if (output) DeviceTensorAccess::storage(output)->record_after_write(commands);
  }
}

}  // namespace vkc

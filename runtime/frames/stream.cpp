#include <list>

#include "core/shapes.h"
#include "core/text.h"
#include "frames/feed.h"
#include "frames/scheduler_state.h"
#include "session/signature.h"

namespace vkc {

/// The side of a stream that takes frames. Its mutex comes before the scheduler's, which advance() alone
/// needs.
class StreamState {
 public:
  using SomeShapes = std::vector<std::optional<Shape>>;

  StreamState(Scheduler handle, StreamSpec spec, int priority)
      : scheduler(std::move(handle)),
        lane(priority, spec),
        spec_(std::make_shared<const StreamSpec>(std::move(spec))),
        held_(inputs().size()) {
    timeline().attach(lane);
  }
  ~StreamState() { timeline().detach(lane, sizes_); }

  SchedulerState& timeline() const { return StreamAccess::state(scheduler); }
  const std::vector<TensorInfo>& inputs() const { return spec_->signature.inputs; }

  /// Sets the defaults, and prepares a model that has only one size.
  Status start() {
    for (size_t i = 0; i < held_.size(); ++i) {
      const std::optional<Tensor>& value = inputs()[i].default_value;
      if (value && !spec_->feedback_into(i)) VKC_TRY(held_[i].set(context(), inputs()[i], Feed(*value)));
    }
    const auto is_fixed = [](const TensorInfo& input) { return is_static(input.type.dims); };
    return std::ranges::all_of(inputs(), is_fixed) ? prepare(SomeShapes(held_.size())) : Status();
  }

  Result<size_t> frame_input() const {
    if (spec_->frame_input) return *spec_->frame_input;
    return invalid("no input of the model takes frames; name one in StreamOptions::frame_input");
  }

  Status prepare(const SomeShapes& given) {
    std::unique_lock lock(mutex_);
    VKC_ASSIGN(const std::vector<Shape> shapes, spec_->complete_shapes(given, known_shapes()));
    const auto has_them = [&](const Slots& slots) {
      return std::ranges::equal(slots.front()->shared->plan().inputs, shapes, {}, &HostTensor::shape);
    };
    if (const auto found = std::ranges::find_if(sizes_, has_them); found != sizes_.end()) {
      sizes_.splice(sizes_.begin(), sizes_, found);
      return {};
    }
    const std::vector<size_t> staged = inputs_from_host();
    lock.unlock();
    VKC_ASSIGN(Slots slots, create_slots(spec_, shapes, !timeline().has_timestamps()));
    for (const size_t input : staged) VKC_TRY(create_staging(slots, input));
    lock.lock();
    sizes_.push_front(std::move(slots));
    const std::list<Slots> unused = take_unused_sizes();
    lock.unlock();
    return {};
  }

  Status set_input(std::string_view name, const Feed& feed) {
    VKC_ASSIGN(const size_t index, find_named(inputs(), name, "input"));
    if (spec_->feedback_into(index))
      return invalid("input {} takes feedback, so it cannot be set; its default is its first value",
                     in_quotes(name));
    const std::lock_guard lock(mutex_);
    return held_[index].set(context(), inputs()[index], feed);
  }

  /// With no `frame`, the frame input too is as set_input() left it.
  Status submit(const Feed* frame, std::uint64_t tag) {
    const double now = host_ms();
    std::unique_lock lock(mutex_);
    if (sizes_.empty()) {
      VKC_TRY(check_inputs(frame));
      const SomeShapes shapes = shapes_of(frame);
      lock.unlock();
      VKC_TRY(prepare(shapes));
      lock.lock();
    }
    VKC_TRY(check_inputs(frame));
    VKC_TRY(choose_size(frame));
    std::shared_ptr<Slot> slot = claim(frame != nullptr && frame->on_device() == nullptr);
    if (slot == nullptr) return {};
    slot->tag = tag;
    slot->submitted_ms = now;
    Status filled = fill(*slot, frame);
    const auto held = timeline().lock();
    filled ? lane.offer(std::move(slot)) : lane.count_dropped();
    return filled;
  }

  std::shared_ptr<const StreamPlan> current_plan() const {
    const std::lock_guard lock(mutex_);
    return sizes_.empty() ? nullptr : sizes_.front().front()->shared;
  }

  Scheduler scheduler;
  Lane lane;

 private:
  const GpuContext& context() const { return *GpuContext::of(spec_->device); }
  bool comes_as(const Feed* frame, size_t input) const {
    return frame != nullptr && input == spec_->frame_input;
  }
  const Shape& shape_of(const Feed* frame, size_t input) const {
    return comes_as(frame, input) ? frame_shape_ : held_[input].shape;
  }

  SomeShapes shapes_of(const Feed* frame) const {
    SomeShapes shapes(held_.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (!spec_->feedback_into(i)) shapes[i] = shape_of(frame, i);
    }
    return shapes;
  }

  SomeShapes known_shapes() const {
    SomeShapes shapes(held_.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (const std::optional<Tensor>& value = inputs()[i].default_value) shapes[i] = value->shape();
      if (!sizes_.empty()) shapes[i] = sizes_.front().front()->shared->plan().inputs[i].shape;
      if (held_[i].is_set) shapes[i] = held_[i].shape;
    }
    return shapes;
  }

  /// Those that have come from host memory so far, and so are likely to again.
  std::vector<size_t> inputs_from_host() const {
    std::vector<size_t> found;
    for (size_t i = 0; i < held_.size() && !sizes_.empty(); ++i) {
      if (sizes_.front().front()->inputs[i].staging.handle() != VK_NULL_HANDLE) found.push_back(i);
    }
    return found;
  }

  /// Each size holds weights, an arena and slots of its own.
  std::list<Slots> take_unused_sizes() {
    constexpr size_t kept_sizes = 4;
    std::list<Slots> unused;
    if (sizes_.size() <= kept_sizes) return unused;
    const auto held = timeline().lock();
    const auto is_free = [&](const auto& slot) { return Lane::is_free(slot, timeline().completed_frame()); };
    for (auto next = std::next(sizes_.begin(), kept_sizes); next != sizes_.end();) {
      const auto size = next++;
      if (std::ranges::all_of(*size, is_free)) unused.splice(unused.end(), sizes_, size);
    }
    return unused;
  }

  Status check_inputs(const Feed* frame) {
    if (frame != nullptr) {
      VKC_ASSIGN(const size_t input, frame_input());
      VKC_TRY(frame->check(context(), inputs()[input], frame_shape_));
    }
    for (size_t i = 0; i < held_.size(); ++i) {
      if (comes_as(frame, i) || held_[i].is_set || spec_->feedback_into(i)) continue;
      return invalid("input {} has no value; give set_input() a {} tensor", in_quotes(inputs()[i].name),
                     to_string(inputs()[i].type));
    }
    return {};
  }

  /// Brings the size that fits to the front.
  Status choose_size(const Feed* frame) {
    const auto first_misfit = [&](const Slots& slots) {
      const std::vector<HostTensor>& ports = slots.front()->shared->plan().inputs;
      size_t i = 0;
      while (i < ports.size() && (spec_->feedback_into(i) || ports[i].shape == shape_of(frame, i))) ++i;
      return i;
    };
    const auto found = std::ranges::find(sizes_, held_.size(), first_misfit);
    if (found != sizes_.end()) {
      sizes_.splice(sizes_.begin(), sizes_, found);
      return {};
    }
    const size_t input = first_misfit(sizes_.front());
    return invalid("input {}: expected shape {}, found {}; call prepare() with the new size first",
                   in_quotes(inputs()[input].name),
                   to_string(sizes_.front().front()->shared->plan().inputs[input].shape),
                   to_string(shape_of(frame, input)));
  }

  std::shared_ptr<Slot> claim(bool is_slow) {
    const auto held = timeline().lock();
    timeline().catch_up();
    return lane.claim(sizes_.front(), is_slow, timeline().completed_frame());
  }

  Status fill(Slot& slot, const Feed* frame) {
    for (size_t i = 0; i < held_.size(); ++i) {
      if (!spec_->feedback_into(i))
        VKC_TRY(fill_input(slot.inputs[i], i, comes_as(frame, i) ? frame : nullptr));
    }
    return {};
  }

  Status fill_input(Slot::Input& input, size_t index, const Feed* frame) {
    const HeldInput& held = held_[index];
    if (frame == nullptr && input.version == held.version) return {};
    input.version = 0;
    input.bytes_to_upload = 0;
    input.to_capture = frame == nullptr     ? held.on_device
                       : frame->on_device() ? *frame->on_device()
                                            : DeviceTensor();
    if (input.to_capture) return {};
    VKC_TRY(create_staging(sizes_.front(), index));
    if (frame != nullptr) {
      VKC_ASSIGN(input.bytes_to_upload, frame->write(inputs()[index], input.staging.words()));
    } else {
      std::ranges::copy(held.words, input.staging.words().begin());
      input.bytes_to_upload = std::ssize(held.words) * word_bytes;
    }
    VKC_TRY(input.staging.flush());
    if (frame == nullptr) input.version = held.version;
    return {};
  }

  /// For every slot at once, so that no later frame allocates.
  Status create_staging(const Slots& slots, size_t input) const {
    for (const std::shared_ptr<Slot>& slot : slots) {
      Buffer& staging = slot->inputs[input].staging;
      if (staging.handle() != VK_NULL_HANDLE) continue;
      const int64_t bytes = port_bytes(slot->shared->plan().inputs[input]);
      VKC_ASSIGN(staging, Buffer::create(context(), bytes, Buffer::Access::mapped));
    }
    return {};
  }

  std::shared_ptr<const StreamSpec> spec_;
  mutable std::mutex mutex_;
  std::vector<HeldInput> held_;
  Shape frame_shape_;
  std::list<Slots> sizes_;  ///< The latest to be used first.
};

namespace {

template <class Value>
Status set_any(StreamState& state, std::string_view name, const Value& value) {
  return without_exceptions([&] { return state.set_input(name, Feed(value)); });
}

template <class Value>
Status submit_any(StreamState& state, const Value& frame, std::uint64_t tag) {
  const Feed feed(frame);
  return without_exceptions([&] { return state.submit(&feed, tag); });
}

std::optional<StreamResult> as_result(std::shared_ptr<Slot> slot) {
  return slot == nullptr ? std::nullopt : std::optional(StreamAccess::result(std::move(slot)));
}

Forecast forecast_of(const Plan& plan, const CostModel& costs, Pace pace) {
  Forecast forecast = {.gpu_time = Milliseconds(costs.ms({0, costs.end()}))};
  std::optional<size_t> reported;
  for (const ForecastChunk& chunk : forecast_chunks(costs, plan.jumps, pace)) {
    ++forecast.frames_per_result;
    forecast.longest_chunk = std::max(forecast.longest_chunk, Milliseconds(chunk.ms));
    const size_t dispatch = costs.dispatch_at(chunk.span.from);
    if (chunk.overruns && std::exchange(reported, dispatch) != dispatch)
      forecast.too_heavy.push_back(plan.dispatches[dispatch].label);
  }
  return forecast;
}

}  // namespace

Result<Stream> StreamAccess::create(const Scheduler& scheduler, Signature signature,
                                    std::shared_ptr<const Planner> planner, const StreamOptions& options) {
  VKC_ASSIGN(StreamSpec spec, StreamSpec::create(state(scheduler).device(), std::move(signature),
                                                 std::move(planner), options));
  Stream stream(std::make_unique<StreamState>(scheduler, std::move(spec), options.priority));
  VKC_TRY(stream.state_->start());
  return stream;
}

std::shared_ptr<const StreamPlan> StreamAccess::current_plan(const Stream& stream) {
  return stream.state_->current_plan();
}

Stream::Stream(std::unique_ptr<StreamState> state) : state_(std::move(state)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

Status Stream::prepare(const std::map<std::string, Shape>& input_shapes) {
  return without_exceptions([&]() -> Status {
    StreamState::SomeShapes given(state_->inputs().size());
    for (const auto& [name, shape] : input_shapes) {
      VKC_ASSIGN(const size_t index, find_named(state_->inputs(), name, "input"));
      given[index] = shape;
    }
    return state_->prepare(given);
  });
}

Status Stream::prepare(const ImageLayout& frame) {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const size_t index, state_->frame_input());
    const TensorInfo& input = state_->inputs()[index];
    VKC_TRY(check_takes_image(input));
    return prepare({{input.name, Shape{frame.height, frame.width, 4}}});
  });
}

Status Stream::set_input(std::string_view name, const Tensor& tensor) {
  return set_any(*state_, name, tensor);
}
Status Stream::set_input(std::string_view name, const ImageView& image) {
  return set_any(*state_, name, image);
}
Status Stream::set_input(std::string_view name, const DeviceTensor& tensor) {
  return set_any(*state_, name, tensor);
}

Status Stream::submit(const Tensor& frame, std::uint64_t tag) { return submit_any(*state_, frame, tag); }
Status Stream::submit(const ImageView& frame, std::uint64_t tag) { return submit_any(*state_, frame, tag); }
Status Stream::submit(const DeviceTensor& frame, std::uint64_t tag) {
  return submit_any(*state_, frame, tag);
}
Status Stream::submit(std::uint64_t tag) {
  return without_exceptions([&] { return state_->submit(nullptr, tag); });
}

Status Stream::advance(Pace pace) { return state_->scheduler.advance(pace); }
const Scheduler& Stream::scheduler() const { return state_->scheduler; }

std::optional<StreamResult> Stream::latest() {
  const auto held = state_->timeline().lock();
  state_->timeline().catch_up();
  return as_result(state_->lane.latest_finished());
}

std::optional<StreamResult> Stream::latest(std::int64_t frame) {
  const auto held = state_->timeline().lock();
  state_->timeline().catch_up();
  return as_result(state_->lane.lease_latest(frame));
}

void Stream::cancel() {
  const auto held = state_->timeline().lock();
  state_->lane.cancel();
}

void Stream::reset_feedback() {
  const auto held = state_->timeline().lock();
  state_->lane.reset_feedback();
}

StreamStats Stream::stats() const {
  const auto held = state_->timeline().lock();
  const double now = host_ms();
  StreamStats stats = state_->lane.stats(now);
  stats.display_rate = state_->timeline().display_rate(now);
  return stats;
}

Result<Forecast> Stream::forecast(Pace pace) const {
  return without_exceptions([&]() -> Result<Forecast> {
    VKC_TRY(check_pace(pace));
    const std::shared_ptr<const StreamPlan> current = state_->current_plan();
    if (current == nullptr)
      return invalid("there is no plan to forecast until prepare() or the first submit()");
    auto held = state_->timeline().lock();
    const CostModel costs = current->costs;
    held.unlock();
    return forecast_of(current->plan(), costs, pace);
  });
}

}  // namespace vkc

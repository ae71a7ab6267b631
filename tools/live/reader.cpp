#include "live/reader.h"

#include <utility>

#include "core/errors.h"

namespace vkc::cli {

using Clock = std::chrono::steady_clock;

Reader::Reader(std::unique_ptr<Source> source, Options options)
    : source_(std::move(source)), options_(std::move(options)), thread_([this] {
        Status outcome = without_exceptions([this] { return read_all(); });
        const std::lock_guard lock(mutex_);
        outcome_ = std::move(outcome);
        changed_.notify_all();
      }) {}

Reader::~Reader() {
  {
    const std::lock_guard lock(mutex_);
    stops_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

Status Reader::read_all() {
  VKC_TRY(read_once());
  while (!stops_ && !options_.again.empty()) {
    VKC_ASSIGN(source_, Source::open(options_.again));
    VKC_TRY(read_once());
  }
  return {};
}

Status Reader::read_once() {
  const Source::Kind kind = source_->kind();
  Clock::time_point start;
  for (bool is_first = true;; is_first = false) {
    VKC_ASSIGN(std::optional<SourceFrame> frame, source_->next());
    if (!frame) return {};
    const std::pair size = {frame->image.layout.width, frame->image.layout.height};
    const bool is_resized = std::exchange(prepared_size_, size) != size;
    if (is_resized) VKC_TRY(options_.prepare(frame->image.layout));
    // A loop is no cut, or a video that is shorter than a run would never get a result.
    const bool follows_cut = is_resized || kind == Source::Kind::photos;

    const auto since_start =
        std::chrono::round<Clock::duration>(std::chrono::duration<double>(frame->seconds));
    if (is_first || follows_cut) start = Clock::now() - since_start;
    std::optional<Clock::time_point> due;
    if (kind == Source::Kind::camera) due = Clock::now();
    if (kind == Source::Kind::video && options_.keeps_time) due = start + since_start;
    if (!offer({*std::move(frame), follows_cut}, due)) return {};
  }
}

bool Reader::offer(Item item, std::optional<Clock::time_point> due) {
  std::unique_lock lock(mutex_);
  if (due) {
    changed_.wait_until(lock, *due, [this] { return stops_.load(); });
  } else {
    changed_.wait(lock, [this] { return stops_ || !offered_; });
  }
  item.follows_cut |= offered_ && offered_->follows_cut;
  offered_ = std::move(item);
  changed_.notify_all();
  return !stops_;
}

Result<std::optional<Reader::Item>> Reader::take(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return offered_ || outcome_; });
  if (!offered_ && outcome_) VKC_TRY(*outcome_);
  changed_.notify_all();
  return std::exchange(offered_, std::nullopt);
}

bool Reader::has_ended() const {
  const std::lock_guard lock(mutex_);
  return outcome_ && outcome_->ok() && !offered_;
}

}  // namespace vkc::cli

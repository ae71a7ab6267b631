// The loop of vkc live: take the source's newest frame, record a chunk, and draw the newest result.
#include <cmath>
#include <csignal>

#include "commands/live.h"
#include "commands/timing.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "live/painter.h"
#include "live/reader.h"
#include "live/screen.h"
#include "vkc/stream_vulkan.h"

namespace vkc::cli {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t is_interrupted = 0;

/// The first ends the run in good order, so that a video is still written. A second ends it at once.
void note_interruption(int signal) {
  is_interrupted = 1;
  std::signal(signal, SIG_DFL);
}

std::string figures(const StreamStats& stats) {
  if (stats.results == 0) return fmt::format("display {:.0f} fps   no result yet", stats.display_rate);
  return fmt::format("display {:.0f} fps   results {:.1f} /s   delay {:.0f} ms", stats.display_rate,
                     stats.result_rate, stats.delay.count());
}

VkExtent2D screen_size(const LiveOptions& options, const ImageLayout& first) {
  const auto width = static_cast<double>(options.size.empty() ? first.width : options.size[0]);
  const auto height = static_cast<double>(options.size.empty() ? first.height : options.size[1]);
  const double scale = options.headless || !options.size.empty()
                           ? 1
                           : std::min({std::max(1.0, 640 / width), 1280 / width, 720 / height});
  const auto scaled = [scale](double size) {
    return static_cast<uint32_t>(std::max(std::round(size * scale), 16.0));
  };
  return {scaled(width), scaled(height)};
}

/// All that can be refused before a device is opened.
struct Programme {
  const LiveOptions& options;
  Show show;
  Inputs settings;
  Labels labels;
  Font font;
};

class Player {
 public:
  Player(const Programme& programme, engine::Engine& engine, Screen& screen, Device device, Stream& stream,
         std::unique_ptr<Source> source)
      : programme_(programme),
        options_(programme.options),
        engine_(engine),
        screen_(screen),
        device_(std::move(device)),
        stream_(stream),
        shows_photos_(source->kind() == Source::Kind::photos),
        frame_seconds_(1 / source->frames_per_second()),
        reader_(std::move(source),
                {.keeps_time = !options_.headless,
                 .again = options_.at_end == "loop" ? options_.source : "",
                 .prepare = [&stream](const ImageLayout& size) { return stream.prepare(size); }}) {}
  /// Frames in flight use what goes with this.
  ~Player() { std::ignore = engine_.wait_idle(); }

  Status play() {
    while (is_interrupted == 0 && screen_.wait_for_turn()) {
      VKC_TRY(take_frame());
      if (has_ended_ && has_shown_result() && (options_.headless || options_.at_end == "quit")) break;
      // A video gets each frame of the source once, and more only while a photo or the last frame stays.
      if (arrived_ || (pixels_ && (!options_.headless || has_ended_ || photo_stays()))) VKC_TRY(draw());
    }
    VKC_TRY(engine_.wait_idle());
    const StreamStats stats = stream_.stats();
    fmt::print("drew    {} frames with {} results, and {} readbacks\nlatest  {}\n", frames_, stats.results,
               device_.transfers().readbacks, figures(stats));
    return screen_.finish();
  }

 private:
  /// In the time of the video that is written, or else of the wall.
  double seconds() const { return options_.headless ? video_seconds_ : clock_.milliseconds() / 1000; }
  bool has_shown_result() const { return first_result_seconds_.has_value(); }
  bool photo_stays() const {
    if (!shows_photos_ || !pixels_) return false;
    return !first_result_seconds_ ||
           seconds() + frame_seconds_ / 2 < *first_result_seconds_ + options_.photo_seconds;
  }

  Status take_frame() {
    if (has_ended_ || photo_stays() || (arrived_ && shows_photos_)) return {};
    VKC_ASSIGN(std::optional<Reader::Item> item, reader_.take(options_.headless || !painter_ ? 50ms : 0ms));
    if (item) {
      item->follows_cut |= arrived_ && arrived_->follows_cut;
      arrived_ = std::move(item);
      return painter_ ? Status() : open_screen(screen_size(options_, arrived_->frame.image.layout));
    }
    has_ended_ = !arrived_ && reader_.has_ended();
    if (has_ended_) announce("ended   " + printable(options_.source));
    return {};
  }

  /// For whoever reads the output while the window is open.
  static void announce(const std::string& line) {
    fmt::print("{}\n", line);
    std::fflush(stdout);
  }

  Status open_screen(VkExtent2D size) {
    VKC_ASSIGN(VkRenderPass pass, screen_.open(engine_, size));
    const int64_t line_height = std::clamp<int64_t>(std::max(size.width, size.height) / 32, 14, 40);
    VKC_ASSIGN(painter_, Painter::create(engine_, pass, programme_.show,
                                         Atlas::draw(programme_.font, line_height, programme_.labels)));
    return {};
  }

  Status draw() {
    VKC_ASSIGN(const engine::Frame frame, engine_.begin_frame());
    stream_.scheduler().frames_complete(frame.number - engine::frames_in_flight);
    VKC_ASSIGN(const std::optional<engine::Target> target, screen_.acquire(frame));
    if (!target) return engine_.end_frame(frame);
    VKC_TRY(feed_stream(frame));
    VKC_TRY(record(stream_.scheduler(), options_.backend.pace.value_or(4ms), frame.commands, frame.number));
    if (const std::optional<StreamResult> finished = stream_.latest()) VKC_TRY(finished->status());

    std::optional<StreamResult> result = stream_.latest(frame.number);
    if (result && result->tag() < first_tag_of_scene_) result.reset();
    if (result && !first_result_seconds_) first_result_seconds_ = seconds();
    const std::string text = fmt::format(" {}{} ", figures(stream_.stats()), has_ended_ ? "   (ended)" : "");
    VKC_TRY(painter_->draw(frame, *target, result, text));
    ++frames_;
    return screen_.present(frame, std::exchange(video_seconds_, video_seconds_ + frame_seconds_));
  }

  /// A frame is uploaded once, in its own format, for both the model and the screen.
  Status feed_stream(const engine::Frame& frame) {
    if (!arrived_) {
      // A photo is run over and over, as if a camera were looking at it.
      const StreamStats stats = stream_.stats();
      const bool is_idle = stats.submitted == stats.results + stats.dropped;
      const bool wants_more = photo_stays() || !has_shown_result();
      return is_idle && wants_more ? stream_.submit(pixels_, frame.number) : Status();
    }
    const Reader::Item item = *std::exchange(arrived_, std::nullopt);
    if (!shows_photos_) video_seconds_ = item.frame.seconds;
    if (item.follows_cut) {
      VKC_TRY(start_scene(frame, item.frame.image));
    } else {
      VKC_TRY(pixels_.write(item.frame.image));
    }
    VKC_TRY(painter_->set_frame(frame, pixels_));
    return stream_.submit(pixels_, frame.number);
  }

  /// What was found in the last scene is not drawn over this one.
  Status start_scene(const engine::Frame& frame, const ImageView& image) {
    stream_.cancel();
    stream_.reset_feedback();
    first_tag_of_scene_ = frame.number;
    first_result_seconds_.reset();
    VKC_TRY(engine_.wait_idle());
    VKC_ASSIGN(pixels_, DeviceTensor::upload(device_, image));
    return {};
  }

  const Programme& programme_;
  const LiveOptions& options_;
  engine::Engine& engine_;
  Screen& screen_;
  Device device_;
  Stream& stream_;
  std::unique_ptr<Painter> painter_;

  std::optional<Reader::Item> arrived_;  ///< Taken, and not yet drawn.
  DeviceTensor pixels_;
  bool has_ended_ = false;
  int64_t frames_ = 0;
  std::uint64_t first_tag_of_scene_ = 0;
  std::optional<double> first_result_seconds_;
  Stopwatch clock_;
  double video_seconds_ = 0;

  bool shows_photos_;
  double frame_seconds_;
  Reader reader_;
};

Result<Stream> create_stream(const Programme& programme, const Device& device,
                             const SessionOptions& session) {
  // One waits, one runs, one is the newest, and each frame in flight may draw another.
  StreamOptions options = programme.show.stream_options;
  options.slots = 3 + engine::frames_in_flight;
  const Model& model = programme.show.model;
  VKC_ASSIGN(Stream stream, model.create_stream(device, options, session));
  for (size_t i = 0; i < model.inputs().size(); ++i) {
    if (const std::optional<Input>& given = programme.settings[i])
      VKC_TRY(stream.set_input(model.inputs()[i].name, given->tensor));
  }
  return stream;
}

Status perform(const Programme& programme, std::unique_ptr<Source> source, DeviceOptions device_options) {
  const LiveOptions& options = programme.options;
  engine::Options wanted = {std::move(device_options)};
  VKC_ASSIGN(const std::shared_ptr<void> connection,
             options.headless ? std::shared_ptr<void>() : connect_to_display(wanted));
  VKC_ASSIGN(const std::unique_ptr<engine::Engine> engine, engine::Engine::create(std::move(wanted)));
  VKC_ASSIGN(const std::unique_ptr<Screen> screen,
             options.headless ? create_video(options.output, source->frames_per_second())
                              : create_window("vkc live: " +
                                              display(std::filesystem::path(options.model.path).filename())));
  VKC_ASSIGN(const Device device, adopt_device(engine->handles()));
  fmt::print("device  {}, {}\n", device.info().name, device.info().driver);
  Backend backend(options.backend);
  VKC_TRY(backend.open(device));
  VKC_ASSIGN(Stream stream, create_stream(programme, device, backend.session_options()));
  VKC_TRY(Player(programme, *engine, *screen, device, stream, std::move(source)).play());
  return backend.close();
}

}  // namespace

Status run_live(const LiveOptions& options) {
  for (const std::string& kept : {options.source, options.model.path}) {
    if (std::error_code ignored; std::filesystem::equivalent(kept, options.output, ignored))
      return invalid("{}: the video would replace this input; choose another --output", display(kept));
  }
  VKC_ASSIGN(std::unique_ptr<Source> source, Source::open(options.source));
  VKC_ASSIGN(const Model model, load_model(options.model));
  VKC_ASSIGN(Show show, make_show(model, options.processing).with_context(display(options.model.path)));
  Programme programme = {options, std::move(show)};
  VKC_ASSIGN(programme.settings, read_inputs(programme.show.model, {}, options.settings));
  VKC_ASSIGN(programme.labels, options.labels.empty() ? Labels() : read_labels(options.labels));
  VKC_ASSIGN(programme.font, Font::find());

  std::signal(SIGINT, note_interruption);
  std::signal(SIGTERM, note_interruption);
  // This one holds no device, so it can outlive the engine and hear of its leaks.
  Backend listener(options.backend);
  VKC_TRY(perform(programme, std::move(source), listener.device_options()));
  return listener.close();
}

}  // namespace vkc::cli

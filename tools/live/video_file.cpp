// A screen that is written to a video. Frames are drawn off screen, and encoded once they are complete.
#include <algorithm>
#include <cmath>

#include "core/files.h"
#include "core/pending_file.h"
#include "live/ffmpeg.h"
#include "live/screen.h"

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
}

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view writing = "write the video";

/// Every player takes 4:2:0, so it comes first.
AVPixelFormat pixel_format_for(const AVCodec& codec) {
  if (codec.pix_fmts == nullptr) return AV_PIX_FMT_YUV420P;
  for (const AVPixelFormat* format = codec.pix_fmts; *format != AV_PIX_FMT_NONE; ++format) {
    if (*format == AV_PIX_FMT_YUV420P || *format == AV_PIX_FMT_YUVJ420P) return *format;
  }
  return codec.pix_fmts[0];
}

/// As FFmpeg's scaler fills them.
bool has_full_range(AVPixelFormat format) {
  const AVPixFmtDescriptor& traits = *av_pix_fmt_desc_get(format);
  return (traits.flags & AV_PIX_FMT_FLAG_RGB) != 0 || traits.nb_components < 3 ||
         std::string_view(traits.name).starts_with("yuvj");
}

class VideoFile final : public Screen {
 public:
  VideoFile(fs::path path, PendingFile pending, Av<AVFormatContext> file, const AVCodec& codec, double rate)
      : path_(std::move(path)),
        pending_(std::move(pending)),
        file_(std::move(file)),
        encoder_(own(avcodec_alloc_context3(&codec))) {
    constexpr int finest_time_base = 60000;  // MPEG-4 has 16 bits for it.
    encoder_->framerate = av_d2q(rate, finest_time_base);
    encoder_->time_base = av_inv_q(encoder_->framerate);
    encoder_->pix_fmt = pixel_format_for(codec);
  }

  Result<VkRenderPass> open(engine::Engine& engine, VkExtent2D size) override {
    engine_ = &engine;
    size = {size.width + size.width % 2, size.height + size.height % 2};  // For 4:2:0.
    own_ = std::make_unique<engine::Resources>(engine.handles());
    VKC_ASSIGN(target_, own_->off_screen(size));
    for (Shot& shot : shots_) {
      VKC_ASSIGN(shot.rows, own_->host_buffer(VkDeviceSize{4} * size.width * size.height));
    }
    VKC_TRY(start_file(size).with_context(display(path_)));
    return target_.pass;
  }

  Result<std::optional<engine::Target>> acquire(const engine::Frame& frame) override {
    VKC_TRY(encode(shots_[frame.index()]).with_context(display(path_)));
    return std::optional(target_);
  }

  Status present(const engine::Frame& frame, double seconds) override {
    Shot& shot = shots_[frame.index()];
    latest_tick_ = std::max<int64_t>(latest_tick_ + 1, std::llround(seconds * av_q2d(encoder_->framerate)));
    shot.tick = latest_tick_;
    frame.copy(target_.image, shot.rows);
    return engine_->end_frame(frame);
  }

  Status finish() override {
    if (latest_tick_ < 0)
      return invalid("{}: stopped before the first frame, so it is not written", display(path_));
    VKC_TRY(end_file().with_context(display(path_)));
    VKC_TRY(pending_.commit());
    fmt::print("wrote   {}\n", display(path_));
    return {};
  }

 private:
  /// A frame on its way from the GPU.
  struct Shot {
    engine::HostBuffer rows;
    std::optional<int64_t> tick;
  };

  Status start_file(VkExtent2D size) {
    constexpr double bits_per_pixel = 0.3;
    encoder_->width = static_cast<int>(size.width);
    encoder_->height = static_cast<int>(size.height);
    encoder_->colorspace = AVCOL_SPC_SMPTE170M;
    encoder_->color_range = has_full_range(encoder_->pix_fmt) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder_->thread_count = 0;
    // An encoder that lacks these options keeps to a bit rate.
    av_opt_set(encoder_.get(), "preset", "veryfast", AV_OPT_SEARCH_CHILDREN);
    const bool sets_quality = av_opt_set(encoder_.get(), "crf", "18", AV_OPT_SEARCH_CHILDREN) >= 0;
    encoder_->bit_rate =
        sets_quality ? 0
                     : std::llround(bits_per_pixel * size.width * size.height * av_q2d(encoder_->framerate));
    if ((file_->oformat->flags & AVFMT_GLOBALHEADER) != 0) encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    VKC_TRY(check_av(avcodec_open2(encoder_.get(), nullptr, nullptr), "encode this kind of file; try .mp4"));

    AVStream* stream = avformat_new_stream(file_.get(), nullptr);
    if (stream == nullptr) throw std::bad_alloc();
    stream->time_base = encoder_->time_base;
    stream->avg_frame_rate = encoder_->framerate;
    VKC_TRY(check_av(avcodec_parameters_from_context(stream->codecpar, encoder_.get()), writing));
    return check_av(avformat_write_header(file_.get(), nullptr), writing);
  }

  Status encode(Shot& shot) {
    if (!shot.tick) return {};
    const Av<AVFrame> drawn = own(av_frame_alloc());
    drawn->pts = *std::exchange(shot.tick, std::nullopt);
    drawn->format = AV_PIX_FMT_RGB0;
    drawn->width = encoder_->width;
    drawn->height = encoder_->height;
    drawn->data[0] = reinterpret_cast<uint8_t*>(shot.rows.memory.data());
    drawn->linesize[0] = 4 * encoder_->width;
    const std::string chain = fmt::format("format={}", static_cast<int>(encoder_->pix_fmt));
    VKC_ASSIGN(const Av<AVFrame> frame, filters_.apply(chain, *drawn));
    return send(frame.get());
  }

  /// Null asks for all that the encoder has held back.
  Status send(const AVFrame* frame) {
    VKC_TRY(check_av(avcodec_send_frame(encoder_.get(), frame), writing));
    const Av<AVPacket> packet = own(av_packet_alloc());
    while (true) {
      const int received = avcodec_receive_packet(encoder_.get(), packet.get());
      if (received == AVERROR(EAGAIN) || received == AVERROR_EOF) return {};
      VKC_TRY(check_av(received, writing));
      packet->duration = 1;  // Or else the last frame has none, and players leave it out.
      av_packet_rescale_ts(packet.get(), encoder_->time_base, file_->streams[0]->time_base);
      VKC_TRY(check_av(av_interleaved_write_frame(file_.get(), packet.get()), writing));
    }
  }

  Status end_file() {
    std::ranges::sort(shots_, {}, &Shot::tick);
    for (Shot& shot : shots_) VKC_TRY(encode(shot));
    VKC_TRY(send(nullptr));
    VKC_TRY(check_av(av_write_trailer(file_.get()), writing));
    return check_av(avio_closep(&file_->pb), writing);
  }

  fs::path path_;
  PendingFile pending_;
  Av<AVFormatContext> file_;
  Av<AVCodecContext> encoder_;
  Filters filters_;
  int64_t latest_tick_ = -1;

  engine::Engine* engine_ = nullptr;
  std::unique_ptr<engine::Resources> own_;
  engine::Target target_;
  std::array<Shot, engine::frames_in_flight> shots_;
};

}  // namespace

Result<std::unique_ptr<Screen>> create_video(const fs::path& path, double frames_per_second) {
  av_log_set_level(AV_LOG_QUIET);
  const AVOutputFormat* format = av_guess_format(nullptr, path.filename().c_str(), nullptr);
  const AVCodec* codec = format != nullptr && (format->flags & AVFMT_NOFILE) == 0
                             ? avcodec_find_encoder(format->video_codec)
                             : nullptr;
  if (codec == nullptr || format->video_codec == AV_CODEC_ID_PNG) {
    return invalid(
        "{}: expected the name of a video, such as .mp4, .mkv, .webm or .avi; choose another --output",
        display(path));
  }
  VKC_ASSIGN(PendingFile pending, PendingFile::create(path));
  AVFormatContext* created = nullptr;
  VKC_TRY(check_av(avformat_alloc_output_context2(&created, format, nullptr, nullptr), writing));
  Av<AVFormatContext> file(created);
  VKC_TRY(check_av(avio_open(&file->pb, file_url(pending.path()).c_str(), AVIO_FLAG_WRITE), writing)
              .with_context(display(path)));
  return {std::make_unique<VideoFile>(path, std::move(pending), std::move(file), *codec, frames_per_second)};
}

}  // namespace vkc::cli

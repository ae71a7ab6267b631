// Videos and cameras, through FFmpeg.
#include <cmath>

#include "core/files.h"
#include "live/ffmpeg.h"
#include "live/source.h"

extern "C" {
#include <libavdevice/avdevice.h>
#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
}

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

/// What an image input takes as it is, with YUV first.
constexpr std::array<std::pair<AVPixelFormat, PixelFormat>, 8> native_formats = {{
    {AV_PIX_FMT_YUV420P, PixelFormat::i420},
    {AV_PIX_FMT_YUVJ420P, PixelFormat::i420},
    {AV_PIX_FMT_NV12, PixelFormat::nv12},
    {AV_PIX_FMT_NV21, PixelFormat::nv21},
    {AV_PIX_FMT_RGB24, PixelFormat::rgb8},
    {AV_PIX_FMT_BGR24, PixelFormat::bgr8},
    {AV_PIX_FMT_RGBA, PixelFormat::rgba8},
    {AV_PIX_FMT_BGRA, PixelFormat::bgra8},
}};

const int32_t* display_matrix(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const AVPacketSideData* found = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const uint8_t* data = found != nullptr ? found->data : nullptr;
#else
  const uint8_t* data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  return reinterpret_cast<const int32_t*>(data);
}

/// Phones store frames as the sensor lay, and a matrix that takes (x, y) to (m0 x + m3 y, m1 x + m4 y).
std::string turning_upright(const int32_t* m) {
  if (m == nullptr) return "";
  const bool swaps_axes = std::abs(int64_t{m[1]}) > std::abs(int64_t{m[0]});
  return fmt::format("{}{}{}", swaps_axes ? "transpose=cclock_flip," : "",
                     m[swaps_axes ? 3 : 0] < 0 ? "hflip," : "",
                     m[swaps_axes ? 1 : 4] < 0 ? "vflip,copy," : "");
}

std::string scaling(const AVFrame& frame, AVRational pixel_shape) {
  const double width = frame.width * (pixel_shape.num > 0 ? av_q2d(pixel_shape) : 1), height = frame.height;
  const double factor = std::min(1.0, longest_side / std::max(width, height));
  const auto scaled = [factor](double size) { return std::max(std::lround(size * factor), 1L); };
  if (scaled(width) == frame.width && scaled(height) == frame.height) return "";
  return fmt::format("scale={}:{},", scaled(width), scaled(height));
}

std::optional<PixelFormat> native_format(const AVFrame& frame) {
  for (const auto& [theirs, ours] : native_formats) {
    if (theirs == frame.format) return ours;
  }
  return std::nullopt;
}

/// A video that names no matrix is taken as players take it, by its size.
bool is_bt709(const AVFrame& frame) {
  return frame.colorspace == AVCOL_SPC_BT709 ||
         (frame.colorspace == AVCOL_SPC_UNSPECIFIED && frame.color_range != AVCOL_RANGE_JPEG &&
          std::max(frame.width, frame.height) >= 1280);
}

SourceFrame as_source_frame(Av<AVFrame> frame, PixelFormat format, YuvMatrix matrix) {
  const bool is_full = frame->color_range == AVCOL_RANGE_JPEG || frame->format == AV_PIX_FMT_YUVJ420P;
  ImageView image = {{.format = format,
                      .width = frame->width,
                      .height = frame->height,
                      .matrix = matrix,
                      .range = is_full ? YuvRange::full : YuvRange::limited}};
  for (int i = 0; i < av_pix_fmt_count_planes(static_cast<AVPixelFormat>(frame->format)); ++i) {
    const size_t rows = i == 0 ? frame->height : (frame->height + 1) / 2;
    image.layout.planes[i] = {.offset = 0, .row_stride = frame->linesize[i]};
    (i == 0 ? image.bytes : image.chroma_bytes[i - 1]) =
        std::as_bytes(std::span(frame->data[i], rows * frame->linesize[i]));
  }
  return {image, std::move(frame)};
}

class Video final : public Source {
 public:
  Video(Kind kind, fs::path path) : kind_(kind), path_(std::move(path)) {}

  Kind kind() const override { return kind_; }

  double frames_per_second() const override {
    const double rate = av_q2d(av_guess_frame_rate(file_.get(), stream_, nullptr));
    return rate > 0 && rate <= 240 ? rate : 30;
  }

  Status open(const std::string& url, const AVInputFormat* format) {
    av_log_set_level(AV_LOG_QUIET);
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "file", 0);  // A playlist could name any address.
    AVFormatContext* file = nullptr;
    const int opened = avformat_open_input(&file, url.c_str(), format, &options);
    av_dict_free(&options);
    VKC_TRY(check_av(opened, "open it"));
    file_.reset(file);
    VKC_TRY(check_av(avformat_find_stream_info(file, nullptr), "read it"));
    return open_decoder();
  }

  Result<std::optional<SourceFrame>> next() override {
    const Av<AVFrame> decoded = own(av_frame_alloc());
    VKC_ASSIGN(const bool has_frame, decode(*decoded).with_context(display(path_)));
    if (!has_frame && !latest_seconds_)
      return invalid("{}: expected a video, found no frame that can be decoded", display(path_));
    if (!has_frame) return std::optional<SourceFrame>();
    VKC_ASSIGN(SourceFrame frame, for_image_input(*decoded).with_context(display(path_)));
    frame.seconds = seconds_of(*decoded);
    return std::optional(std::move(frame));
  }

 private:
  Status open_decoder() {
    const int index = av_find_best_stream(file_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    stream_ = index >= 0 ? file_->streams[index] : nullptr;
    // FFmpeg would play the cover of a song, and scroll through a text file.
    if (stream_ == nullptr || (stream_->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0 ||
        stream_->codecpar->codec_id == AV_CODEC_ID_ANSI)
      return invalid("it has no moving pictures");
    const AVCodec* codec = avcodec_find_decoder(stream_->codecpar->codec_id);
    if (codec == nullptr)
      return unsupported("FFmpeg has no decoder for {}", avcodec_get_name(stream_->codecpar->codec_id));
    decoder_ = own(avcodec_alloc_context3(codec));
    VKC_TRY(check_av(avcodec_parameters_to_context(decoder_.get(), stream_->codecpar), "decode it"));
    // Each thread holds a frame back, which a camera cannot afford.
    decoder_->thread_count = kind_ == Kind::camera ? 1 : 0;
    return check_av(avcodec_open2(decoder_.get(), codec, nullptr), "decode it");
  }

  /// False at the end. As in a player, damaged frames are skipped, and a file that was cut short just ends.
  Result<bool> decode(AVFrame& frame) {
    const Av<AVPacket> packet = own(av_packet_alloc());
    while (true) {
      const int received = avcodec_receive_frame(decoder_.get(), &frame);
      if (received == 0 || received == AVERROR_EOF) return received == 0;
      const int read = av_read_frame(file_.get(), packet.get());
      if (kind_ == Kind::camera) VKC_TRY(check_av(read, "read from the camera"));
      if (read < 0 && avcodec_send_packet(decoder_.get(), nullptr) == AVERROR_EOF &&
          received == AVERROR(EAGAIN))
        return false;
      if (read >= 0 && packet->stream_index == stream_->index)
        avcodec_send_packet(decoder_.get(), packet.get());
      av_packet_unref(packet.get());
    }
  }

  /// Most frames pass through untouched.
  Result<SourceFrame> for_image_input(AVFrame& decoded) {
    if (is_bt709(decoded)) decoded.colorspace = AVCOL_SPC_BT709;
    std::string chain = scaling(decoded, av_guess_sample_aspect_ratio(file_.get(), stream_, &decoded)) +
                        turning_upright(display_matrix(*stream_));
    if (decoded.linesize[0] < 0) chain += "copy,";
    const bool is_native = native_format(decoded) && decoded.colorspace != AVCOL_SPC_BT2020_NCL;
    chain += is_native ? fmt::format("format={}", decoded.format) : "format=rgb24";
    VKC_ASSIGN(Av<AVFrame> frame, filters_.apply(chain, decoded));
    const PixelFormat format = native_format(*frame).value_or(PixelFormat::rgb8);
    return as_source_frame(std::move(frame), format, is_bt709(decoded) ? YuvMatrix::bt709 : YuvMatrix::bt601);
  }

  /// Where timestamps are missing, run backwards or leap, a frame takes the usual time.
  double seconds_of(const AVFrame& frame) {
    constexpr double longest_pause = 10;
    const double stamp = static_cast<double>(frame.best_effort_timestamp) * av_q2d(stream_->time_base);
    const double step = stamp - std::exchange(latest_stamp_, stamp);
    const bool is_sound = step > 0 && step <= longest_pause;
    latest_seconds_ = latest_seconds_ ? *latest_seconds_ + (is_sound ? step : 1 / frames_per_second()) : 0;
    return *latest_seconds_;
  }

  Kind kind_;
  fs::path path_;
  Av<AVFormatContext> file_;
  AVStream* stream_ = nullptr;
  Av<AVCodecContext> decoder_;
  Filters filters_;
  double latest_stamp_ = 0;
  std::optional<double> latest_seconds_;
};

}  // namespace

Result<std::unique_ptr<Source>> open_camera(const fs::path& device) {
  avdevice_register_all();
  const AVInputFormat* format = av_find_input_format("v4l2");
  auto camera = std::make_unique<Video>(Source::Kind::camera, device);
  const Status opened =
      format != nullptr ? camera->open(device, format) : unsupported("this FFmpeg lacks Video4Linux");
  if (opened) return {std::move(camera)};
  return failure(StatusCode::io_error,
                 "found no camera at {} ({}); connect one that you may use, or give --source a video or a "
                 "folder of photos",
                 display(device), opened.message());
}

Result<std::unique_ptr<Source>> open_video(const fs::path& path) {
  auto video = std::make_unique<Video>(Source::Kind::video, path);
  const Status opened = video->open(file_url(path), nullptr);
  if (opened) return {std::move(video)};
  return invalid("{}: expected a video, found something else ({}); choose another --source", display(path),
                 opened.message());
}

}  // namespace vkc::cli

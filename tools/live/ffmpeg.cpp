#include "live/ffmpeg.h"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <array>

namespace vkc::cli {

void AvDelete::operator()(AVFormatContext* file) const {
  if (file->iformat != nullptr) return avformat_close_input(&file);
  avio_closep(&file->pb);
  avformat_free_context(file);
}

Status check_av(int code, std::string_view action) {
  if (code >= 0) return {};
  std::array<char, AV_ERROR_MAX_STRING_SIZE> reason = {};
  av_strerror(code, reason.data(), reason.size());
  return failure(StatusCode::io_error, "cannot {}: {}", action, reason.data());
}

Result<Av<AVFrame>> Filters::apply(const std::string& chain, AVFrame& frame) {
  constexpr std::string_view action = "convert a frame";
  const std::string description =
      fmt::format("buffer@in=video_size={}x{}:pix_fmt={}:time_base=1:pixel_aspect=1,{},buffersink@out",
                  frame.width, frame.height, frame.format, chain);
  if (description != description_) {
    graph_ = own(avfilter_graph_alloc());
    AVFilterInOut *inputs = nullptr, *outputs = nullptr;  // The chain is closed, so these stay empty.
    VKC_TRY(check_av(avfilter_graph_parse2(graph_.get(), description.c_str(), &inputs, &outputs), action));
    VKC_TRY(check_av(avfilter_graph_config(graph_.get(), nullptr), action));
    description_ = description;
  }
  Av<AVFrame> filtered = own(av_frame_alloc());
  VKC_TRY(check_av(av_buffersrc_write_frame(avfilter_graph_get_filter(graph_.get(), "buffer@in"), &frame),
                   action));
  VKC_TRY(check_av(
      av_buffersink_get_frame(avfilter_graph_get_filter(graph_.get(), "buffersink@out"), filtered.get()),
      action));
  return filtered;
}

}  // namespace vkc::cli

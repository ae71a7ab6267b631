// FFmpeg's objects with owners, and its errors as a Status.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavformat/avformat.h>
}

#include <filesystem>
#include <memory>

#include "core/errors.h"

namespace vkc::cli {

struct AvDelete {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFilterGraph* graph) const { avfilter_graph_free(&graph); }
  void operator()(AVFormatContext* file) const;
};
template <class Object>
using Av = std::unique_ptr<Object, AvDelete>;

/// Takes what an alloc function of FFmpeg's gave.
template <class Object>
Av<Object> own(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return Av<Object>(object);
}

/// A negative `code` becomes "cannot `action`: reason".
Status check_av(int code, std::string_view action);

/// Keeps FFmpeg from taking a name with a colon for a network address.
inline std::string file_url(const std::filesystem::path& path) { return "file:" + path.string(); }

/// A chain of FFmpeg's filters that gives one frame for each. It is rebuilt when it or the frames change.
class Filters {
 public:
  Result<Av<AVFrame>> apply(const std::string& chain, AVFrame& frame);

 private:
  std::string description_;
  Av<AVFilterGraph> graph_;
};

}  // namespace vkc::cli

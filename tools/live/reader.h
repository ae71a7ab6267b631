// Decodes on a thread of its own, so that neither a slow source nor planning for a new size holds up a frame.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "live/source.h"

namespace vkc::cli {

class Reader {
 public:
  struct Options {
    /// A video's frames come when they are due, and replace one that was not taken, as a camera's do.
    /// Otherwise each waits until the one before it is taken.
    bool keeps_time = false;
    /// The name to open again at the end, if any.
    std::string again = {};
    /// Called on the thread before the first frame of each new size is offered.
    std::function<Status(const ImageLayout&)> prepare;
  };

  struct Item {
    SourceFrame frame;
    bool follows_cut = false;  ///< It has nothing to do with the frame before it.
  };

  Reader(std::unique_ptr<Source> source, Options options);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  /// The next frame, if it comes in time.
  Result<std::optional<Item>> take(std::chrono::milliseconds patience);
  /// Whether the last frame has been taken.
  bool has_ended() const;

 private:
  Status read_all();
  Status read_once();
  /// False once the reader is to stop.
  bool offer(Item item, std::optional<std::chrono::steady_clock::time_point> due);

  std::unique_ptr<Source> source_;
  Options options_;
  std::pair<std::int64_t, std::int64_t> prepared_size_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Item> offered_;
  std::optional<Status> outcome_;
  std::atomic<bool> stops_ = false;
  std::thread thread_;
};

}  // namespace vkc::cli

// The native side of a camera app: a blob from the APK, and frames from an AImageReader.
//
// NEVER BUILT WITH THE NDK OR RUN. It compiles on Linux, against Android's asset header. See docs/phones.md.
#pragma once

#include <android/asset_manager.h>
#include <vkc/android.h>
#include <vkc/model.h>
#include <vkc/stream.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

class Segmenter {
 public:
  /// `blob` names an asset that `vkc compile --image-input` wrote.
  static vkc::Result<Segmenter> open(AAssetManager* assets, const char* blob);

  /// From the camera's thread. Keep the frame's AImage until a result has its timestamp, or a later one.
  vkc::Status submit(AHardwareBuffer* buffer, std::uint32_t width, std::uint32_t height,
                     std::uint64_t timestamp);
  /// Once in each frame that is drawn. Gives the newest result, whose tag is its timestamp, if there is one.
  vkc::Result<std::optional<vkc::StreamResult>> advance();

 private:
  Segmenter(std::shared_ptr<AAsset> blob, vkc::Device device, vkc::Stream stream)
      : blob_(std::move(blob)), device_(std::move(device)), stream_(std::move(stream)) {}

  std::shared_ptr<AAsset> blob_;  ///< The weights may still lie in it, so it outlives the stream.
  vkc::Device device_;
  vkc::Stream stream_;
  std::map<AHardwareBuffer*, vkc::DeviceTensor> frames_;  ///< One for each buffer of the reader's pool.
};

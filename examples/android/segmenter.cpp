#include "segmenter.h"

#include <string>

vkc::Result<Segmenter> Segmenter::open(AAssetManager* assets, const char* blob) {
  AAsset* opened = AAssetManager_open(assets, blob, AASSET_MODE_BUFFER);
  if (opened == nullptr) return vkc::Status(vkc::StatusCode::io_error, std::string(blob) + ": no such asset");
  const std::shared_ptr<AAsset> asset(opened, AAsset_close);
  const auto* bytes = static_cast<const std::byte*>(AAsset_getBuffer(opened));
  if (bytes == nullptr) return vkc::Status(vkc::StatusCode::io_error, std::string(blob) + ": cannot map it");

  const auto model =
      vkc::Model::load_from_memory({bytes, static_cast<std::size_t>(AAsset_getLength64(opened))});
  if (!model) return model.status();
  const auto device = vkc::Device::create();
  if (!device) return device.status();
  auto stream = model->create_stream(*device, {}, {.precision = vkc::Precision::automatic});
  if (!stream) return stream.status();
  return Segmenter(asset, *device, *std::move(stream));
}

vkc::Status Segmenter::submit(AHardwareBuffer* buffer, std::uint32_t width, std::uint32_t height,
                              std::uint64_t timestamp) {
  if (!frames_.contains(buffer)) {
    const auto frame = vkc::wrap_hardware_buffer(device_, buffer, width, height);
    if (!frame) return frame.status();
    frames_.emplace(buffer, *frame);
  }
  return stream_.submit(frames_.at(buffer), timestamp);
}

vkc::Result<std::optional<vkc::StreamResult>> Segmenter::advance() {
  if (auto status = stream_.advance(vkc::Milliseconds(4)); !status) return status;
  return stream_.latest();
}

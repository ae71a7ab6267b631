// Blobs as bytes, for apps that keep them in an archive or an asset of their own.
#pragma once

#include <cstddef>
#include <vector>

#include "vkc/model.h"

#pragma GCC visibility push(default)
namespace vkc {

/// What Model::save() writes.
Result<std::vector<std::byte>> to_blob(const Model& model);
/// Like Model::load_from_memory(), but the model keeps the bytes.
Result<Model> from_blob(std::vector<std::byte> blob, const LoadOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

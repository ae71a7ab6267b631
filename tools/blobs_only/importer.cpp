// All that the command asks of the importer, refused.
#include "core/errors.h"
#include "core/files.h"
#include "file/tensor_file.h"
#include "import.h"

namespace vkc {
namespace {

Status no_importer(const std::filesystem::path& path, std::string_view way_out) {
  return unsupported("{}: this vkc was built without the ONNX importer; {}", display(path), way_out);
}

constexpr std::string_view compile_elsewhere = "run `vkc compile` on a desktop, and give the blob";

}  // namespace

Result<Model> import_onnx(const std::filesystem::path& path, const OnnxOptions& /*options*/) {
  return no_importer(path, compile_elsewhere);
}

Result<FrozenImport> import_freezing_structure(const std::filesystem::path& path,
                                               std::span<const Tensor> /*inputs*/) {
  return no_importer(path, compile_elsewhere);
}

Result<Survey> survey_onnx(const std::filesystem::path& path, const OnnxOptions& /*options*/) {
  return no_importer(path, compile_elsewhere);
}

Result<Tensor> read_onnx_tensor(const std::filesystem::path& path) {
  return no_importer(path, "give the tensor as .npy");
}

}  // namespace vkc

#include "vkc/model.h"

#include "blob/blob.h"
#include "core/errors.h"
#include "core/files.h"
#include "cpu/interpreter.h"
#include "model/model_access.h"

namespace vkc {

struct Model::State {
  Signature signature;
  Graph graph;
};

Model ModelAccess::create(Graph graph) {
  Signature signature = graph.signature();
  return Model(std::make_shared<Model::State>(Model::State{std::move(signature), std::move(graph)}));
}

const Graph& ModelAccess::graph(const Model& model) { return model.state_->graph; }

Result<Model> Model::load(const std::filesystem::path& path, const LoadOptions& /*options*/) {
  return without_exceptions([&]() -> Result<Model> {
    VKC_ASSIGN(const FileBytes file, read_file(path));
    VKC_ASSIGN(Graph graph, read_blob(file.bytes, file.owner).with_context(display(path)));
    return ModelAccess::create(std::move(graph));
  });
}

Result<Model> Model::load_from_memory(std::span<const std::byte> blob, const LoadOptions& /*options*/) {
  return without_exceptions([&]() -> Result<Model> {
    VKC_ASSIGN(Graph graph, read_blob(blob));
    return ModelAccess::create(std::move(graph));
  });
}

Status Model::save(const std::filesystem::path& path) const {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const std::vector<std::byte> blob, write_blob(state_->graph));
    return write_file(path, blob);
  });
}

const std::vector<TensorInfo>& Model::inputs() const { return state_->signature.inputs; }
const std::vector<TensorInfo>& Model::outputs() const { return state_->signature.outputs; }

Result<Session> Model::create_cpu_session() const {
  return without_exceptions([&]() -> Result<Session> {
    return SessionAccess::create(state_->signature, make_cpu_engine({state_, &state_->graph}));
  });
}

}  // namespace vkc

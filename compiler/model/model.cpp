#include "vkc/model.h"

#include "blob/blob.h"
#include "core/errors.h"
#include "core/files.h"
#include "cpu/interpreter.h"
#include "model/model_access.h"
#include "shader/shader.h"
#include "vkc/blob.h"

namespace vkc {
namespace {

Status check_no_shader(const Graph& graph) {
  for (const Node& node : graph.nodes()) {
    for (const Body& body : node.bodies) VKC_TRY(check_no_shader(*body));
    if (node.op.as<op::Shader>() == nullptr) continue;
    return unsupported(
        "{} is a compute shader, which is code that the GPU runs unchecked; if you trust the blob, "
        "load it with --allow-shaders, or LoadOptions::allow_shaders",
        describe(node.op, node.origins));
  }
  return {};
}

Result<Model> open_blob(std::span<const std::byte> blob, std::shared_ptr<const void> owner,
                        const LoadOptions& options) {
  std::shared_ptr<const SelfTest> self_test;
  VKC_ASSIGN(Graph graph, read_blob(blob, std::move(owner), &self_test));
  if (!options.allow_shaders) VKC_TRY(check_no_shader(graph));
  return ModelAccess::create(std::move(graph), std::move(self_test));
}

}  // namespace

struct Model::State {
  Signature signature;
  Graph graph;
  std::shared_ptr<const SelfTest> self_test;
};

Model ModelAccess::create(Graph graph, std::shared_ptr<const SelfTest> self_test) {
  Signature signature = graph.signature();
  return Model(std::make_shared<Model::State>(
      Model::State{std::move(signature), std::move(graph), std::move(self_test)}));
}

const Graph& ModelAccess::graph(const Model& model) { return model.state_->graph; }
const SelfTest* ModelAccess::self_test(const Model& model) { return model.state_->self_test.get(); }

Result<Model> Model::load(const std::filesystem::path& path, const LoadOptions& options) {
  return without_exceptions([&]() -> Result<Model> {
    VKC_ASSIGN(const FileBytes file, read_file(path));
    return open_blob(file.bytes, file.owner, options).with_context(display(path));
  });
}

Result<Model> Model::load_from_memory(std::span<const std::byte> blob, const LoadOptions& options) {
  return without_exceptions([&] { return open_blob(blob, {}, options); });
}

Result<Model> from_blob(std::vector<std::byte> blob, const LoadOptions& options) {
  return without_exceptions([&] {
    const auto kept = std::make_shared<const std::vector<std::byte>>(std::move(blob));
    return open_blob(*kept, kept, options);
  });
}

Result<std::vector<std::byte>> to_blob(const Model& model) {
  return without_exceptions(
      [&] { return write_blob(ModelAccess::graph(model), ModelAccess::self_test(model)); });
}

Status Model::save(const std::filesystem::path& path) const {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(const std::vector<std::byte> blob, to_blob(*this));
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

#include "vkc/model.h"

#include "core/errors.h"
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

const std::vector<TensorInfo>& Model::inputs() const { return state_->signature.inputs; }
const std::vector<TensorInfo>& Model::outputs() const { return state_->signature.outputs; }

Result<Session> Model::create_cpu_session() const {
  return without_exceptions([&]() -> Result<Session> {
    return SessionAccess::create(state_->signature, make_cpu_engine({state_, &state_->graph}));
  });
}

}  // namespace vkc

// The promise that a blob opens in every later vkc. docs/blob.md says what to do when the format changes.
#include "blob/blob.h"
#include "blob/container.h"
#include "blobs/fixed_inputs.h"
#include "checks.h"
#include "core/files.h"
#include "graph_generated.h"
#include "model/model_access.h"
#include "registry.h"
#include "self_test/run.h"

namespace vkc {
namespace {

std::filesystem::path stored_blob(uint32_t version) {
  return fmt::format("{}/v{}.vkc", VKC_STORED_BLOBS, version);
}

/// Gathers the names of the primitives, and checks that each node was stored with all that it has today.
void check_is_complete(const schema::Graph& stored, const Graph& graph, std::set<std::string>& primitives) {
  for (uint32_t i = 0; i < stored.nodes()->size(); ++i) {
    const Node& node = graph.nodes()[i];
    const schema::Node& stored_node = *stored.nodes()->Get(i);
    primitives.emplace(node.op.name());
    CHECK_MESSAGE(stored_node.attributes()->size() == node.op.attributes().size(),
                  std::string(node.op.name()));
    for (uint32_t body = 0; body < node.bodies.size(); ++body)
      check_is_complete(*stored_node.bodies()->Get(body), *node.bodies[body], primitives);
  }
}

TEST_CASE("a stored blob of every format version opens, and gives the results that it gave then") {
  for (uint32_t version = 1; version <= format_version; ++version) {
    const Model model = must(Model::load(stored_blob(version), {.allow_shaders = true}));
    const Graph& graph = ModelAccess::graph(model);
    const Tensors outputs = run_on_cpu(graph, must(fixed_inputs(graph, stored_blob_size)));
    const size_t results = outputs.size() / 2;
    REQUIRE(results > 100);
    for (size_t i = 0; i < results; ++i) {
      const Node* node = graph.producer(graph.outputs()[i].id);
      INFO("version ", version, ", output ", i, ": ",
           node != nullptr ? to_string(node->op.attributes()) : "");
      REQUIRE(graph.constant(graph.outputs()[results + i].id) != nullptr);
      CHECK(mismatch(outputs[i], outputs[results + i]) == "");
    }
    Session session = must(model.create_cpu_session());
    for (const Verdict& verdict : must(run_self_test(model, session, nullptr, {})))
      CHECK_MESSAGE(verdict.is_right, verdict.detail);
  }
}

TEST_CASE("the newest stored blob has every primitive and attribute, so a new one takes a new version") {
  const FileBytes file = must(read_file(stored_blob(format_version)));
  std::set<std::string> primitives;
  check_is_complete(*schema::GetGraph(must(unpack_blob(file.bytes)).graph.data()),
                    must(read_blob(file.bytes)), primitives);
  for (const std::string& name : primitive_names()) CHECK_MESSAGE(primitives.contains(name), name);
}

}  // namespace
}  // namespace vkc

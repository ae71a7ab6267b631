#include "blob/blob.h"

#include "blob/container.h"
#include "checks.h"
#include "graph_generated.h"
#include "pool/pool.h"
#include "reshape/reshape.h"
#include "resize/resize.h"

namespace vkc {
namespace {

using Bytes = std::vector<std::byte>;

Example sample() {
  Example e;
  const Value x =
      e.conv(e.symbolic_input({Dim::symbol("n"), 3, Dim::symbol("height"), 6}, {2, 3, 7, 6}), 4, 3);
  const Value pooled = e.node(op::Pool{.kernel = {2, 2}, .window = {{3, 2}}, .ceil_mode = true}, {e.relu(x)});
  const Value resized =
      e.node(op::Resize{.sizes = x.dims(), .mode = op::Resize::Mode::cubic, .cubic_a = -0.5}, {pooled});
  e.output(e.node(op::Reshape{{element_count(x.dims())}}, {resized}));
  e.output(x);
  for (const DType dtype : {f16, f64, i8, u64, boolean}) e.output(e.constant({3}, any_of_type(dtype)));
  e.output(e.constant({0, 2}));
  e.output(e.input({}, any_of_type(i32)));
  return e;
}

Bytes sample_blob() { return must(write_blob(sample().graph())); }

bool lies_in(const Tensor& tensor, std::span<const std::byte> bytes) {
  return !std::less()(tensor.bytes().data(), bytes.data()) &&
         std::less()(tensor.bytes().data(), &bytes.back());
}

const Tensor& first_weights(const Graph& graph) { return *graph.constant(graph.nodes()[0].inputs[1]); }

TEST_CASE("a blob keeps nodes, origins, symbolic sizes and results") {
  const Example e = sample();
  const Bytes blob = must(write_blob(e.graph()));
  const Graph graph = must(read_blob(blob));
  REQUIRE(graph.nodes().size() == e.graph().nodes().size());
  for (size_t i = 0; i < graph.nodes().size(); ++i) {
    CHECK(graph.nodes()[i].op == e.graph().nodes()[i].op);
    CHECK(graph.nodes()[i].origins == e.graph().nodes()[i].origins);
  }
  check_same_results(graph, e);
  CHECK(must(write_blob(graph)) == blob);
}

TEST_CASE("a node keeps any number of origins") {
  for (const Origins& origins : {Origins{}, Origins{"a"}, Origins{"a b", "c", "d"}}) {
    Graph graph;
    const ValueId x = must(graph.add_input("x", {f32, {1}}));
    must(graph.add_output("y", must(graph.add_node(op::Reshape{}, {x}, origins))[0]));
    const Bytes blob = must(write_blob(graph));
    CHECK(must(read_blob(blob)).nodes()[0].origins == origins);
  }
}

TEST_CASE("weights are used in place, or copied if the blob is not aligned") {
  Bytes blob = sample_blob();
  CHECK(lies_in(first_weights(must(read_blob(blob))), blob));
  blob.insert(blob.begin(), std::byte{});
  const Graph graph = must(read_blob(std::span(blob).subspan(1)));
  CHECK(!lies_in(first_weights(graph), blob));
  blob.assign(blob.size(), std::byte{});
  check_same_results(graph, sample());
}

TEST_CASE("each kind of wrong file has its own message") {
  const auto text = [](std::string_view bytes) { return std::as_bytes(std::span(bytes)); };
  check_refused(read_blob({}), "empty");
  check_refused(read_blob(text("<!DOCTYPE html>")), "found an HTML page");
  check_refused(read_blob(text("Entry not found")), "found other data");
  check_refused(read_blob(text("\x08\x07\x12\x07pytorch")), "ONNX model; run `vkc compile`");
  CHECK(!is_blob({}));
  CHECK(!is_blob(text("\x08\x07\x12\x07pytorch")));

  Bytes blob = sample_blob();
  CHECK(is_blob(blob));
  blob.push_back({});
  check_refused(read_blob(blob), "damaged");
  blob[8] = std::byte{2};
  check_refused(read_blob(blob), "format version 2");
}

TEST_CASE("a blob cut anywhere is truncated") {
  const Bytes blob = sample_blob();
  for (size_t size = 1; size < blob.size(); ++size)
    check_refused(read_blob(std::span(blob).first(size)), "truncated");
}

TEST_CASE("a change to any byte is noticed") {
  Bytes blob = sample_blob();
  for (size_t i = 0; i < blob.size(); ++i) {
    blob[i] ^= std::byte{1};
    check_refused(read_blob(blob), i < 8 ? "other data" : i < 24 ? "the blob" : "checksum");
    blob[i] ^= std::byte{1};
  }
}

TEST_CASE("wrong contents under a right checksum are refused, or are a well-formed graph") {
  const Bytes blob = sample_blob();
  const BlobSections sections = must(unpack_blob(blob));
  int refused = 0;
  for (size_t i = 0; i < sections.graph.size(); ++i) {
    for (const std::byte change : {std::byte{0x01}, std::byte{0x04}, std::byte{0x7f}, std::byte{0x80}}) {
      Bytes graph(sections.graph.begin(), sections.graph.end());
      graph[i] ^= change;
      const Bytes changed = pack_blob({graph, sections.weights});
      const Result<Graph> loaded = read_blob(changed);
      if (loaded) {
        CHECK(read_blob(must(write_blob(*loaded))).ok());
      } else {
        ++refused;
        check_refused(loaded, "holds no valid graph");
      }
    }
  }
  CHECK(refused > std::ssize(sections.graph));
  check_refused(read_blob(pack_blob({sections.graph, sections.weights.first(100)})), "misplaced");
}

TEST_CASE("a dimension that would explode when multiplied out is refused") {
  flatbuffers::FlatBufferBuilder out;
  std::vector<flatbuffers::Offset<schema::Dim>> dims = {
      schema::CreateDimDirect(out, schema::DimKind::symbol, 0, "n"),
      schema::CreateDim(out, schema::DimKind::number, 1),
      schema::CreateDim(out, schema::DimKind::add, 0, 0, 0, 1)};
  for (uint32_t last = 2; last < 60; ++last) {
    dims.push_back(schema::CreateDim(out, schema::DimKind::multiply, 0, 0, last, last));
  }
  const auto none = out.CreateVector(std::vector<uint32_t>()).o;
  out.Finish(schema::CreateGraph(out, out.CreateVector(dims), none, none, none, none));
  check_refused(read_blob(pack_blob({std::as_bytes(std::span(out.GetBufferPointer(), out.GetSize()))})),
                "too complex");
}

/// The sample's graph after `change`, under a right checksum.
Status read_changed(const std::function<void(schema::GraphT&)>& change) {
  const Bytes blob = sample_blob();
  const BlobSections sections = must(unpack_blob(blob));
  schema::GraphT graph;
  schema::GetGraph(sections.graph.data())->UnPackTo(&graph);
  change(graph);
  // FlatBuffers would pack an empty list as none.
  for (const auto& node : graph.nodes)
    std::erase_if(node->attributes,
                  [](const auto& field) { return field->name == "scales" || field->name == "roi"; });
  flatbuffers::FlatBufferBuilder out;
  out.Finish(schema::Graph::Pack(out, &graph));
  const auto encoded = std::as_bytes(std::span(out.GetBufferPointer(), out.GetSize()));
  return read_blob(pack_blob({encoded, sections.weights})).status();
}

TEST_CASE("a graph that is sound as FlatBuffers but wrong as a graph is refused") {
  using schema::GraphT;
  const auto with_undefined_size = [](GraphT& graph) {
    graph.nodes.back()->attributes[0]->dims = {static_cast<uint32_t>(graph.dims.size())};
    graph.dims.push_back(
        std::make_unique<schema::DimT>(schema::DimT{.kind = schema::DimKind::symbol, .symbol = "ghost"}));
  };
  const auto with_weights_as_booleans = [](GraphT& graph) { graph.constants[0]->dtype = "bool"; };
  const std::pair<std::function<void(GraphT&)>, const char*> cases[] = {
      {[](GraphT& graph) { graph.outputs.clear(); }, "it has no outputs"},
      {[](GraphT& graph) { graph.nodes[0]->inputs[0] = 999; }, "value 999 is used before it is defined"},
      {[](GraphT& graph) { graph.nodes[0]->attributes[0]->floats = {1}; }, "must hold one list of values"},
      {[](GraphT& graph) {
         graph.nodes[0]->attributes[0]->ints = {0, 1};
       },
       "strides: expected values from 1"},
      {[](GraphT& graph) {
         graph.constants[0]->shape = {3, 4, 3, 3};
       },
       "take 4 channels"},
      {with_weights_as_booleans, "neither 0 nor 1"},
      {with_undefined_size, "found ghost"}};
  CHECK(read_changed([](GraphT&) {}).ok());
  for (const auto& [change, words] : cases) check_refused(read_changed(change), words);
}

TEST_CASE("a text that is shared without end is refused") {
  flatbuffers::FlatBufferBuilder out;
  const auto none = out.CreateVector(std::vector<uint32_t>()).o;
  const auto node = schema::CreateNode(out, out.CreateString("DimValue"), none, none,
                                       out.CreateString(std::string(100'000, '\n')));
  out.Finish(schema::CreateGraph(out, none, none, none, out.CreateVector(std::vector(10'000, node)), none));
  check_refused(read_blob(pack_blob({std::as_bytes(std::span(out.GetBufferPointer(), out.GetSize()))})),
                "unfold past the limit");
}

}  // namespace
}  // namespace vkc

#include "vkc/heads.h"

#include <cmath>

#include "dynamic/checks.h"
#include "model/model_access.h"
#include "support/compare.h"

namespace vkc {
namespace {

void output_all(Example& e, const Detections& found) {
  for (const Value& value : {found.boxes, found.scores, found.labels, found.count}) e.output(value);
}

Model model_of(const Dims& dims, const std::function<Value(const Value&)>& body) {
  Builder builder;
  builder.output("y", body(builder.input("x", f32, dims)));
  return must(compile(builder));
}

TEST_CASE("detect keeps the best of overlapping boxes of a class, and the earlier of equals") {
  const Tensor boxes = tensor_of(f32, {5, 4}, {0, 0, 4, 4, 0, 0, 4, 3, 0, 0, 4, 4, 0, 0, 4, 2, 9, 9, 11, 11});
  const Tensor scores = tensor_of(f32, {5, 2}, {0.5, 0.5, 0.5, 0, 0, 0.75, 0.375, NAN, 0.25, 0.25});
  Example e;
  output_all(e, detect({e.input(boxes), e.input(scores)}, {.iou_threshold = 0.5}));
  check_both(e, e.inputs(),
             {tensor_of(f32, {3, 4}, {0, 0, 4, 4, 0, 0, 4, 4, 0, 0, 4, 2}),
              vector_of(f32, {0.75, 0.5, 0.375}), vector_of(i32, {1, 0, 0}), scalar_of(i32, 3)});
}

TEST_CASE("detect gives the same on both back ends, however many pass") {
  struct Case {
    int64_t rows, room;
    double least_score, most_iou;
  };
  // The last two take several dispatches; one fills its room, and one runs out of candidates.
  for (const Case& one : {Case{0, 3, 0, 0.5},
                          {1, 1, 0, 0.5},
                          {300, 9, 1000, 0.5},
                          {300, 400, 20, 0.3},
                          {70'001, 150, 80, 0.9},
                          {70'001, 400, 40, 0}}) {
    CAPTURE(one.rows);
    Example e;
    const Candidates candidates = {e.input({one.rows, 4}, {f32, 1, 30, true}),
                                   e.input({one.rows, 3}, {f32, 0, 1, true}),
                                   e.input({one.rows, 1}, {f32, 1, 90, true}), BoxFormat::centre_size};
    output_all(e, detect(candidates, {e.input(scalar_of(f32, one.least_score)), one.most_iou, one.room}));
    check_both(e, e.inputs());
  }
}

TEST_CASE("the best few of a long row are picked with ties in order") {
  for (const bool largest : {true, false}) {
    Example e;
    for (const Value& x : {e.input({2, 1000, 3}, {f32, -40, 40, true}), e.input_with_specials({1, 64})}) {
      const TopKResult best = top_k(x, 16, 1, {largest});
      e.output(best.values);
      e.output(best.indices);
    }
    check_both(e, e.inputs());
  }
}

TEST_CASE("a grid follows a symbolic input size") {
  const Dim width = Dim::symbol("width");
  Builder builder;
  builder.input("x", f32, {width});
  builder.output("y",
                 decode_yolox(builder.input("rows", f32, {1, Dim::symbol("n"), 6}), {width, 8}, {8}).boxes);
  const Tensors inputs = {must(Tensor::zeros(f32, {16})), must(Tensor::zeros(f32, {1, 2, 6}))};
  CHECK(mismatch(run_on_cpu(ModelAccess::graph(must(compile(builder))), inputs)[0],
                 tensor_of(f32, {2, 4}, {0, 0, 8, 8, 8, 0, 8, 8})) == "");
}

TEST_CASE("square_boxes grows the longer side about the centre") {
  Example e;
  e.output(square_boxes(e.input(tensor_of(f32, {2, 4}, {0, 0, 4, 2, 1, 1, 3, 9})), 1.5));
  check_both(e, e.inputs(), {tensor_of(f32, {2, 4}, {-1, -2, 5, 4, -4, -1, 8, 11})});
}

TEST_CASE("a model for a batch of 1 gives each of none to N entries its own result") {
  struct Case {
    const char* name;
    std::function<Value(const Value&)> body;
    bool is_copied;
  };
  const Case cases[] = {
      {"a reshape that pins the batch",
       [](const Value& x) {
         return softmax(reshape(max_pool(x, {2}), {1, -1}), 1);
       },
       false},
      {"a constant part",
       [](const Value& x) {
         return concat({flip(x, 2), filled(x, {1, 1, 3}, 7, f32)}, 1);
       },
       false},
      {"a product with itself",
       [](const Value& x) {
         return matmul(x, transpose(x, {0, 2, 1}));
       },
       false},
      {"a softmax over the batch", [](const Value& x) { return softmax(x, 0) + x; }, true},
      {"no batch in the result", [](const Value& x) { return cumsum(reshape(x, {6}), 0); }, true},
  };
  for (const Case& one : cases) {
    CAPTURE(std::string(one.name));
    const Model model = model_of({1, 2, 3}, one.body);
    Example e;
    const Value entries = e.input({3, 2, 3});
    const Value wanted = e.input({3}, {boolean, 0, 1});
    e.output(call_on_batch(model, compress(entries, wanted, 0))["y"]);
    const auto is_pad = [](const Node& node) { return node.op.name() == "Pad"; };
    CHECK(std::any_of(e.graph().nodes().begin(), e.graph().nodes().end(), is_pad) == one.is_copied);

    const Tensor& all = e.inputs()[0];
    check_both(e, {all, vector_of(boolean, {0, 0, 0})});
    check_both(e, {all, vector_of(boolean, {0, 1, 1})});
    const Tensor both = run_on_cpu(e.graph(), Tensors{all, vector_of(boolean, {0, 1, 1})})[0];
    const Tensor last = must(Tensor::from_bytes(f32, {1, 2, 3}, all.bytes().last(24)));
    const Tensor alone = run_on_cpu(ModelAccess::graph(model), Tensors{last})[0];
    REQUIRE(both.size() == 2 * alone.size());
    CHECK(mismatch(must(Tensor::from_bytes(f32, alone.shape(), both.bytes().last(alone.bytes().size()))),
                   alone) == "");
  }
}

TEST_CASE("a size that fails deep in a model is traced to the input") {
  const Model model = model_of({1, 1, Dim::symbol("width")}, [](const Value& x) {
    return x + tile(slice(x, 2, 0, x.dim(2), 2), {1, 1, 2});
  });
  Session session = must(model.create_cpu_session());
  must(session.set_input("x", must(Tensor::zeros(f32, {1, 1, 5}))));
  CHECK(session.run().message().c_str() == doctest::Contains(R"(follows from input "x" of shape 1x1x5)"));
}

TEST_CASE("the usual mistakes get messages that name the fix") {
  const Model planar = model_of({1, 3, 4, 5}, relu), interleaved = model_of({1, 4, 5, 3}, relu);
  const auto feeding = [](const Model& model, const Shape& shape) {
    return must(model.create_cpu_session()).set_input("x", must(Tensor::zeros(f32, shape))).message();
  };
  const auto building = [](const std::function<void(Builder&)>& build) {
    Builder builder;
    build(builder);
    return builder.status().message();
  };
  const auto calling = [&](const Model& model, const Dims& dims) {
    return building([&](Builder& b) { b.call(model, {b.input("x", f32, dims)}); });
  };
  const std::pair<std::string, const char*> cases[] = {
      {feeding(planar, {1, 4, 5, 3}), "transpose it from NHWC to NCHW"},
      {feeding(interleaved, {1, 3, 4, 5}), "transpose it from NCHW to NHWC"},
      {feeding(planar, {1, 3, 8, 8}), "expected shape 1x3x4x5, found 1x3x8x8; resize"},
      {calling(planar, {1, 4, 5, 3}), "NHWC to NCHW"},
      {calling(interleaved, {1, 3, 4, 5}), "NCHW to NHWC"},
      {calling(planar, {1, 3, 8, 8}), "resize"},
      {calling(planar, {1, 8, 8, 3}), "NHWC to NCHW, by {0, 3, 1, 2}, then resize"},
      {building([&](Builder& b) { b.call(planar, {b.image_input("photo")}); }), "use image_to_tensor"},
      {building([&](Builder& b) {
         b.call(planar, {b.input("x", f16, {1, 3, 4, 5})});
       }),
       "; cast the value"},
      {building([](Builder& b) { greater(b.input("x", f32, {2}), b.input("y", f32, {3})); }), "greater: "},
      {building([](Builder& b) { top_classes(b.input("x", f32, {9}), 2); }), "top_classes: axis 1"},
      {building([](Builder& b) {
         detect({b.input("x", f32, {5, 4}), b.input("y", f32, {5})}, {.iou_threshold = b.vector({1, 2})});
       }),
       "detect: iou_threshold: expected one number"},
      {must(planar.create_cpu_session()).output("z").status().message(), R"(no output named "z"; use "y")"},
      {building([&](Builder& b) {
         b.call(planar, {b.input("x", f32, {1, 3, 4, 5})})["z"];
       }),
       R"(use "y")"},
      {building([](Builder& b) {
         image_to_tensor(
             b.image_input("photo"),
             {.width = 4, .height = 4, .mean = {0.485, 0.456, 0.406}, .stddev = {0.229, 0.224, 0.225}});
       }),
       "1/255"},
  };
  for (const auto& one : cases) CHECK(doctest::String(one.first.c_str()) == doctest::Contains(one.second));
}

}  // namespace
}  // namespace vkc

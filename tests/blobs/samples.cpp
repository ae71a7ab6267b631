#include "blobs/samples.h"

#include "arg_reduce/arg_reduce.h"
#include "broadcast/broadcast.h"
#include "compact/compact.h"
#include "concat/concat.h"
#include "control/require.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/elements.h"
#include "cumulate/cumulate.h"
#include "detect/detect.h"
#include "dim_value/dim_value.h"
#include "gather/gather.h"
#include "gather_elements/gather_elements.h"
#include "grid_sample/grid_sample.h"
#include "iota/iota.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "pad/pad.h"
#include "paint_image/paint_image.h"
#include "pool/pool.h"
#include "random/random.h"
#include "recurrent/recurrent.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "roi_align/roi_align.h"
#include "sample_image/sample_image.h"
#include "scatter/scatter.h"
#include "shader/shader.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "support/example.h"
#include "suppress/suppress.h"
#include "to_source/to_source.h"
#include "top_k/top_k.h"
#include "transpose/transpose.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

/// An input of this type, or a constant if it has values.
struct Argument {
  TensorType type;
  Floats values = {};
};

struct Row {
  Primitive op;
  std::vector<Argument> arguments;
};

Argument floats(Dims dims, Floats values = {}) { return {{f32, std::move(dims)}, std::move(values)}; }
Argument integers(Dims dims) { return {{i32, std::move(dims)}}; }

Value add_argument(Builder& builder, const Argument& argument) {
  const auto& [dtype, dims] = argument.type;
  if (!argument.values.empty()) return builder.constant(tensor_of(dtype, to_shape(dims), argument.values));
  BuilderState& state = BuilderState::of(builder);
  const std::string name = to_string(argument.type);
  for (const NamedValue& input : state.graph.inputs()) {
    if (input.name == name) return state.value(input.id);
  }
  return builder.input({.name = name, .type = argument.type, .is_image = dtype == u8});
}

std::vector<Row> tensor_rows() {
  const Argument x = floats({2, 3});
  const Argument y = floats({1, 3}, {0.5, -2, 3});
  const Argument whole = integers({2, 3});
  const Argument planes = floats({1, 2, 3, 4});
  const Window window = {{1, 2}, {2, 1}, {1, 0}, {0, 1}};
  return {{op::Map{ScalarOp::neg}, {x}},
          {op::Map{ScalarOp::add}, {x, y}},
          {op::Map{ScalarOp::bit_not}, {whole}},
          {op::Map{ScalarOp::bit_and}, {whole, integers({1, 3})}},
          {op::Map{ScalarOp::select}, {{{boolean, {2, 1}}}, x, y}},
          {op::ArgReduce{.axis = 1}, {x}},
          {op::Broadcast{{2, 3}}, {floats({1, 3})}},
          {op::Compact{}, {{{boolean, {5}}}}},
          {op::Concat{1}, {x, floats({2, 1})}},
          {op::Conv{window, 2}, {planes, floats({2, 1, 2, 2}), floats({2}, {1, -1})}},
          {op::ConvTranspose{window, 2}, {planes, floats({2, 1, 2, 2}), floats({2}, {1, -1})}},
          {op::Cumulate{.axis = 1}, {x}},
          {op::Gather{1}, {x, integers({2})}},
          {op::GatherElements{1}, {x, whole}},
          {op::GridSample{}, {planes, floats({1, 1, 2, 2}, {-0.4, 0.3, 1.2, 0.9})}},
          {op::Iota{3, i32}, {}},
          {op::MatMul{}, {x, floats({3, 2})}},
          {op::Pad{{1, 0}, {0, 2}}, {x, floats({}, {7})}},
          {op::Pool{.kernel = {2, 2}, .window = window}, {planes}},
          {op::Random{.dims = {5}}, {integers({})}},
          {op::Reduce{.axes = {1}}, {x}},
          {op::Reshape{{3, 2}}, {x}},
          {op::Resize{.sizes = {3, 2},
                      .scales = {1.5, 0.7},
                      .cubic_a = -0.5,
                      .roi = {0, 0.25, 1.5, 1},
                      .extrapolation = 9},
           {x}},
          {op::RoiAlign{.height = 2, .width = 3, .samples = 2, .scale = 0.5},
           {planes, floats({1, 4}, {0.5, 1, 6, 5}), integers({1})}},
          {op::Scatter{.axis = 1}, {x, integers({2}), floats({2, 2})}},
          {op::Slice{{1, 0}, {-1, 2}, {2, 2}}, {x}},
          {op::Softmax{1}, {x}},
          {op::TopK{2, 1}, {x}},
          {op::Transpose{{1, 0}}, {x}}};
}

Row recurrent_row(op::Recurrent::Cell cell, op::Recurrent::Direction direction) {
  op::Recurrent op = {.cell = cell, .direction = direction, .clip = 0.75};
  for (op::Recurrent::Activation& activation : op.activations) activation = {activation.kind, 0.25, 0.5};
  const int64_t ways = op.direction_count();
  Row row = {
      op,
      {floats({2, 1, ways, 2 * op.gate_count()}), floats({ways, 2 * op.gate_count(), 3}), {{i32, {1}}, {2}}}};
  row.arguments.insert(row.arguments.end(), op.state_count(), floats({ways, 1, 2}));
  return row;
}

std::vector<Row> vision_rows() {
  using Paint = op::PaintImage;
  const Argument image = {{u8, {3, 4, 4}}};
  const Argument boxes = floats({1, 4}, {0, 0.5, 3.5, 3});
  const Argument turn = floats({}, {90});
  const Argument half = floats({}, {0.5});
  const Argument matrix = floats({1, 2, 3}, {2, 0, 0, 0, 1.5, 0});
  const Argument corners = floats({3, 4}, {0, 0, 2, 2, 0, 0, 2, 2.5, 3, 3, 4, 5});
  const op::Framing framing = {.width = 2, .height = 3};
  const auto sampling = [&](op::SampleImage::Channels channels, size_t count) {
    return Row{op::SampleImage{.framing = framing,
                               .channels = channels,
                               .pad = Floats(count, 9),
                               .gain = Floats(count, 0.5),
                               .bias = Floats(count, -1)},
               {boxes, turn, half, image}};
  };
  const auto painting = [&](Paint::Paint paint, Paint::Format format) {
    const Paint op = {.width = 4,
                      .height = 3,
                      .mapped_width = 2,
                      .mapped_height = 2,
                      .paint = paint,
                      .format = format,
                      .gain = 100,
                      .bias = 20,
                      .colours = {0x80402010, 0xff3060c0},
                      .background = 0x40ffff00};
    Row row = {op, {floats({1, 1, 2, 2}), matrix, boxes, half, half}};
    if (op.has_frame()) row.arguments.push_back(image);
    return row;
  };
  return {
      sampling(op::SampleImage::Channels::rgb, 3),
      sampling(op::SampleImage::Channels::rgba, 4),
      sampling(op::SampleImage::Channels::grey, 1),
      painting(Paint::Paint::values, Paint::Format::words),
      painting(Paint::Paint::palette, Paint::Format::rgba8),
      painting(Paint::Paint::overlay, Paint::Format::rgba8),
      {op::PlaceImage{framing, 4, 3}, {boxes, turn, half}},
      {op::ToSource{}, {floats({2, 2}), matrix, boxes}},
      {op::Detect{.room = 2, .first_class = 1},
       {corners, floats({3, 3}), floats({}, {0.1}), half, floats({3, 1})}},
      {op::Suppress{2}, {{{f32, {1, 3, 4}}, corners.values}, integers({1, 1, 3}), floats({2}, {0.5, 9})}}};
}

template <class... Lists>
Words joined_words(const Lists&... lists) {
  Words words = {"false", "true"};
  (words.insert(words.end(), lists.begin(), lists.end()), ...);
  return words;
}

/// Gives each row in as many variants as it takes to use every word that its attributes can hold.
class Variants {
 public:
  void add(const Row& row) {
    std::optional<Primitive> op = row.op;
    for (; op; op = next_variant(row)) {
      for (const Attribute& attribute : op->attributes()) {
        if (const Words* words = std::get_if<Words>(&attribute.values))
          used_.insert(key(row, attribute, words->front()));
      }
      samples.emplace_back([op = *op, arguments = row.arguments](Builder& builder) {
        Values inputs;
        for (const Argument& argument : arguments) inputs.push_back(add_argument(builder, argument));
        return BuilderState::of(builder).apply(op, inputs);
      });
    }
  }

  std::vector<Sample> samples;

 private:
  static std::string key(const Row& row, const Attribute& attribute, const std::string& word) {
    return std::string(row.op.name()) + ' ' + attribute.name + ' ' + word;
  }

  std::optional<Primitive> next_variant(const Row& row) const {
    Types types;
    for (const Argument& argument : row.arguments) types.push_back(argument.type);
    std::optional<Primitive> variant;
    const Attributes original = row.op.attributes();
    for (size_t i = 0; i < original.size(); ++i) {
      for (const std::string& word : words_) {
        if (used_.contains(key(row, original[i], word))) continue;
        Attributes changed = variant.value_or(row.op).attributes();
        changed[i].values = Words{word};
        const Result<Primitive> op = Primitive::from_attributes(row.op.name(), changed);
        if (!op || !op->infer(types)) continue;
        variant = *op;
        break;
      }
    }
    return variant;
  }

  std::set<std::string> used_;
  Words words_ = joined_words(
      dtype_names, scalar_op_names, op::Reduce::kind_names, op::Scatter::kind_names, op::Pool::kind_names,
      op::Pad::mode_names, op::Resize::mode_names, op::Resize::coordinates_names, op::Resize::rounding_names,
      op::GridSample::padding_names, op::GridSample::unit_names, op::Random::distribution_names,
      op::Recurrent::direction_names, op::Recurrent::Activation::kind_names, op::Framing::fit_names,
      op::SampleImage::channel_names, op::PaintImage::reading_names, op::PaintImage::paint_names,
      op::PaintImage::format_names);
};

Values symbolic_sizes(Builder& builder) {
  const Dim n = Dim::symbol("n");
  const auto part = [&](DimNode::Kind kind) { return compose({.kind = kind, .left = n, .right = 3}); };
  const Dims sizes = {n * n + 1,
                      floor_div(n, 3),
                      min(n, 9),
                      max(n, 9),
                      part(DimNode::Kind::float_numerator),
                      part(DimNode::Kind::float_denominator)};
  return {add_argument(builder, floats({n})), from_dims(builder, sizes)};
}

Values constants_of_each_type(Builder& builder) {
  Values values = {builder.parameter("parameter", 2.5)};
  for (size_t i = 0; i < dtype_names.size(); ++i)
    values.push_back(builder.vector({0, 1, -7}, static_cast<DType>(i)));
  return values;
}

Values counted_and_repeated(Builder& builder) {
  const Value x = add_argument(builder, floats({2, 3}));
  Values values =
      repeat(Dim(40), builder.scalar(1, boolean), {x}, [](const Value& trip, const Values& carried) {
        return Values{trip < 2, carried[0] * 2, sum(carried[0], {1})};
      });
  values.push_back(nonzero(x > 0));
  return values;
}

/// The branch that is never taken holds what the CPU cannot run.
Values branches(Builder& builder) {
  const Value x = add_argument(builder, floats({2, 3}));
  const Value never = amax(x, {0, 1}) > 100;
  const op::Shader shader = {.bindings = {1, 0},
                             .lanes = {2, 1},
                             .ranks = {2},
                             .dims = {2, 3},
                             .groups = {2, 1, 1},
                             .push = {3, 6},
                             .push_floats = {1}};
  const auto refused = [&] {
    const Value checked = apply(op::Require{"this branch is never taken"}, {~never});
    return Values{where(checked, apply(shader, {builder.vector({0x07230203}, u32), x}), x)};
  };
  return choose(never, refused, [&] { return Values{x + 1}; });
}

}  // namespace

std::vector<Sample> all_samples() {
  using Recurrent = op::Recurrent;
  Variants variants;
  for (const Row& row : tensor_rows()) variants.add(row);
  for (const Row& row : vision_rows()) variants.add(row);
  variants.add(recurrent_row(Recurrent::Cell::lstm, Recurrent::Direction::forward));
  variants.add(recurrent_row(Recurrent::Cell::gru, Recurrent::Direction::both));
  variants.add(recurrent_row(Recurrent::Cell::plain, Recurrent::Direction::reverse));
  variants.samples.insert(variants.samples.end(),
                          {symbolic_sizes, constants_of_each_type, counted_and_repeated, branches});
  return variants.samples;
}

}  // namespace vkc

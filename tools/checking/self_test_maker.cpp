#include "checking/self_test_maker.h"

#include <cmath>
#include <future>

#include "checking/rounding_noise.h"
#include "checking/sample_input.h"
#include "checking/tolerance.h"
#include "compact/compact.h"
#include "core/errors.h"
#include "core/text.h"
#include "cpu/interpreter.h"
#include "detect/detect.h"
#include "model/model_access.h"
#include "passes/specialize.h"
#include "self_test/sample.h"
#include "self_test/summary.h"
#include "suppress/suppress.h"
#include "top_k/top_k.h"

namespace vkc::cli {
namespace {

/// How a value answers a tiny change in the floats that it comes from.
enum class Response {
  smooth,
  jumps,     ///< Some elements may be quite different.
  reorders,  ///< Rows may come, go and change places.
};

Response own_response(const Graph& graph, const Node& node) {
  if (node.op.as<op::TopK>() || node.op.as<op::Detect>() || node.op.as<op::Suppress>() ||
      node.op.as<op::Compact>())
    return Response::reorders;
  const auto holds_floats = [&](ValueId id) { return is_float(graph.type(id).dtype); };
  const bool decides =
      std::ranges::any_of(node.inputs, holds_floats) && !std::ranges::all_of(node.outputs, holds_floats);
  return decides ? Response::jumps : Response::smooth;
}

std::vector<Response> output_responses(const Graph& graph) {
  std::vector<Response> values(graph.value_count());
  for (const Node& node : graph.nodes()) {
    Response response = own_response(graph, node);
    for (const ValueId id : node.inputs) response = std::max(response, values[id]);
    for (const Body& body : node.bodies) {
      for (const Response inner : output_responses(*body)) response = std::max(response, inner);
    }
    for (const ValueId id : node.outputs) values[id] = response;
  }
  std::vector<Response> outputs;
  for (const NamedValue& output : graph.outputs()) outputs.push_back(values[output.id]);
  return outputs;
}

/// The CPU reference rounds these after every node, and a GPU only after fused ones.
bool computes_in_halves(const Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [&](const Node& node) {
    return std::ranges::any_of(node.outputs, [&](ValueId id) { return graph.type(id).dtype == f16; });
  });
}

/// A scalar that follows from a list, which may be off as far as the list's length is.
bool is_count(size_t rank, Response response) { return rank == 0 && response == Response::reorders; }

OutputReading reading_of(const TensorInfo& output, Response response) {
  const auto& [dtype, dims] = output.type;
  // Bytes are pixels or quantised numbers, which may be off by one.
  OutputReading reading = {.as_labels = !is_float(dtype) && dtype != u8 && dtype != i8 &&
                                        !is_count(dims.size(), response)};
  auto axis = std::ranges::find_if_not(dims, &Dim::is_static);
  if (axis == dims.end() && response == Response::reorders && !output.is_image) {
    axis = std::ranges::find_if(dims, [](const Dim& dim) { return dim.value() > 1; });
    if (axis != dims.end() && axis->value() > most_kept_rows) axis = dims.end();
  }
  if (axis != dims.end()) reading.list_axis = axis - dims.begin();
  return reading;
}

/// Works out what rounding may do to one output, from what noise did to it.
struct Calibration {
  const ExpectedOutput& expected;
  const Tensor& exact;
  Response response;
  bool in_halves;
  Tensors noisy;

  Allowance allowance() const {
    if (!expected.reading.list_axis) return {.distance = least_distance() + 2 * usual_distance(0)};
    constexpr int64_t farthest = 4096;
    Allowance result = {.distance = least_distance() + 4 * usual_distance(farthest)};
    const int64_t lost = lost_rows({result.distance, farthest});
    while (result.reach < farthest && lost_rows(result) > lost)
      result.reach = std::max<int64_t>(2 * result.reach, 1);
    result.reach = 2 * result.reach + (in_halves ? 1 : 0);
    result.lost_rows = 2 * lost + rows() / rows_per_loss();
    return result;
  }

  /// Of so many rows, one may be lost even if the noise took none.
  int rows_per_loss() const { return in_halves ? 10 : 100; }
  int64_t rows() const { return row_count(expected.reading, exact.shape()); }

  /// What is allowed even if the noise changed nothing.
  double least_distance() const {
    const double width =
        static_cast<double>(exact.size()) / static_cast<double>(std::max<int64_t>(rows(), 1));
    if (expected.reading.as_labels) return std::floor(width / (in_halves ? 500 : 2000));
    const double largest = largest_magnitude(exact);
    if (!is_float(exact.dtype()) && is_count(exact.shape().size(), response))
      return std::floor(largest / rows_per_loss());
    const double each = is_float(exact.dtype()) ? 1e-7 : 0.75 * std::min(largest / 255, 1.0);
    const double jumping = response == Response::smooth ? 0 : std::min(std::floor(width / 1000), 3.0);
    return (in_halves ? 5e-3 : 1e-3) * typical_norm(expected.reading, expected.summary) +
           each * std::sqrt(width) + largest * std::sqrt(jumping);
  }

  /// The median over the rows, in the worst run.
  double usual_distance(int64_t reach) const {
    double worst = 0;
    for (const Tensor& found : noisy) {
      std::vector<double> distances = deviation_of(expected, found, {.reach = reach}).distances;
      std::erase_if(distances, [](double distance) { return !std::isfinite(distance); });
      std::ranges::sort(distances);
      if (!distances.empty()) worst = std::max(worst, distances[(distances.size() - 1) / 2]);
    }
    return worst;
  }

  int64_t lost_rows(const Allowance& within) const {
    int64_t worst = 0;
    for (const Tensor& found : noisy)
      worst = std::max(worst, deviation_of(expected, found, within).lost_rows);
    return worst;
  }
};

struct NoisyRun {
  RoundingNoise noise;
  std::shared_future<Result<Tensors>> outputs;
};

/// `graph` and `inputs` must outlive the runs.
std::vector<NoisyRun> start_noisy_runs(const Graph& graph, TensorSpan inputs, bool has_ties) {
  std::vector<NoisyRun> runs;
  for (RoundingNoise noise : {RoundingNoise{false, 0}, RoundingNoise{true, 1}, RoundingNoise{true, 2}}) {
    for (noise.sign = has_ties ? -1 : 1; noise.sign <= 1; noise.sign += 2)
      runs.push_back({noise, std::async([&graph, inputs, noise] {
                        return interpret_with_noise(graph, inputs, noise);
                      })});
  }
  return runs;
}

Result<std::vector<ExpectedOutput>> expect_outputs(const Graph& graph, TensorSpan inputs) {
  const std::vector<Response> responses = output_responses(graph);
  const std::vector<NoisyRun> runs = start_noisy_runs(
      graph, inputs, std::ranges::count(responses, Response::smooth) < std::ssize(responses));
  VKC_ASSIGN(const Tensors exact, interpret(graph, inputs));
  for (const NoisyRun& run : runs)
    VKC_TRY(run.outputs.get().status().with_context("rounding could make a run fail on this input"));

  const Signature signature = graph.signature();
  std::vector<ExpectedOutput> outputs(exact.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    ExpectedOutput& expected = outputs[i];
    expected.reading = reading_of(signature.outputs[i], responses[i]);
    expected.summary = summarise(expected.reading, exact[i]);
    const auto allowance = [&](bool in_halves) {
      Calibration calibration = {expected, exact[i], responses[i], in_halves};
      for (const NoisyRun& run : runs) {
        if (in_halves || !run.noise.in_halves) calibration.noisy.push_back((*run.outputs.get())[i]);
      }
      return calibration.allowance();
    };
    expected.fp16 = allowance(true);
    expected.fp32 = computes_in_halves(graph) ? expected.fp16 : allowance(false);
  }
  return outputs;
}

/// The commonest way for a driver to fail is to write nothing.
Result<std::vector<std::string>> weaknesses(const Model& model, const SelfTest& test) {
  std::vector<std::string> warnings;
  for (size_t i = 0; i < test.outputs.size(); ++i) {
    const ExpectedOutput& expected = test.outputs[i];
    VKC_ASSIGN(const Tensor zeros, Tensor::zeros(model.outputs()[i].type.dtype, expected.summary.shape));
    // Such as the labels of a detector with one class, whose number still counts.
    const bool is_list_of_zeros = expected.reading.list_axis && zeros.size() > 0 &&
                                  typical_norm(expected.reading, expected.summary) == 0;
    if (is_list_of_zeros || !judge(expected, zeros, expected.fp16).is_right) continue;
    warnings.push_back(fmt::format(
        "{}output {} would pass the self-test if it were all zeros; choose an input in which the model "
        "plainly finds something",
        judge(expected, zeros, expected.fp32).is_right ? "" : "in fp16, ",
        in_quotes(model.outputs()[i].name)));
  }
  return warnings;
}

}  // namespace

Result<ModelWithSelfTest> add_self_test(const Model& model, std::span<const std::optional<Tensor>> inputs) {
  const auto test = std::make_shared<SelfTest>();
  Tensors restored;
  std::vector<Shape> shapes;
  for (const TensorInfo& input : model.inputs()) {
    std::optional<Tensor> value = input.default_value;
    if (const std::optional<Tensor>& given = inputs[restored.size()]) {
      VKC_ASSIGN(test->inputs.emplace_back(), compact_sample(input, *given));
      VKC_ASSIGN(value, restore_sample(test->inputs.back(), input.type.dtype));
    }
    if (!value) {
      return invalid("input {}: expected a file of {}, found none; add --self-test {}=FILE",
                     in_quotes(input.name), to_string(input.type), printable(input.name));
    }
    restored.push_back(*value);
    shapes.push_back(value->shape());
  }
  VKC_TRY(check_sample_bytes(test->inputs));
  VKC_ASSIGN(const Graph graph, specialize(ModelAccess::graph(model), shapes));
  VKC_ASSIGN(test->outputs, expect_outputs(graph, restored));
  VKC_ASSIGN(std::vector<std::string> warnings, weaknesses(model, *test));
  return ModelWithSelfTest{ModelAccess::create(ModelAccess::graph(model), test), std::move(warnings)};
}

}  // namespace vkc::cli

#include "checking/rounding_noise.h"

#include <cmath>

#include "core/elements.h"
#include "core/errors.h"
#include "cpu/interpreter.h"
#include "self_test/scramble.h"

namespace vkc::cli {
namespace {

constexpr double float_noise = 0x1p-16;
constexpr double half_noise = 0x1p-9;

constexpr auto summing_primitives =
    std::to_array<std::string_view>({"Conv", "ConvTranspose", "MatMul", "Recurrent"});
/// The others only move or choose elements, and a model may count on their staying equal.
constexpr auto rounding_primitives =
    std::to_array<std::string_view>({"GridSample", "Map", "Resize", "RoiAlign", "SampleImage", "Softmax"});

class NoiseMaker {
 public:
  explicit NoiseMaker(const RoundingNoise& noise) : noise_(noise) {}

  Status operator()(const Node& node, Tensors& results) {
    const bool sums = std::ranges::count(summing_primitives, node.op.name()) > 0;
    if (!sums && std::ranges::count(rounding_primitives, node.op.name()) == 0) return {};
    for (Tensor& result : results) {
      if (!is_float(result.dtype())) continue;
      std::vector<double> values = to_doubles(result);
      const int64_t run = sums ? run_length(result) : 1;
      const double size = sums && noise_.in_halves ? half_noise : float_noise;
      for (int64_t start = 0; start < result.size(); start += run)
        disturb(std::span(values).subspan(start, run), size);
      VKC_ASSIGN(result, make_tensor(result.dtype(), result.shape(), values));
    }
    return {};
  }

 private:
  /// A channel of a feature map, or a row.
  static int64_t run_length(const Tensor& tensor) {
    const Shape& shape = tensor.shape();
    if (shape.empty()) return 1;
    const int64_t plane = shape.size() >= 4 ? split_at(shape, 1).inner : shape.back();
    return plane > 1 ? plane : tensor.size();
  }

  /// From -1 to 1.
  double draw() {
    return noise_.sign * (static_cast<double>(scramble(++draws_, noise_.seed) >> 11) * 0x1p-52 - 1);
  }

  /// The error of a sum follows the size of its terms, not its own. A part of it comes from the weights, and
  /// is shared by the whole run. Whole numbers stay, as they may be indices, or limits such as a ReLU's 0.
  void disturb(std::span<double> run, double size) {
    double squares = 0;
    for (const double value : run) squares += std::isfinite(value) ? value * value : 0;
    const double scale = size * std::sqrt(squares / static_cast<double>(run.size()));
    const double shared = draw();
    for (double& value : run) {
      const double error = scale * (shared + draw());
      if (value != std::floor(value)) value += error;
    }
  }

  RoundingNoise noise_;
  int64_t draws_ = 0;
};

}  // namespace

Result<Tensors> interpret_with_noise(const Graph& graph, TensorSpan inputs, const RoundingNoise& noise) {
  return interpret(graph, inputs, NoiseMaker(noise));
}

}  // namespace vkc::cli

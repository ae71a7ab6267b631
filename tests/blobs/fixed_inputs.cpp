#include "blobs/fixed_inputs.h"

#include "core/elements.h"
#include "core/errors.h"

namespace vkc {

std::vector<Shape> fixed_shapes(const Graph& graph, int64_t size) {
  std::vector<Shape> shapes;
  for (const NamedValue& input : graph.inputs()) {
    Shape& shape = shapes.emplace_back();
    for (const Dim& dim : graph.type(input.id).dims) shape.push_back(dim.is_static() ? dim.value() : size);
  }
  return shapes;
}

Result<Tensors> fixed_inputs(const Graph& graph, int64_t size) {
  Tensors inputs;
  for (const Shape& shape : fixed_shapes(graph, size)) {
    VKC_TRY(check_dims(to_dims(shape)));
    const DType dtype = graph.type(graph.inputs()[inputs.size()].id).dtype;
    Floats values(element_count(shape));
    for (size_t i = 0; i < values.size(); ++i) {
      const auto step = static_cast<double>((i * 7 + inputs.size() * 3 + 5) % 11);
      values[i] = is_float(dtype) ? (step - 3.3) / 8 : dtype == u8 ? step * 25 : step / 3;
    }
    VKC_ASSIGN(inputs.emplace_back(), make_tensor(dtype, shape, values));
  }
  return inputs;
}

}  // namespace vkc

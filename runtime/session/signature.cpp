#include "session/signature.h"

#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "session/shape_advice.h"

namespace vkc {
namespace {

bool fits(const Dims& dims, const Shape& shape) {
  return std::equal(dims.begin(), dims.end(), shape.begin(), shape.end(),
                    [](const Dim& dim, int64_t size) { return !dim.is_static() || dim.value() == size; });
}

}  // namespace

Result<size_t> find_named(std::span<const TensorInfo> infos, std::string_view name, std::string_view role) {
  for (size_t i = 0; i < infos.size(); ++i) {
    if (infos[i].name == name) return i;
  }
  std::vector<std::string> names;
  for (const TensorInfo& info : infos) names.push_back(in_quotes(info.name));
  if (names.empty()) return invalid("the model has no {}s, but {} was named", role, in_quotes(name));
  return invalid("the model has no {} named {}; use {}{}", role, in_quotes(name),
                 names.size() > 1 ? "one of " : "", join(names));
}

Status check_dtype(std::string_view role, const TensorInfo& info, DType dtype, std::string_view way_out) {
  if (dtype == info.type.dtype) return {};
  return invalid("{} {}: expected {} elements, found {}; {}", role, in_quotes(info.name),
                 name_of(info.type.dtype), name_of(dtype), way_out);
}

Status naming(std::string_view role, std::string_view name, const Status& status) {
  return status.ok() ? status : status.with_context(fmt::format("{} {}", role, in_quotes(name)));
}

Status check_takes_image(const TensorInfo& input) {
  if (input.is_image) return {};
  return invalid(
      "input {}: expected a tensor, found an image; give the model an image input, as docs/images.md shows",
      in_quotes(input.name));
}

Status check_shape(const TensorInfo& input, const Shape& shape) {
  const Dims& dims = input.type.dims;
  if (fits(dims, shape)) return {};
  return invalid("input {}: expected shape {}, found {}; {}", in_quotes(input.name), to_string(dims),
                 to_string(shape), way_to_shape(dims, to_dims(shape)));
}

Status bind_shape(const TensorInfo& input, const Shape& shape, SymbolValues& symbols) {
  VKC_TRY(check_shape(input, shape));
  const Dims& dims = input.type.dims;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const std::optional<std::string> name = symbol_name(dims[axis]);
    if (!name) continue;
    const Dim& bound = symbols.emplace(*name, shape[axis]).first->second;
    if (bound != shape[axis]) {
      return invalid(
          "input {}: expected {} on axis {}, as dimension {} has elsewhere, found {}; make them agree",
          in_quotes(input.name), bound.to_string(), axis, in_quotes(*name), shape[axis]);
    }
  }
  return {};
}

Result<SymbolValues> bind_shapes(std::span<const TensorInfo> inputs, std::span<const Shape> shapes) {
  SymbolValues symbols;
  for (size_t i = 0; i < inputs.size(); ++i) VKC_TRY(bind_shape(inputs[i], shapes[i], symbols));
  return symbols;
}

}  // namespace vkc

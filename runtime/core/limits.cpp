#include "core/limits.h"

#include "core/errors.h"

namespace vkc {

Status check_size(const TensorType& type) {
  VKC_TRY(check_dims(type.dims));
  if (!is_static(type.dims)) return {};
  const int64_t bytes = element_count(type.dims).value() * static_cast<int64_t>(size_of(type.dtype));
  if (bytes <= max_tensor_bytes) return {};
  return unsupported("{} takes {} bytes, which is above the limit of {} for a tensor", to_string(type), bytes,
                     max_tensor_bytes);
}

Status too_complex() {
  return unsupported(
      "a symbolic size is too complex: the limit is {} operations, {} deep; fix the input sizes with "
      "--shape NAME=SIZES",
      max_dim_operations, max_dim_depth);
}

Status too_deeply_nested() {
  return unsupported("subgraphs and functions are nested deeper than the limit of {}", max_nesting);
}

Status too_many_nodes() {
  return unsupported(
      "the graph, with its functions and unrolled loops written out, is above the limit of {} nodes",
      max_nodes);
}

}  // namespace vkc

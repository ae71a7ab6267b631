#include "compact/compact.h"

#include "common/shape_rules.h"
#include "core/elements.h"

namespace vkc::op {

Result<Types> Compact::infer(TypeSpan inputs) {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_rank("a mask", inputs[0], 1));
  if (inputs[0].dtype != boolean) return invalid("expected booleans, found {}", to_string(inputs[0]));
  return Types{{i32, inputs[0].dims}, {i32, {}}};
}

Result<Tensors> Compact::reference(TensorSpan inputs, TypeSpan /*outputs*/) {
  const Ints mask = to_ints(inputs[0]);
  Ints positions(mask.size());
  int64_t count = 0;
  for (int64_t i = 0; i < std::ssize(mask); ++i) {
    if (mask[i] != 0) positions[count++] = i;
  }
  Tensors results(2);
  VKC_ASSIGN(results[0], make_tensor(i32, inputs[0].shape(), positions));
  VKC_ASSIGN(results[1], make_tensor(i32, {}, Ints{count}));
  return results;
}

}  // namespace vkc::op

#include "control/control.h"

#include "common/shape_rules.h"
#include "core/dim_algebra.h"
#include "core/limits.h"

namespace vkc::op {

Result<Types> Size::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_range("capacity", {capacity}, 0));
  if (!symbol_name(symbol)) return invalid("expected a symbol to define, found {}", symbol.to_string());
  if (is_integer(inputs[0].dtype) && inputs[0].dims.empty()) return Types{inputs[0]};
  return invalid("expected an integer scalar, found {}", to_string(inputs[0]));
}

Result<Tensors> Size::reference(TensorSpan inputs, TypeSpan /*outputs*/) { return Tensors{inputs[0]}; }

Result<Types> WithBodies::infer(TypeSpan /*inputs*/) { return invalid("its bodies are missing"); }

Result<Tensors> WithBodies::reference(TensorSpan /*inputs*/, TypeSpan /*outputs*/) {
  return invalid("its bodies are missing");
}

std::string past_capacity(int64_t capacity) {
  return fmt::format(
      "it found more than the {} entries that it has room for; compile with a larger --capacity", capacity);
}

std::string past_loop_limit(int64_t limit) {
  return fmt::format("it is still going after {} iterations; {}", limit,
                     limit < max_loop_trips ? "if it does end, compile with a larger --capacity"
                                            : "that is the limit for any loop");
}

}  // namespace vkc::op

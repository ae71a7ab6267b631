#include "control/require.h"

#include "common/shape_rules.h"
#include "core/elements.h"
#include "core/text.h"

namespace vkc::op {

void Require::fields(Fields& field) {
  // Attributes hold only numbers.
  Ints bytes;
  for (const char letter : message) bytes.push_back(static_cast<unsigned char>(letter));
  field("message", bytes);
  message = printable(std::string(bytes.begin(), bytes.end()));
}

Result<Types> Require::infer(TypeSpan inputs) {
  VKC_TRY(check_input_count(inputs, 1));
  if (inputs[0] == TensorType{boolean, {}}) return Types{inputs[0]};
  return invalid("expected a boolean scalar, found {}", to_string(inputs[0]));
}

Result<Tensors> Require::reference(TensorSpan inputs, TypeSpan /*outputs*/) const {
  if (to_ints(inputs[0])[0] == 0) return invalid("{}", message);
  return Tensors{inputs[0]};
}

}  // namespace vkc::op

#include "formats/signature_text.h"

#include "core/elements.h"
#include "core/errors.h"
#include "core/text.h"

namespace vkc::cli {

std::string describe_port(const TensorInfo& info) {
  constexpr int64_t most_shown = 8;
  std::string text = (info.is_image ? "image " : "") + to_string(info.type);
  if (!info.default_value) return text;
  if (info.default_value->size() > most_shown) return text + ", with a default";
  std::vector<std::string> numbers;
  for (const double number : to_doubles(*info.default_value)) numbers.push_back(fmt::format("{:g}", number));
  return text + ", by default " + join(numbers, ",");
}

void print_signature(const Model& model) {
  for (const TensorInfo& input : model.inputs())
    fmt::print("input   {}  {}\n", in_quotes(input.name), describe_port(input));
  for (const TensorInfo& output : model.outputs())
    fmt::print("output  {}  {}\n", in_quotes(output.name), describe_port(output));
}

}  // namespace vkc::cli

#include "operators/table.h"

namespace vkc::onnx {
namespace {

Outputs import_dft(Call& call) {
  const Ints axis = call.opset() < 20 ? Ints{call.integer("axis", 1)}
                                      : call.ints_attribute_or_input("axis", 2, 20).value_or(Ints{-2});
  if (axis.size() != 1) return invalid("expected one axis, found {}", to_list(axis));
  DftOptions options = {.inverse = call.flag("inverse"), .one_sided = call.flag("onesided")};
  if (const std::optional<Value> given = call.optional_input(1))
    options.length = call.dim_of(*given, "dft_length");
  return dft(call.input(0), axis[0], options);
}

Outputs import_stft(Call& call) {
  // Exporters leave out the last axis of a real signal.
  const Value x = call.input(0).rank() == 2 ? unsqueeze(call.input(0), {2}) : call.input(0);
  const Dim step = call.dim_of(call.input(1), "frame_step");
  const std::optional<Value> window = call.optional_input(2);
  Dim length = window ? window->dim(0) : x.dim(1);
  if (const std::optional<Value> given = call.optional_input(3)) length = call.dim_of(*given, "frame_length");
  return stft(x, length, step, {window, call.flag("onesided", true)});
}

constexpr Operator fourier_rows[] = {
    {"DFT", 17, import_dft,
     "`dft_length` and `axis` must be known. A length that is symbolic or has no small factor costs its "
     "square "
     "in time and memory."},
    {"STFT", 17, import_stft, "`frame_step` and `frame_length` must be known."},
};

}  // namespace

Operators fourier_operators() { return fourier_rows; }

}  // namespace vkc::onnx

// The builder's functions, by name. Their Python signatures are in the package.
#include <algorithm>
#include <tuple>
#include <type_traits>

#include "call.h"

namespace vkc::python {
namespace {

template <class T>
nb::object result_of(const T& result) {
  return to_python(result);
}

template <class... Parts>
nb::object list_of(const Parts&... parts) {
  return nb::list(nb::make_tuple(parts...));
}

nb::object result_of(const TopKResult& best) { return list_of(best.values, best.indices); }
nb::object result_of(const TopClasses& best) { return list_of(best.classes, best.probabilities); }
nb::object result_of(const Detections& all) { return list_of(all.boxes, all.scores, all.labels, all.count); }

nb::object result_of(const ImageTensor& made) {
  const auto& [image, matrix, region, width, height] = made.mapping;
  return list_of(made.tensor, list_of(image, matrix, region, to_python(width), to_python(height)));
}

nb::object result_of(const Candidates& all) {
  return list_of(all.boxes, all.scores, to_python(all.objectness),
                 to_python(all.format == BoxFormat::corners ? "corners" : "centre_size"), all.first_class);
}

/// Functions of one type share their code.
class Function {
 public:
  template <class Returned, class... Parameters>
  Function(std::string_view name, Returned (*function)(Parameters...)) noexcept
      : name_(name), function_(reinterpret_cast<Erased>(function)), run_(run<Returned, Parameters...>) {}

  std::string_view name() const { return name_; }
  nb::object operator()(Call& call) const { return run_(function_, call); }

 private:
  using Erased = void (*)();

  template <class Returned, class... Parameters>
  static nb::object run(Erased function, Call& call) {
    // Braces take the arguments from left to right.
    std::tuple<std::decay_t<Parameters>...> arguments{call.take<std::decay_t<Parameters>>()...};
    return result_of(std::apply(reinterpret_cast<Returned (*)(Parameters...)>(function), arguments));
  }

  std::string_view name_;
  Erased function_;
  nb::object (*run_)(Erased, Call&);
};

Value input(Builder builder, const std::string& name, DType dtype, const Dims& dims) {
  return builder.input(name, dtype, dims);
}
Value image_input(Builder builder, const std::string& name) { return builder.image_input(name); }
Value constant(Builder builder, const Tensor& tensor) { return builder.constant(tensor); }
Value parameter(Builder builder, const std::string& name, const Tensor& tensor) {
  return builder.parameter(name, tensor);
}

Value output(Builder builder, const std::string& name, const Value& value, bool is_image) {
  builder.output(TensorInfo{.name = name, .is_image = is_image}, value);
  return value;
}

/// The last of `values` have `names`.
ValueList call(Builder builder, const Model& model, const std::vector<Value>& values,
               const std::vector<std::string>& names) {
  std::vector<CallArgument> arguments(values.begin(), values.end());
  for (size_t i = 0; i < names.size(); ++i) arguments.at(values.size() - names.size() + i).name = names[i];
  return builder.call(model, arguments);
}

Value einsum_of(const std::string& equation, const std::vector<Value>& operands) {
  return einsum(equation, operands);
}

Value palette_of(const Mask& mask, const std::optional<ImageMapping>& mapping, const Palette& colours) {
  return mapping ? palette(mask, *mapping, colours) : palette(mask, colours);
}

Detections detections_of(const Candidates& candidates, const std::optional<ImageMapping>& mapping,
                         const DetectOptions& options) {
  return mapping ? detect(candidates, *mapping, options) : detect(candidates, options);
}

using Unary = Value (*)(const Value&);
using Binary = Value (*)(const Operand&, const Operand&);

// clang-format off
#define VKC_FUNCTION(name) {#name, name}
const Function functions[] = {
    VKC_FUNCTION(input), VKC_FUNCTION(image_input), VKC_FUNCTION(constant), VKC_FUNCTION(parameter),
    VKC_FUNCTION(output), VKC_FUNCTION(call),
    {"negative", Unary{vkc::operator-}}, {"invert", Unary{vkc::operator~}},
    {"add", Binary{vkc::operator+}}, {"subtract", Binary{vkc::operator-}},
    {"multiply", Binary{vkc::operator*}}, {"divide", Binary{vkc::operator/}},
    {"and", Binary{vkc::operator&}}, {"or", Binary{vkc::operator|}}, {"xor", Binary{vkc::operator^}},
    {"einsum", einsum_of}, {"palette", palette_of}, {"detect", detections_of},
    VKC_FUNCTION(abs), VKC_FUNCTION(sign), VKC_FUNCTION(floor), VKC_FUNCTION(ceil), VKC_FUNCTION(round),
    VKC_FUNCTION(sqrt), VKC_FUNCTION(exp), VKC_FUNCTION(log), VKC_FUNCTION(erf), VKC_FUNCTION(sin),
    VKC_FUNCTION(cos), VKC_FUNCTION(tan), VKC_FUNCTION(asin), VKC_FUNCTION(acos), VKC_FUNCTION(atan),
    VKC_FUNCTION(sinh), VKC_FUNCTION(cosh), VKC_FUNCTION(tanh), VKC_FUNCTION(asinh), VKC_FUNCTION(acosh),
    VKC_FUNCTION(atanh), VKC_FUNCTION(is_nan), VKC_FUNCTION(is_inf),
    VKC_FUNCTION(cast), VKC_FUNCTION(bit_cast), VKC_FUNCTION(mod), VKC_FUNCTION(fmod), VKC_FUNCTION(pow),
    VKC_FUNCTION(minimum), VKC_FUNCTION(maximum), VKC_FUNCTION(clip), VKC_FUNCTION(equal),
    VKC_FUNCTION(not_equal), VKC_FUNCTION(less), VKC_FUNCTION(less_equal), VKC_FUNCTION(greater),
    VKC_FUNCTION(greater_equal), VKC_FUNCTION(where), VKC_FUNCTION(left_shift), VKC_FUNCTION(right_shift),
    VKC_FUNCTION(relu), VKC_FUNCTION(prelu), VKC_FUNCTION(elu), VKC_FUNCTION(gelu), VKC_FUNCTION(gelu_tanh),
    VKC_FUNCTION(softplus), VKC_FUNCTION(mish), VKC_FUNCTION(sigmoid), VKC_FUNCTION(swish),
    VKC_FUNCTION(hard_sigmoid), VKC_FUNCTION(hard_swish),
    VKC_FUNCTION(full), VKC_FUNCTION(arange), VKC_FUNCTION(eye), VKC_FUNCTION(one_hot),
    VKC_FUNCTION(from_dim), VKC_FUNCTION(random_uniform), VKC_FUNCTION(random_normal),
    VKC_FUNCTION(reshape), VKC_FUNCTION(flatten), VKC_FUNCTION(squeeze), VKC_FUNCTION(unsqueeze),
    VKC_FUNCTION(transpose), VKC_FUNCTION(move_axis), VKC_FUNCTION(flip), VKC_FUNCTION(broadcast_to),
    VKC_FUNCTION(tile), VKC_FUNCTION(split), VKC_FUNCTION(concat), VKC_FUNCTION(stack), VKC_FUNCTION(take),
    VKC_FUNCTION(triu), VKC_FUNCTION(tril), VKC_FUNCTION(depth_to_space), VKC_FUNCTION(space_to_depth),
    VKC_FUNCTION(pad),
    VKC_FUNCTION(part_of), VKC_FUNCTION(with_part), VKC_FUNCTION(top_k), VKC_FUNCTION(take_along_axis),
    VKC_FUNCTION(gather), VKC_FUNCTION(put_along_axis), VKC_FUNCTION(scatter),
    VKC_FUNCTION(sum), VKC_FUNCTION(mean), VKC_FUNCTION(prod), VKC_FUNCTION(amax), VKC_FUNCTION(amin),
    VKC_FUNCTION(log_sum_exp), VKC_FUNCTION(norm), VKC_FUNCTION(argmax), VKC_FUNCTION(argmin),
    VKC_FUNCTION(cumsum), VKC_FUNCTION(cumprod), VKC_FUNCTION(softmax), VKC_FUNCTION(log_softmax),
    VKC_FUNCTION(matmul), VKC_FUNCTION(det),
    VKC_FUNCTION(conv), VKC_FUNCTION(conv_transpose), VKC_FUNCTION(max_pool), VKC_FUNCTION(average_pool),
    VKC_FUNCTION(batch_norm), VKC_FUNCTION(instance_norm), VKC_FUNCTION(group_norm), VKC_FUNCTION(layer_norm),
    VKC_FUNCTION(rms_norm), VKC_FUNCTION(lp_normalize), VKC_FUNCTION(resize), VKC_FUNCTION(grid_sample),
    VKC_FUNCTION(affine_grid),
    VKC_FUNCTION(counted_size), VKC_FUNCTION(nonzero), VKC_FUNCTION(compress),
    VKC_FUNCTION(non_max_suppression),
    VKC_FUNCTION(image_to_tensor), VKC_FUNCTION(points_to_source), VKC_FUNCTION(boxes_to_source),
    VKC_FUNCTION(resize_to_source), VKC_FUNCTION(to_image), VKC_FUNCTION(mask_image), VKC_FUNCTION(overlay),
    VKC_FUNCTION(cut_out), VKC_FUNCTION(warp), VKC_FUNCTION(smooth_over_time),
    VKC_FUNCTION(threshold), VKC_FUNCTION(top_classes), VKC_FUNCTION(decode_yolov2),
    VKC_FUNCTION(decode_yolov5), VKC_FUNCTION(decode_yolov5_levels), VKC_FUNCTION(decode_yolov8),
    VKC_FUNCTION(decode_yolox), VKC_FUNCTION(decode_ssd), VKC_FUNCTION(boxes_in_pixels),
    VKC_FUNCTION(square_boxes), VKC_FUNCTION(call_on_batch),
};
#undef VKC_FUNCTION
// clang-format on

}  // namespace

nb::object call_function(const std::string& name, nb::handle scope, const nb::dict& arguments) {
  const Function* function = std::ranges::find(functions, name, &Function::name);
  if (function == std::end(functions)) throw Failure("the builder has no function named " + name);
  Call given(name, scope, arguments);
  nb::object result = (*function)(given);
  if (!given.is_all_read()) throw Failure(name + ": an argument was not read; please report this");
  return result;
}

}  // namespace vkc::python

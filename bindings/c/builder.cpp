#include "vkc/c/builder.h"

#include "building.h"
#include "conversions.h"

using namespace vkc;
using namespace vkc::c;

namespace {

template <class Part>
const Part& part_in(const vkc_builder* builder, const Part* given, const char* name) {
  if (need(given, name).owner != builder) refuse(name, "one of this builder", "one of another");
  return *given;
}

}  // namespace

Operand vkc_builder::operand(const vkc_value* given, const char* name) const {
  return part_in(this, given, name).operand;
}

Operand vkc_builder::operand_or(const vkc_value* given, const char* name, const Operand& usual) const {
  return given != nullptr ? operand(given, name) : usual;
}

Value vkc_builder::value(const vkc_value* given, const char* name, DType number_type) {
  const Operand either = operand(given, name);
  const std::optional<Value>& tensor = either.value();
  return tensor ? *tensor : held.scalar(either.number(), number_type);
}

std::vector<Value> vkc_builder::values(vkc_value* const* given, int32_t count, const char* name) {
  std::vector<Value> found;
  for (const vkc_value* entry : list(given, count, name)) found.push_back(value(entry, name));
  return found;
}

const ImageMapping& vkc_builder::mapping(const vkc_mapping* given) const {
  return part_in(this, given, "mapping").mapping;
}

vkc_value* vkc_builder::keep(const Operand& made) {
  must(held.status());
  const std::optional<Value>& tensor = made.value();
  if (tensor && !tensor->valid()) refuse("the arguments", "at least one value", "none");
  return &values_.emplace_back(vkc_value{this, made, tensor ? to_c(tensor->dims()) : Shape()});
}

vkc_mapping* vkc_builder::keep(const ImageMapping& made) {
  must(held.status());
  return &mappings_.emplace_back(vkc_mapping{this, made});
}

void vkc_builder::keep_first(const ValueList& made, vkc_value** results, int32_t count) {
  must(held.status());
  if (count > std::ssize(made))
    refuse("result_count", "at most the model's " + std::to_string(made.size()), std::to_string(count));
  size_t position = 0;
  for (vkc_value*& result : list(results, count, "results")) result = keep(made[position++]);
}

vkc_status vkc_builder_create(vkc_builder** builder) {
  return give(__func__, builder, [] { return Result(Builder()); });
}

vkc_status vkc_builder_check(vkc_builder* builder) {
  return guard(__func__, [&] { must(need(builder, "builder").failure); });
}

vkc_status vkc_compile(vkc_builder* builder, vkc_model** model) {
  return give(__func__, model, [&] {
    must(need(builder, "builder").failure);
    return compile(builder->held);
  });
}

vkc_value* vkc_input(vkc_builder* builder, const char* name, vkc_dtype dtype, const int64_t* shape,
                     int32_t rank) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const std::string input(text(name, "name"));
    Dims dims;
    for (const int64_t size : list(shape, rank, "shape"))
      dims.push_back(size == VKC_ANY_SIZE ? Dim::symbol(input + "." + std::to_string(dims.size())) : size);
    return b.held.input(input, dtype_from(dtype), dims);
  });
}

vkc_value* vkc_input_like(vkc_builder* builder, vkc_model* model, int32_t index) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return b.held.input(pick(use(model, "model").inputs(), index, "index"));
  });
}

vkc_value* vkc_image_input(vkc_builder* builder, const char* name) {
  return build_value(__func__, builder,
                     [&](vkc_builder& b) { return b.held.image_input(std::string(text(name, "name"))); });
}

vkc_value* vkc_parameter(vkc_builder* builder, const char* name, vkc_value* default_value) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const std::optional<Tensor> constant = b.value(default_value, "default_value").constant();
    if (!constant) refuse("default_value", "a number or a constant", "a value that is computed in a run");
    return b.held.parameter(std::string(text(name, "name")), *constant);
  });
}

vkc_value* vkc_number(vkc_builder* builder, double number) {
  return build_value(__func__, builder, [&](vkc_builder& /*b*/) { return number; });
}

vkc_value* vkc_constant(vkc_builder* builder, vkc_tensor* tensor) {
  return build_value(__func__, builder,
                     [&](vkc_builder& b) { return b.held.constant(on_host(tensor, "tensor")); });
}

void vkc_output(vkc_builder* builder, const char* name, vkc_value* value) {
  build(__func__, builder,
        [&](vkc_builder& b) { b.held.output(std::string(text(name, "name")), b.value(value, "value")); });
}

void vkc_image_output(vkc_builder* builder, const char* name, vkc_value* value) {
  build(__func__, builder, [&](vkc_builder& b) {
    b.held.image_output(std::string(text(name, "name")), b.value(value, "value"));
  });
}

void vkc_call(vkc_builder* builder, vkc_model* model, vkc_value* const* arguments, int32_t count,
              vkc_value** results, int32_t result_count) {
  const auto body = [&](vkc_builder& b) {
    b.keep_first(b.held.call(use(model, "model"), b.values(arguments, count, "arguments")), results,
                 result_count);
  };
  build(__func__, builder, body, further(results, result_count));
}

vkc_status vkc_value_get_info(vkc_value* value, vkc_tensor_info* info) {
  return guard(__func__, [&] {
    const vkc_value& given = need(value, "value");
    write_struct(info, "info",
                 {.dtype = to_c(given.operand.value().value_or(Value()).dtype()),
                  .rank = static_cast<int32_t>(given.shape.size()),
                  .shape = given.shape.data()});
  });
}

#include "call.h"

#include "bounds.h"
#include "builder/control_flow.h"
#include "core/elements.h"
#include "core/text.h"
#include "shape_arithmetic.h"

namespace vkc::onnx {
namespace {

std::string_view kind_of(const FileAttribute& attribute) {
  constexpr std::array<std::string_view, std::variant_size_v<FileAttribute>> kinds = {
      "nothing",          "an integer",        "a float", "a string",   "a tensor", "a list of integers",
      "a list of floats", "a list of strings", "a graph", "a reference"};
  return kinds[attribute.index()];
}

}  // namespace

Call::Call(Builder builder, int64_t opset, std::vector<std::optional<Value>> inputs, const Words& outputs,
           FileAttributes attributes, Words& wanted_inputs, SubgraphImporter import_subgraph)
    : builder_(std::move(builder)),
      opset_(opset),
      inputs_(std::move(inputs)),
      outputs_(outputs),
      attributes_(std::move(attributes)),
      wanted_inputs_(wanted_inputs),
      import_subgraph_(std::move(import_subgraph)) {}

Value Call::input(size_t index) {
  if (const std::optional<Value> value = optional_input(index)) return *value;
  return BuilderState::of(builder_).fail(invalid("input {} is missing", index));
}

std::optional<Value> Call::optional_input(size_t index) {
  read_inputs_.insert(index);
  return index < inputs_.size() ? inputs_[index] : std::nullopt;
}

Values Call::inputs() {
  Values values = {input(0)};
  while (values.size() < inputs_.size()) values.push_back(input(values.size()));
  return values;
}

template <class T>
std::optional<T> Call::attribute(std::string_view name) {
  const auto found = attributes_.find(name);
  if (found == attributes_.end()) return std::nullopt;
  read_attributes_.emplace(name);
  if (const T* value = std::get_if<T>(&found->second)) return *value;
  const Status* unreadable = std::get_if<Status>(&found->second);
  const Status mismatch = invalid("expected {}, found {}", kind_of(T()), kind_of(found->second));
  fail((unreadable != nullptr ? *unreadable : mismatch).with_context("attribute " + in_quotes(name)));
  return std::nullopt;
}

template std::optional<int64_t> Call::attribute(std::string_view);
template std::optional<double> Call::attribute(std::string_view);
template std::optional<std::string> Call::attribute(std::string_view);
template std::optional<Tensor> Call::attribute(std::string_view);
template std::optional<Ints> Call::attribute(std::string_view);
template std::optional<Floats> Call::attribute(std::string_view);
template std::optional<Words> Call::attribute(std::string_view);
template std::optional<Subgraph> Call::attribute(std::string_view);

int64_t Call::integer(std::string_view name, int64_t fallback) {
  return attribute<int64_t>(name).value_or(fallback);
}

double Call::real(std::string_view name, double fallback) {
  return attribute<double>(name).value_or(fallback);
}

Ints Call::integers(std::string_view name) { return attribute<Ints>(name).value_or(Ints()); }

size_t Call::choice(std::string_view name, std::span<const std::string_view> names, size_t fallback) {
  const std::optional<std::string> given = attribute<std::string>(name);
  if (!given) return fallback;
  const auto found = std::find(names.begin(), names.end(), *given);
  if (found != names.end()) return found - names.begin();
  fail(invalid("{} {} is not in ONNX; expected {} or {}", name, in_quotes(*given),
               join(Words(names.begin(), names.end() - 1)), names.back()));
  return fallback;
}

std::string_view Call::choice(std::string_view name, std::initializer_list<std::string_view> names) {
  return names.begin()[choice(name, names, 0)];
}

DType Call::dtype(std::string_view name, DType fallback) {
  const int64_t code = integer(name, 0);
  const Result<DType> type = code == 0 ? fallback : element_type(code);
  if (!type) fail(type.status().with_context("attribute " + in_quotes(name)));
  return type ? *type : fallback;
}

int64_t Call::axis(std::string_view name, int64_t fallback, int64_t rank) {
  const Result<int64_t> resolved = resolve_axis(integer(name, fallback), rank);
  if (!resolved) fail(resolved.status());
  return resolved ? *resolved : 0;
}

Dims Call::dims_of(const Value& value, std::string_view role) {
  std::optional<Dims> dims = known_dims(value);
  if (!dims) fail_as_unknown(value, role);
  return std::move(dims).value_or(Dims());
}

Ints Call::ints_of(const Value& value, std::string_view role) {
  return to_static(dims_of(value, role), role);
}

Floats Call::floats_of(const Value& value, std::string_view role) {
  if (const std::optional<Tensor> constant = value.constant()) return to_doubles(*constant);
  const Ints whole = ints_of(value, role);
  return {whole.begin(), whole.end()};
}

Dim Call::dim_of(const Value& value, std::string_view role) {
  const Dims dims = dims_of(value, role);
  if (dims.size() == 1) return dims[0];
  fail(invalid("expected one number for the {}, found shape {}", role, to_string(value.dims())));
  return 1;
}

Dim Call::count_of(const Value& value, std::string_view role, const Dim& capacity) {
  return is_counted_bound(value) ? counted_size(cast(reshape(value, {}), i64), capacity)
                                 : dim_of(value, role);
}

std::optional<Dims> Call::attribute_or_input(std::string_view name, size_t index, int64_t since) {
  if (opset_ < since) {
    const std::optional<Ints> values = attribute<Ints>(name);
    return values ? std::optional(to_dims(*values)) : std::nullopt;
  }
  const std::optional<Value> value = optional_input(index);
  return value ? std::optional(dims_of(*value, name)) : std::nullopt;
}

std::optional<Ints> Call::ints_attribute_or_input(std::string_view name, size_t index, int64_t since) {
  const std::optional<Dims> dims = attribute_or_input(name, index, since);
  return dims ? std::optional(to_static(*dims, name)) : std::nullopt;
}

void Call::check_all_read() {
  Words unread;
  for (const auto& [name, value] : attributes_) {
    if (!read_attributes_.contains(name)) unread.push_back(in_quotes(name));
  }
  if (!unread.empty()) {
    const std::string others = join({unread.begin() + 1, unread.end()});
    fail(
        unsupported("attribute {} is unknown or unsupported at opset {}, and ignoring it could change the "
                    "result; export the model without it{}",
                    unread[0], opset_, others.empty() ? "" : ", and without " + others));
  }
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (!inputs_[index] || read_inputs_.contains(index)) continue;
    fail(unsupported("input {} is unknown or unsupported at opset {}; export the model without it", index,
                     opset_));
  }
}

Ints Call::to_static(const Dims& dims, std::string_view role) {
  if (is_static(dims)) return to_shape(dims);
  fail(unsupported("expected fixed numbers for the {}, found {}; fix the input sizes with --shape NAME=SIZES",
                   role, to_string(dims)));
  return {};
}

void Call::fail_as_unknown(const Value& value, std::string_view role) {
  if (!ok()) return;
  if (value.constant()) return fail(invalid("expected whole, finite numbers for the {}", role));
  wanted_inputs_ = deciding_inputs(value);
  if (wanted_inputs_.empty()) {
    return fail(
        unsupported("the {} must be known when compiling, but is computed from data, or from symbolic "
                    "sizes in a way that vkc cannot follow; make it a constant, or fix the input sizes "
                    "with --shape NAME=SIZES",
                    role));
  }
  Words flags;
  for (const std::string& name : wanted_inputs_) flags.push_back("--constant " + printable(name) + "=FILE");
  fail(unsupported("the {} must be known when compiling, but comes from an input; freeze it with {}", role,
                   join(flags, " ")));
}

}  // namespace vkc::onnx

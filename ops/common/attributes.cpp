#include "common/attributes.h"

#include "core/elements.h"
#include "core/errors.h"
#include "core/text.h"

namespace vkc {

template <class List>
void Fields::list(std::string_view name, List& field) {
  if (!loading_) {
    attributes_.push_back({std::string(name), field});
    return;
  }
  const auto found = std::find_if(attributes_.begin(), attributes_.end(),
                                  [&](const Attribute& attribute) { return attribute.name == name; });
  if (found == attributes_.end()) return;
  if (List* values = std::get_if<List>(&found->values)) {
    field = std::move(*values);
  } else {
    status_ = invalid("attribute {} has the wrong type", in_quotes(name));
  }
  attributes_.erase(found);
}

template <class T>
void Fields::scalar(std::string_view name, T& field) {
  std::vector<T> values = {field};
  list(name, values);
  if (values.size() == 1) {
    field = values[0];
  } else {
    status_ = invalid("attribute {}: expected one value, found {}", in_quotes(name), values.size());
  }
}

void Fields::operator()(std::string_view name, Ints& field) { list(name, field); }
void Fields::operator()(std::string_view name, Floats& field) { list(name, field); }
void Fields::operator()(std::string_view name, Dims& field) { list(name, field); }
void Fields::operator()(std::string_view name, int64_t& field) { scalar(name, field); }
void Fields::operator()(std::string_view name, double& field) { scalar(name, field); }
void Fields::operator()(std::string_view name, Dim& field) { scalar(name, field); }
void Fields::operator()(std::string_view name, DType& field) { (*this)(name, field, dtype_names); }

void Fields::operator()(std::string_view name, bool& field) {
  static constexpr std::array<std::string_view, 2> names = {"false", "true"};
  (*this)(name, field, names);
}

size_t Fields::choice(std::string_view name, size_t current, std::span<const std::string_view> names) {
  std::string word(names[current]);
  scalar(name, word);
  const auto found = std::find(names.begin(), names.end(), word);
  if (found != names.end()) return found - names.begin();
  status_ = unsupported("attribute {} has the unknown value {}", in_quotes(name), in_quotes(word));
  return current;
}

Status Fields::finish() const {
  if (!status_.ok() || attributes_.empty()) return status_;
  return unsupported("attribute {} is unknown", in_quotes(attributes_[0].name));
}

std::string to_string(const Attributes& attributes) {
  Words parts;
  for (const Attribute& attribute : attributes) {
    Words items;
    const auto add_items = [&]<class T>(const std::vector<T>& values) {
      for (const T& value : values) {
        if constexpr (std::is_same_v<T, Dim>) {
          items.push_back(value.to_string());
        } else {
          items.push_back(fmt::format("{}", value));
        }
      }
    };
    std::visit(add_items, attribute.values);
    parts.push_back(attribute.name + '=' + (items.size() == 1 ? items[0] : '[' + join(items) + ']'));
  }
  return join(parts, " ");
}

}  // namespace vkc

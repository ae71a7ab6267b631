// Small things that several tables of a blob hold.
#pragma once

#include "core/elements.h"
#include "core/errors.h"
#include "core/text.h"
#include "graph_generated.h"

namespace vkc {

template <class T>
std::vector<T> copied(const flatbuffers::Vector<T>& stored) {
  // By bytes, as the verifier checks the alignment of a list's length but not of its elements.
  std::vector<T> items(stored.size());
  std::copy_n(stored.Data(), items.size() * sizeof(T), reinterpret_cast<std::uint8_t*>(items.data()));
  return items;
}

inline Result<DType> read_dtype(const flatbuffers::String& name) {
  if (const std::optional<DType> dtype = dtype_named(name.string_view())) return *dtype;
  return unsupported("element type {} is unknown to this version of vkc", in_quotes(name.string_view()));
}

}  // namespace vkc

#pragma once

#include <doctest/doctest.h>

#include "blob/blob.h"
#include "core/elements.h"
#include "model/model_access.h"
#include "session/engine.h"
#include "support/compare.h"
#include "support/example.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"
#include "vkc/functions/image.h"

namespace vkc {

inline Tensor noise(const Shape& shape, const Fill& fill = {u8, 0, 255}) {
  std::mt19937 random(static_cast<unsigned>(element_count(shape)));
  return random_tensor(shape, fill, random);
}

inline Model through_blob(const Model& model) {
  const auto blob = std::make_shared<std::vector<std::byte>>(must(write_blob(ModelAccess::graph(model))));
  return ModelAccess::create(must(read_blob(*blob, blob)));
}

/// A model on both back ends. Whatever is read must be the same on both.
class Sessions {
 public:
  explicit Sessions(const Builder& builder) : Sessions(through_blob(must(compile(builder)))) {}
  explicit Sessions(const Model& model)
      : cpu(must(model.create_cpu_session())), gpu(must(model.create_session(validated_device()))) {}

  template <class Input>
  void set(std::string_view name, const Input& input) {
    for (Session* session : {&cpu, &gpu}) must(session->set_input(name, input));
  }
  void run() {
    for (Session* session : {&cpu, &gpu}) must(session->run());
  }
  Tensor output(std::string_view name) const {
    Tensor found = must(gpu.output(name));
    CHECK(mismatch(found, must(cpu.output(name))) == "");
    return found;
  }
  Floats numbers(std::string_view name) const { return to_doubles(output(name)); }
  const Plan& plan() const { return *SessionAccess::engine(gpu).plan(); }

  Session cpu, gpu;
};

}  // namespace vkc

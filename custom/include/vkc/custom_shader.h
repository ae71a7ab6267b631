// The caller's own compute shader as a node of a graph. Link vkc::custom to add one; vkc::vkc alone runs the
// blob. See docs/custom-shaders.md.
#pragma once

#include <array>
#include <concepts>

#include "vkc/builder.h"

#pragma GCC visibility push(default)
namespace vkc {

/// A number for one scalar of the push constants. It is converted to the type that the shader declares.
class PushConstant {
 public:
  PushConstant(Dim size) : size_(std::move(size)) {}
  template <std::integral Integer>
  PushConstant(Integer number) : size_(static_cast<std::int64_t>(number)) {}
  PushConstant(double number) : real_(number) {}

  const Dim& size() const { return size_; }
  const std::optional<double>& real() const { return real_; }

 private:
  Dim size_;
  std::optional<double> real_;
};

/// The bindings and the shape rule of one use of a shader. Any Dim may be symbolic.
struct ShaderCall {
  struct Input {
    std::uint32_t binding;
    Value value;
  };
  struct Output {
    std::uint32_t binding;
    DType dtype;
    Dims dims;
  };

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  /// In the order of the block, with a vector's components one by one.
  std::vector<PushConstant> push_constants;
  /// How many workgroups, along one to three axes.
  Dims groups;
};

/// A compute shader that any Vulkan 1.1 device can run. Immutable and cheap to copy.
class CustomShader {
 public:
  /// Validates the module, and checks its stage, capabilities, resources and limits. Errors and profiles call
  /// it `name`.
  static Result<CustomShader> from_spirv(std::string_view name, std::span<const std::uint32_t> spirv);
  /// The same from a .spv file, named after it.
  static Result<CustomShader> load(const std::filesystem::path& path);

  /// Its local size along x, y and z.
  std::array<std::int64_t, 3> group_size() const;

  /// Adds a node to `builder`, and gives the outputs in their order. A mismatch between the call and the
  /// shader is the builder's error.
  ValueList call(Builder builder, const ShaderCall& call) const;

 private:
  struct State;
  explicit CustomShader(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace vkc
#pragma GCC visibility pop

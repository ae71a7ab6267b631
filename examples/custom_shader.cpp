// Puts a compute shader between two functions of the builder, and saves a blob that takes any size.
//
//   glslc --target-env=vulkan1.1 edges.comp -o edges.spv
#include "vkc/custom_shader.h"

#include "support.h"
#include "vkc/functions.h"

using example::must;

int main(int argc, char** argv) {
  const auto paths = example::arguments(argc, argv, {"edges.spv", "OUT.vkc"});
  const vkc::CustomShader shader = must(vkc::CustomShader::load(paths[0]));

  vkc::Builder b;
  const vkc::Dim height = vkc::Dim::symbol("height");
  const vkc::Dim width = vkc::Dim::symbol("width");
  const vkc::Value grey = mean(b.input("rgb", vkc::f32, {height, width, 3}), {2});
  const vkc::ValueList results = shader.call(b, {.inputs = {{0, grey}},
                                                 .outputs = {{1, vkc::f32, {height, width}}},
                                                 .push_constants = {width, height, 0.5},
                                                 .groups = {ceil_div(width, 8), ceil_div(height, 8)}});
  b.output("edges", minimum(results[0], b.parameter("ceiling", 0.25)));
  must(must(vkc::compile(b)).save(paths[1]));
}

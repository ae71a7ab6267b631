#include "vkc/custom_shader.h"

#include <cstdlib>
#include <fstream>

#include "compiler/checks.h"
#include "session/engine.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

const std::filesystem::path scratch = VKC_SCRATCH_DIR;

Result<CustomShader> compiled(const std::string& source, const std::string& options = "") {
  std::ofstream(scratch / "test.glsl") << "#version 450\n" << source << '\n';
  const std::string command =
      fmt::format(R"("{}" -fshader-stage=comp --target-env=vulkan1.1 {} "{}" -o "{}")", VKC_GLSLC, options,
                  (scratch / "test.glsl").string(), (scratch / "test.spv").string());
  REQUIRE(std::system(command.c_str()) == 0);
  return CustomShader::load(scratch / "test.spv");
}

const std::string buffers = R"(
  layout(binding = 0) writeonly buffer Y { float y[]; };
  layout(binding = 1) readonly buffer X { float x[]; };
)";

/// y = x * gain + offset / divisor, over as many elements as x says that it has.
const std::string affine = buffers + R"(
  layout(local_size_x = 4) in;
  layout(push_constant) uniform Push { int offset; vec2 gain_and_divisor; };
  void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i < x.length()) y[i] = x[i] * gain_and_divisor.x + offset / gain_and_divisor.y;
  }
)";

ShaderCall affine_call(const Value& x) {
  const Dim count = element_count(x.dims());
  return {{{1, x}}, {{0, f32, x.dims()}}, {-6, 2.0, count}, {ceil_div(count, 4)}};
}

Floats run(Session& session, const Tensor& x) {
  must(session.set_input("x", x));
  must(session.run());
  return to_doubles(must(session.output("y")));
}

TEST_CASE("a shader reads a strided view, follows symbolic sizes, and runs from its blob") {
  Builder b;
  const Value x = b.input("x", f32, {Dim::symbol("n"), 2});
  b.output("y", must(compiled(affine, "-O")).call(b, affine_call(x[{all, 1}]))[0] + 100);
  must(must(compile(b)).save(scratch / "affine.vkc"));

  check_refused(Model::load(scratch / "affine.vkc"), "allow_shaders");
  const Model model = must(Model::load(scratch / "affine.vkc", {.allow_shaders = true}));
  Session session = must(model.create_session(validated_device()));
  CHECK(run(session, tensor_of(f32, {2, 2}, {0, 1, 2, 3})) == Floats{99, 103});
  CHECK(run(session, tensor_of(f32, {6, 2}, {0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6})) ==
        Floats{101, 103, 105, 107, 109, 111});
  CHECK_FALSE(SessionAccess::engine(session).plan()->dispatches.back().is_indivisible);

  Session on_cpu = must(model.create_cpu_session());
  must(on_cpu.set_input("x", tensor_of(f32, {1, 2}, {0, 1})));
  check_refused(on_cpu.run(), "\"test.spv\" (Shader): the CPU back end cannot");
}

TEST_CASE("a shader in a branch also needs leave to load, and one on constants is not folded") {
  const CustomShader shader = must(compiled(affine));
  Builder b;
  const Value x = b.input("x", f32, {2});
  b.output("y", choose(
                    x[0] > 0,
                    [&] {
                      return shader.call(b, affine_call(b.vector({5, 6})));
                    },
                    [&] { return Values{x}; })[0]);
  const Model model = must(compile(b));
  must(model.save(scratch / "branch.vkc"));
  check_refused(Model::load(scratch / "branch.vkc"), "\"test.spv\"");
  Session session = must(model.create_session(validated_device()));
  CHECK(run(session, tensor_of(f32, {2}, {1, 0})) == Floats{7, 9});
}

TEST_CASE(
    "shaders that come and go each get their own pipeline, and one that counts its workgroups stays whole") {
  for (const int added : {1, 2, 1}) {
    const CustomShader shader = must(compiled(buffers + R"(
      void main() { y[gl_WorkGroupID.z] = x[0] + gl_NumWorkGroups.z * 10 + gl_WorkGroupID.z * ADDED; })",
                                              fmt::format("-DADDED={}", added)));
    Builder b;
    b.output("y", shader.call(b, {{{1, b.input("x", f32, {1})}}, {{0, f32, {3}}}, {}, {1, 1, 3}})[0]);
    Session session = must(must(compile(b)).create_session(validated_device()));
    CHECK(run(session, tensor_of(f32, {1}, {100})) == Floats{130, 130.0 + added, 130.0 + 2 * added});
    CHECK(SessionAccess::engine(session).plan()->dispatches[0].is_indivisible);
  }
}

TEST_CASE("a shader that not every device can run is refused with the reason") {
  const std::string copy = "void main() { y[0] = x[0]; }";
  const std::string third = buffers + "layout(binding = 2) ";
  const std::array<std::string, 3> cases[] = {
      {"void main() { gl_Position = vec4(0); }", "-fshader-stage=vert", "expected a compute shader"},
      {buffers + copy, "--target-env=vulkan1.3", "SPIR-V up to 1.3, found 1.6"},
      {buffers + "void main() { y[0] = float(sqrt(double(x[0]))); }", "", "capability Float64"},
      {buffers + "layout(local_size_x = 16, local_size_y = 16) in;" + copy, "", "workgroup is 16x16x1"},
      {buffers + "shared vec4 tile[33][32]; void main() { y[0] = tile[1][2].x + x[0]; }", "",
       "16896 bytes of shared memory"},
      {buffers + "shared vec3 tile[1025]; void main() { y[0] = tile[1].x + x[0]; }", "",
       "16400 bytes of shared"},
      {buffers + "shared mat3 tile[400]; void main() { y[0] = tile[1][2].x + x[0]; }", "",
       "19200 bytes of shared"},
      {buffers +
           "layout(constant_id = 0) const int N = 4097; shared float t[N]; void main() { y[0] = t[1]; }",
       "", "16388 bytes of shared"},
      {buffers +
           "layout(constant_id = 0) const int N = 4; shared float t[N * N]; void main() { y[0] = t[1]; }",
       "", "computed from specialization constants"},
      {buffers + "layout(local_size_x_id = 0, local_size_x = 256) in;" + copy, "", "workgroup is 256x1x1"},
      {buffers + "layout(push_constant) uniform P { layout(offset = 128) float a; };" + copy, "",
       "132 bytes of push constants"},
      {buffers + "layout(push_constant) uniform P { mat2 turn; };" + copy, "", "push constant \"turn\""},
      {third + "uniform U { float u; };" + copy, "",
       "binding 2: expected a storage buffer, found a uniform buffer"},
      {third + "uniform sampler2D photo;" + copy, "", "found an image or a sampler"},
      {third + "buffer Z { vec3 z[]; };" + copy, "", "binding 2: its array has gaps"},
      {third + "buffer Z { int count; float z[]; };" + copy, "", "just an unsized array"},
      {buffers + "layout(set = 1, binding = 2) buffer Z { float z[]; };" + copy, "", "no binding 2 in set 0"},
      {third +
           "buffer A { float a[]; }; layout(binding = 3) buffer B { float b[]; }; layout(binding = 4) buffer "
           "C { float c[]; };" +
           copy,
       "", "it has 5 buffers"},
  };
  for (const auto& [source, options, words] : cases) check_refused(compiled(source, options), words);

  REQUIRE(compiled(buffers + copy));
  std::filesystem::resize_file(scratch / "test.spv", std::filesystem::file_size(scratch / "test.spv") - 24);
  check_refused(CustomShader::load(scratch / "test.spv"), "shader \"test.spv\": the SPIR-V is not valid");
  check_refused(CustomShader::load(scratch / "test.glsl"), "expected SPIR-V, found other data");
}

TEST_CASE("a call that does not match its shader is refused with the reason") {
  using Change = void (*)(ShaderCall&);
  const std::pair<Change, std::string> cases[] = {
      {[](ShaderCall& c) { c.inputs.clear(); }, "binding 1 has no tensor; give it an input"},
      {[](ShaderCall& c) { c.inputs[0].binding = 2; }, "no binding 2"},
      {[](ShaderCall& c) { c.inputs[0].binding = 0; }, "declare it readonly"},
      {[](ShaderCall& c) { c.outputs[0].binding = 1; }, "binding 1 is given twice"},
      {[](ShaderCall& c) { c.outputs[0].dtype = u8; }, "binding 0 holds float, but its tensor is uint8"},
      {[](ShaderCall& c) { c.push_constants.pop_back(); }, "expected 3 push constants (\"offset\""},
      {[](ShaderCall& c) { c.push_constants[0] = 0.5; }, "push constant \"offset\": expected an integer"},
      {[](ShaderCall& c) { c.groups.clear(); }, "number of workgroups"},
      {[](ShaderCall& c) { c.groups = {65536}; }, "0 to 65535 workgroups"},
  };
  const CustomShader shader = must(compiled(affine));
  for (const auto& [change, words] : cases) {
    Builder b;
    ShaderCall call = affine_call(b.input("x", f32, {8}));
    change(call);
    b.output("y", shader.call(b, call)[0]);
    check_refused(compile(b), "node \"test.spv\" (Shader): ");
    check_refused(compile(b), words);
  }

  Builder b;
  must(compiled("layout(binding = 0) buffer Y { vec4 y[]; }; void main() { y[0] = vec4(1); }"))
      .call(b, {{}, {{0, f32, {6}}}, {}, {1}});
  check_refused(b.status(), "vectors of 4, and shape 6");
}

}  // namespace
}  // namespace vkc

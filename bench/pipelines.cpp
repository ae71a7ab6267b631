// Plans blobs for the device and builds their pipelines, but allocates and runs nothing, so a driver that can
// only compile will do. phones.py starts it.
//
//   vkc_bench_pipelines --precision P [--tuning "FIELD=VALUE ..."] --blobs PATHS_ON_LINES
//
// Prints lines of tab-separated fields: "model" before each, then "dispatch", FLOP, kernel, label and
// resources before each pipeline is asked for, and "pipeline" with its handle, or "failure" with a reason. A
// model that has no plan gets "unplanned" and a reason.
#include <sstream>

#include "gpu/context.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "passes/specialize.h"
#include "support.h"

namespace vkc::bench {
namespace {

void report(const std::string& line) {
  fmt::print("{}\n", line);
  // The driver's compiler may crash next.
  std::fflush(stdout);
}

bool parse(const std::string& text, int& field) {
  std::istringstream stream(text);
  return stream >> field && stream.eof() && field >= 0;
}

bool parse(const std::string& text, bool& field) {
  field = text == "true";
  return field || text == "false";
}

bool parse(const std::string& text, Storage& field) {
  const std::map<std::string, Storage> storages = {{"buffer", Storage::buffer},
                                                   {"texel_buffer", Storage::texel_buffer},
                                                   {"image", Storage::image},
                                                   {"uniform", Storage::uniform}};
  if (storages.contains(text)) field = storages.at(text);
  return storages.contains(text);
}

void override_field(Tuning& tuning, const std::string& assignment) {
  std::string names;
  // The build lists the fields from tuning.h.
#define TUNING_FIELD(name)                                                                        \
  if (assignment.starts_with(#name "=")) {                                                        \
    if (!parse(assignment.substr(sizeof #name), tuning.name)) fail("bad value in " + assignment); \
    return;                                                                                       \
  }                                                                                               \
  names += " " #name;
#include "tuning_fields.inc"
#undef TUNING_FIELD
  fail("expected FIELD=VALUE, found " + assignment + "; the fields are" + names);
}

Result<Plan> plan_blob(const std::string& path, const LowerOptions& options) {
  VKC_ASSIGN(const Model model, Model::load(path));
  std::vector<Shape> shapes;
  for (const TensorInfo& input : model.inputs()) shapes.push_back(fixed_shape(input.type));
  VKC_ASSIGN(const Graph graph, specialize(ModelAccess::graph(model), shapes));
  return lower(graph, options);
}

void build_pipelines(GpuContext& context, const Result<Plan>& plan) {
  if (!plan) return report("unplanned\t" + plan.status().message());
  for (const Dispatch& dispatch : plan->dispatches) {
    std::string resources;
    for (const Binding& binding : dispatch.bindings) resources += fmt::format("{} ", binding.resource);
    report(fmt::format("dispatch\t{}\t{}\t{}\t{}", dispatch.flops, dispatch.kernel->name, dispatch.label,
                       resources));
    const Result<Pipeline> pipeline = context.pipelines().get(dispatch);
    report(pipeline ? fmt::format("pipeline\t{}", reinterpret_cast<std::uint64_t>(pipeline->handle))
                    : "failure\t" + pipeline.status().message());
  }
}

}  // namespace
}  // namespace vkc::bench

int main(int argc, char** argv) {
  using namespace vkc;
  using namespace vkc::bench;
  const Arguments arguments(argc, argv);
  const Device device = must(Device::create());
  GpuContext& context = *GpuContext::of(device);
  const DeviceTraits& traits = context.adapter().traits;
  LowerOptions options = {.device = traits,
                          .tuning = default_tuning(traits.family),
                          .halves = arguments["--precision"] == "fp16"};
  std::istringstream overrides(arguments["--tuning"]);
  for (std::string assignment; overrides >> assignment;) override_field(options.tuning, assignment);

  std::istringstream blobs(arguments["--blobs"]);
  for (std::string path; std::getline(blobs, path);) {
    report("model");
    build_pipelines(context, plan_blob(path, options));
  }
}

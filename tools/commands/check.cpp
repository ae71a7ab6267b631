// vkc check: every reason why a model will not run.
#include "checking/refusals.h"
#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "model/model_access.h"
#include "passes/specialize.h"

namespace vkc::cli {
namespace {

struct CheckOptions {
  ModelOptions model;
  std::string profile;  ///< Empty for the device at hand.
};

struct Target {
  std::string name;
  DeviceTraits traits;
};

Target choose_target(const CheckOptions& options, Backend& backend, Words& unchecked) {
  if (!options.profile.empty()) return {options.profile, {}};
  const Status opened = backend.open();
  if (opened) return {backend.info().name, backend.traits()};
  unchecked.push_back(fmt::format(
      "a device's limits, for which --profile android-baseline needs no driver: {}", opened.message()));
  return {"a device without limits", {.max_buffer_bytes = UINT32_MAX}};
}

std::string some_of(Words names) {
  constexpr size_t most = 3;
  if (names.size() <= most) return join(names);
  return fmt::format("{} and {} more", join({names.begin(), names.begin() + most}), names.size() - most);
}

/// A batch of one, and for any other symbol a size that the usual strides divide.
std::vector<Shape> stand_in_shapes(const Model& model) {
  constexpr int64_t usual_size = 256;
  SymbolValues sizes;
  std::vector<Shape> shapes;
  for (const auto& [name, type, default_value, is_image] : model.inputs()) {
    for (size_t axis = 0; axis < type.dims.size(); ++axis) {
      if (const std::optional<std::string> symbol = symbol_name(type.dims[axis]))
        sizes.emplace(*symbol, axis == 0 && type.dims.size() > 1 ? 1 : usual_size);
    }
    shapes.push_back(to_shape(substitute(type.dims, sizes)));
  }
  return shapes;
}

std::string as_flags(const Model& model, const std::vector<Shape>& shapes) {
  std::string flags;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const auto& [name, type, default_value, is_image] = model.inputs()[i];
    if (!is_static(type.dims))
      flags += fmt::format(" --shape {}={}", printable(name), to_string(to_dims(shapes[i])));
  }
  return flags;
}

Refusals refusals_on(const Target& target, const Graph& graph, Words& unchecked) {
  Refusals refusals = find_refusals(graph, target.traits);
  if (!refusals.is_complete)
    unchecked.push_back("whether the nodes after the last problem fit " + target.name);
  return refusals;
}

/// Some nodes are refused at any size, which only planning for one shows.
void check_stand_in(const Model& model, const Target& target, const Status& unfixed, Words& suspicions,
                    Words& unchecked) {
  const std::vector<Shape> shapes = stand_in_shapes(model);
  const std::string flags = as_flags(model, shapes);
  const Result<Graph> graph =
      without_exceptions([&] { return specialize(ModelAccess::graph(model), shapes); });
  unchecked.push_back(fmt::format("whether it fits {}{}{}: {}", target.name,
                                  graph ? " other than with" : ", as it does not take the guess", flags,
                                  unfixed.message()));
  if (!graph) return;
  const Refusals refusals = refusals_on(target, *graph, unchecked);
  for (const std::string& reason : refusals.reasons)
    suspicions.push_back(fmt::format("with{}: {}", flags, reason));
}

/// The plan, if the model has one on the target.
std::optional<Plan> check_lowering(const Model& model, const Target& target, Survey& survey,
                                   Words& unchecked) {
  const Graph& graph = ModelAccess::graph(model);
  for (std::string& reason : find_unsteady_loops(graph)) survey.suspicions.push_back(std::move(reason));
  if (const Status fixed = check_fixed_shapes(model); !fixed) {
    check_stand_in(model, target, fixed, survey.suspicions, unchecked);
    return std::nullopt;
  }
  Refusals refusals = refusals_on(target, graph, unchecked);
  survey.problems.insert(survey.problems.end(), refusals.reasons.begin(), refusals.reasons.end());
  return std::move(refusals.plan);
}

void print_each(std::string_view heading, const Words& lines) {
  for (const std::string& line : lines) fmt::print("{:11}{}\n", heading, line);
}

Status check_model(const CheckOptions& options, Backend& backend) {
  VKC_ASSIGN(Survey survey, survey_model(options.model));
  Words unchecked;
  if (!survey.unchecked_nodes.empty()) {
    unchecked.push_back("the types, attributes and sizes of what follows a problem: " +
                        some_of(survey.unchecked_nodes));
  }
  const Target target = choose_target(options, backend, unchecked);
  const std::optional<Plan> plan =
      survey.model ? check_lowering(*survey.model, target, survey, unchecked) : std::nullopt;

  print_each("problem", survey.problems);
  print_each("possibly", survey.suspicions);
  print_each("unchecked", unchecked);
  if (const size_t count = survey.problems.size(); count > 0) {
    return unsupported("{}: will not run on {}: {} problem{}", display(options.model.path), target.name,
                       count, count == 1 ? "" : "s");
  }
  fmt::print("no {}problem found", survey.suspicions.empty() ? "" : "certain ");
  if (!unchecked.empty()) fmt::print(" in what was checked");
  if (!survey.suspicions.empty()) fmt::print(", but {} possible", survey.suspicions.size());
  if (plan) {
    fmt::print("; it fits {}, with {} dispatches and {} bytes of memory", target.name,
               plan->dispatches.size(),
               plan->constant_bytes + plan->host_bytes + plan->arena_bytes + plan->image_bytes);
  }
  fmt::print("\n");
  return {};
}

}  // namespace

Command check_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<CheckOptions>();
  Command command = {"check", "List every reason why a model will not run",
                     [options](Backend& backend) { return check_model(*options, backend); }};
  add_model(command, options->model);
  command.add("--profile", "android-baseline", "Judge by these limits, not by the device at hand",
              choice_into(options->profile, {"android-baseline"}));
  add_device(command, backend_options);
  return command;
}

}  // namespace vkc::cli

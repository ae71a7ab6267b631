// vkc check: every reason why a model will not run.
#include "checking/refusals.h"
#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "model/model_access.h"

namespace vkc::cli {
namespace {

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

/// The plan, if the model has one on the target.
std::optional<Plan> check_lowering(const Model& model, const Target& target, Words& problems,
                                   Words& unchecked) {
  if (const Status fixed = check_fixed_shapes(model); !fixed) {
    unchecked.push_back(fmt::format("whether it fits {}: {}", target.name, fixed.message()));
    return std::nullopt;
  }
  Refusals refusals = find_refusals(ModelAccess::graph(model), target.traits);
  problems.insert(problems.end(), refusals.reasons.begin(), refusals.reasons.end());
  if (!refusals.is_complete)
    unchecked.push_back("whether the nodes after the last problem fit " + target.name);
  return std::move(refusals.plan);
}

void print_each(std::string_view heading, const Words& lines) {
  for (const std::string& line : lines) fmt::print("{:11}{}\n", heading, line);
}

}  // namespace

Status check_command(const CheckOptions& options, Backend& backend) {
  VKC_ASSIGN(Survey survey, survey_model(options.model));
  Words unchecked;
  if (!survey.unchecked_nodes.empty()) {
    unchecked.push_back("the types, attributes and sizes of what follows a problem: " +
                        some_of(survey.unchecked_nodes));
  }
  const Target target = choose_target(options, backend, unchecked);
  const std::optional<Plan> plan =
      survey.model ? check_lowering(*survey.model, target, survey.problems, unchecked) : std::nullopt;

  print_each("problem", survey.problems);
  print_each("possibly", survey.suspicions);
  print_each("unchecked", unchecked);
  if (const size_t count = survey.problems.size(); count > 0) {
    return unsupported("{}: will not run on {}: {} problem{}", display(options.model.path), target.name,
                       count, count == 1 ? "" : "s");
  }
  fmt::print("no problem found");
  if (plan) {
    fmt::print("; it fits {}, with {} dispatches and {} bytes of memory", target.name,
               plan->dispatches.size(),
               plan->constant_bytes + plan->host_bytes + plan->arena_bytes + plan->image_bytes);
  }
  fmt::print("\n");
  return {};
}

}  // namespace vkc::cli

#include "checking/output_changes.h"

#include <cmath>

#include "commands/loading.h"
#include "core/elements.h"
#include "core/errors.h"
#include "core/text.h"

namespace vkc::cli {
namespace {

Result<Session> run_on_cpu(const Model& model, std::span<const Tensor> inputs) {
  VKC_ASSIGN(Session session, model.create_cpu_session());
  VKC_TRY(set_inputs(session, model, inputs));
  VKC_TRY(session.run());
  return session;
}

std::string change_between(const Tensor& before, const Tensor& after) {
  if (before.shape() != after.shape())
    return fmt::format("has shape {}, not {}", to_string(after.shape()), to_string(before.shape()));
  const std::vector<double> a = to_doubles(before);
  const std::vector<double> b = to_doubles(after);
  double squares = 0;
  double norm = 0;
  int64_t different = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    squares += std::pow(a[i] - b[i], 2);
    norm += a[i] * a[i];
    different += a[i] != b[i] ? 1 : 0;
  }
  if (!is_float(before.dtype())) return fmt::format("differs in {} of {} elements", different, a.size());
  return fmt::format("has a relative error of {:.1e}", squares == 0 ? 0 : std::sqrt(squares / norm));
}

}  // namespace

Result<std::vector<std::string>> output_changes(const Model& original, const Model& changed) {
  VKC_ASSIGN(const std::vector<Tensor> inputs, given_or_random_inputs(original, {}));
  VKC_ASSIGN(const Session before, run_on_cpu(original, inputs));
  VKC_ASSIGN(const Session after, run_on_cpu(changed, inputs));
  std::vector<std::string> lines;
  for (const TensorInfo& output : original.outputs()) {
    VKC_ASSIGN(const Tensor a, before.output(output.name));
    VKC_ASSIGN(const Tensor b, after.output(output.name));
    lines.push_back(fmt::format("on random inputs, {} {}", in_quotes(output.name), change_between(a, b)));
  }
  return lines;
}

}  // namespace vkc::cli

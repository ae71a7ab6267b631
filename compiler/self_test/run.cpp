#include "self_test/run.h"

#include "core/errors.h"
#include "core/text.h"
#include "gpu/context.h"
#include "model/model_access.h"
#include "model/vulkan_session.h"
#include "self_test/sample.h"
#include "vkc/self_test.h"

namespace vkc {

bool has_self_test(const Model& model) { return ModelAccess::self_test(model) != nullptr; }

Status require_self_test(const Model& model) {
  if (has_self_test(model)) return {};
  return invalid("the model has no self-test; add one with `vkc compile --self-test INPUT`");
}

Result<std::vector<Verdict>> run_self_test(const Model& model, Session& session, const Device* device,
                                           const SessionOptions& options) {
  VKC_TRY(require_self_test(model));
  const SelfTest& test = *ModelAccess::self_test(model);
  for (const SampleInput& sample : test.inputs) {
    VKC_ASSIGN(const size_t index, find_named(model.inputs(), sample.name, "input"));
    VKC_ASSIGN(Tensor tensor, restore_sample(sample, model.inputs()[index].type.dtype));
    VKC_TRY(session.set_input(sample.name, std::move(tensor)));
  }
  VKC_TRY(session.prepare());
  // The reference took this input, so if a run finds fault with it, the device has computed something wrong.
  if (const Status ran = session.run(); !ran) {
    const bool blames_data = ran.code() == StatusCode::invalid_argument;
    return Status(blames_data ? StatusCode::device_error : ran.code(), ran.message())
        .with_context("the self-test did not finish");
  }
  const bool halves = device != nullptr &&
                      uses_halves(options, default_tuning(GpuContext::of(*device)->adapter().traits.family));
  std::vector<Verdict> verdicts;
  for (const ExpectedOutput& expected : test.outputs) {
    VKC_ASSIGN(const Tensor found, session.output(model.outputs()[verdicts.size()].name));
    verdicts.push_back(judge(expected, found, halves ? expected.fp16 : expected.fp32));
  }
  return verdicts;
}

Status status_of_verdicts(const Model& model, const std::vector<Verdict>& verdicts,
                          const DeviceInfo& device) {
  std::vector<std::string> wrong;
  for (size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i].is_right) continue;
    wrong.push_back(fmt::format("output {} {}", in_quotes(model.outputs()[i].name), verdicts[i].detail));
  }
  if (wrong.empty()) return {};
  return failure(
      StatusCode::device_error,
      "the self-test failed on {}, {}: {}; do not use the model with this driver at this precision",
      device.name, device.driver, join(wrong, "; "));
}

Status self_test(const Model& model, const Device& device, const SessionOptions& options) {
  return without_exceptions([&]() -> Status {
    VKC_ASSIGN(Session session, model.create_session(device, options));
    VKC_ASSIGN(const std::vector<Verdict> verdicts, run_self_test(model, session, &device, options));
    return status_of_verdicts(model, verdicts, device.info());
  });
}

}  // namespace vkc

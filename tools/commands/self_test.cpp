// vkc self-test: the check that `vkc compile --self-test` put in a blob, as an app would run it.
#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "self_test/run.h"

namespace vkc::cli {
namespace {

Status test_blob(const Model& model, Backend& backend) {
  VKC_TRY(require_self_test(model));
  VKC_ASSIGN(Session session, backend.create_session(model));
  const Device* device = backend.options().backend == "cpu" ? nullptr : &backend.device();
  VKC_ASSIGN(const std::vector<Verdict> verdicts,
             run_self_test(model, session, device, backend.session_options()));
  fmt::print("device  {}, {}\n", backend.info().name, backend.info().driver);
  for (size_t i = 0; i < verdicts.size(); ++i) {
    fmt::print("{:8}{} {}\n", verdicts[i].is_right ? "right" : "WRONG", in_quotes(model.outputs()[i].name),
               verdicts[i].detail);
  }
  return status_of_verdicts(model, verdicts, backend.info());
}

}  // namespace

Command self_test_command(BackendOptions& backend_options) {
  const auto path = std::make_shared<std::string>();
  Command command = {"self-test", "Check that this device computes a blob's stored input right",
                     [path](Backend& backend) -> Status {
                       VKC_ASSIGN(const Model model, Model::load(*path));
                       return test_blob(model, backend).with_context(display(*path));
                     }};
  command.add("BLOB", "", "From `vkc compile --self-test`", text_into(*path)).required = true;
  add_pace(command, backend_options);
  add_backend(command, backend_options);
  return command;
}

}  // namespace vkc::cli

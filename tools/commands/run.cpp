// vkc run: input files to output files, with a summary and pictures of what the model found.
#include "commands/commands.h"
#include "commands/paced.h"
#include "commands/timing.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/signature_text.h"
#include "vision/axes.h"
#include "vision/report.h"

namespace vkc::cli {
namespace {

struct RunOptions {
  ModelOptions model;
  std::vector<std::string> inputs, settings;
  std::string output_dir;
  std::string labels;
};

Result<std::vector<Tensor>> given_or_default(const Model& model, const Inputs& inputs) {
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorInfo& info = model.inputs()[i];
    const std::optional<Input>& input = inputs[i];
    const std::optional<Tensor> tensor = input ? input->tensor : info.default_value;
    if (!tensor) {
      return invalid("input {}: expected a file of {}, found none; add --input {}=FILE", in_quotes(info.name),
                     describe_port(info), printable(info.name));
    }
    tensors.push_back(*tensor);
  }
  return tensors;
}

void note_first_photo(Run& run, const Inputs& inputs) {
  for (size_t i = 0; i < inputs.size() && !run.photo; ++i) {
    const std::optional<Input>& input = inputs[i];
    if (!input || !input->photo) continue;
    run.photo = input->photo;
    if (run.model.inputs()[i].is_image) continue;
    const Shape& shape = input->tensor.shape();
    if (const auto axes = one_picture(to_dims(shape), input_channel_axis(run.model, i, {1, 3})))
      run.stretched_to = {shape[axes->width], shape[axes->height]};
  }
}

Result<std::vector<Tensor>> run_once(const Model& model, const std::vector<Tensor>& inputs,
                                     Backend& backend) {
  const Stopwatch preparing;
  VKC_ASSIGN(Session session, backend.create_session(model));
  VKC_TRY(set_inputs(session, model, inputs));
  VKC_TRY(session.prepare());
  const double prepare_ms = preparing.milliseconds();
  const Stopwatch running;
  VKC_TRY(session.run());
  const double run_ms = running.milliseconds();

  fmt::print("device  {}, {}\n", backend.info().name, backend.info().driver);
  fmt::print("time    {:.1f} ms for the first run, after {:.1f} ms to prepare\n", run_ms, prepare_ms);
  print_pacing(session);
  return read_outputs(session, model);
}

Status run_model(const RunOptions& options, Backend& backend) {
  VKC_ASSIGN(const Model model, load_model(options.model));
  VKC_ASSIGN(const Inputs inputs, read_inputs(model, options.inputs, options.settings));
  Run run = {model};
  VKC_ASSIGN(run.labels, options.labels.empty() ? Labels() : read_labels(options.labels));
  VKC_TRY(backend.open());
  VKC_ASSIGN(const std::vector<Tensor> tensors, given_or_default(model, inputs));
  VKC_ASSIGN(run.outputs, run_once(model, tensors, backend).with_context(display(options.model.path)));
  note_first_photo(run, inputs);
  return report(run, options.output_dir);
}

}  // namespace

Command run_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<RunOptions>();
  Command command = {"run", "Run a model on files, and write its outputs",
                     [options](Backend& backend) { return run_model(*options, backend); }};
  add_model(command, options->model);
  add_inputs(command, options->inputs);
  add_settings(command, options->settings);
  command.add("--output-dir", "DIR", "Gets K_NAME.npy for output K", text_into(options->output_dir))
      .required = true;
  command.add("--labels", "FILE", "Class names, one a line", text_into(options->labels));
  add_pace(command, backend_options);
  add_backend(command, backend_options);
  return command;
}

}  // namespace vkc::cli

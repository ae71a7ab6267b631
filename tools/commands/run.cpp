// vkc run: input files to output files, with pictures and a summary for class maps.
#include "commands/commands.h"
#include "core/elements.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/labels.h"
#include "formats/npy.h"
#include "vision/axes.h"
#include "vision/class_map.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

struct RunOptions {
  ModelOptions model;
  std::vector<std::string> inputs;
  std::string output_dir;
  std::string labels;
};

/// The position keeps apart names that differ only in what is replaced or cut.
std::string file_stem(size_t position, std::string_view name) {
  constexpr size_t longest = 100;
  constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  std::string stem = fmt::format("{}_", position);
  for (const char letter : name.substr(0, longest)) stem += safe.find(letter) != safe.npos ? letter : '_';
  return stem;
}

Status write_and_report(const fs::path& path, std::string_view bytes) {
  VKC_TRY(write_file(path, std::as_bytes(std::span(bytes))));
  fmt::print("wrote   {}\n", display(path));
  return {};
}

Status write_png(const fs::path& path, const Image& image) {
  VKC_ASSIGN(const std::string bytes, encode_png(image).with_context(display(path)));
  return write_and_report(path, bytes);
}

Status write_pictures(const std::string& stem, const Tensor& classes, const Inputs& inputs) {
  const std::optional<ClassMap> map = as_class_map(classes);
  if (!map) return {};
  VKC_TRY(write_png(stem + "_mask.png", colour_mask(*map)));
  for (const std::optional<Input>& input : inputs) {
    if (input && input->photo && map->pictures == 1) {
      return write_png(stem + "_overlay.png", overlay(*map, *input->photo));
    }
  }
  return {};
}

void print_shares(const Tensor& classes, const Dim& class_count, const Labels& labels) {
  constexpr size_t most_lines = 256;
  if (!labels.empty() && class_count.is_static() && class_count != std::ssize(labels)) {
    fmt::print(stderr,
               "vkc: warning: the model has {} classes but --labels names {}; the names may be shifted\n",
               class_count.value(), labels.size());
  }
  const std::vector<ClassShare> shares = class_shares(to_ints(classes));
  for (const auto& [index, fraction] : std::span(shares).first(std::min(shares.size(), most_lines))) {
    const auto label = labels.find(index);
    fmt::print("{:7.1f}%  {}\n", 100 * fraction,
               label == labels.end() ? fmt::format("class {}", index)
                                     : fmt::format("{} (class {})", printable(label->second), index));
  }
  if (shares.size() > most_lines) fmt::print("          and {} rarer classes\n", shares.size() - most_lines);
}

Status write_outputs(const Model& model, const Session& session, const Inputs& inputs, const Labels& labels,
                     const fs::path& folder) {
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    return failure(StatusCode::io_error, "{}: cannot make this folder: {}; choose another --output-dir",
                   display(folder), error.message());
  }
  for (size_t i = 0; i < model.outputs().size(); ++i) {
    const std::string& name = model.outputs()[i].name;
    VKC_ASSIGN(const Tensor tensor, session.output(name));
    fmt::print("output  {}  {}\n", in_quotes(name), to_string(type_of(tensor)));
    const std::string stem = (folder / file_stem(i, name)).string();
    VKC_TRY(write_and_report(stem + ".npy", encode_npy(tensor)));
    if (const std::optional<Dim> count = class_count(model, i)) {
      VKC_TRY(write_pictures(stem, tensor, inputs));
      print_shares(tensor, *count, labels);
    } else if (i == 0 && !labels.empty()) {
      fmt::print(stderr, "vkc: warning: --labels needs class indices; compile the model with --add-argmax\n");
    }
  }
  return {};
}

Status run_model(const RunOptions& options, Backend& backend) {
  VKC_ASSIGN(const Model model, load_model(options.model));
  VKC_ASSIGN(const Inputs inputs, read_inputs(model, options.inputs));
  VKC_ASSIGN(const Labels labels, options.labels.empty() ? Labels() : read_labels(options.labels));

  const Stopwatch preparing;
  VKC_ASSIGN(Session session, backend.create_session(model));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto& [name, type, default_value, is_image] = model.inputs()[i];
    const std::optional<Input>& input = inputs[i];
    if (!input) {
      return invalid("input {}: expected a file of {}, found none; add --input {}=FILE", in_quotes(name),
                     to_string(type), printable(name));
    }
    VKC_TRY(session.set_input(name, input->tensor));
  }
  VKC_TRY(session.prepare().with_context(display(options.model.path)));
  const double prepare_ms = preparing.milliseconds();
  const Stopwatch running;
  VKC_TRY(session.run().with_context(display(options.model.path)));
  const double run_ms = running.milliseconds();

  fmt::print("device  {}, {}\n", backend.info().name, backend.info().driver);
  fmt::print("time    {:.1f} ms for the first run, after {:.1f} ms to prepare\n", run_ms, prepare_ms);
  return write_outputs(model, session, inputs, labels, options.output_dir);
}

}  // namespace

Command run_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<RunOptions>();
  Command command = {"run", "Run a model on files, and write its outputs",
                     [options](Backend& backend) { return run_model(*options, backend); }};
  add_model(command, options->model);
  add_inputs(command, options->inputs);
  command.add("--output-dir", "DIR", "Gets K_NAME.npy for output K", text_into(options->output_dir))
      .required = true;
  command.add("--labels", "FILE", "Class names, one a line", text_into(options->labels));
  add_backend(command, backend_options);
  return command;
}

}  // namespace vkc::cli

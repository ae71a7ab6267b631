// From the command line's file arguments to a model and its inputs.
#pragma once

#include <map>

#include "commands/options.h"
#include "formats/image.h"
#include "import.h"
#include "vkc/model.h"

namespace vkc::cli {

struct ModelOptions {
  std::string path;  ///< A blob or an ONNX file.
  std::map<std::string, Shape> shapes;
  std::vector<std::string> constants;  ///< NAME=FILE.
  std::optional<int64_t> capacity;
  std::vector<std::string> exposed, kept, dropped;  ///< Names of outputs.
  bool allow_shaders = false;
};

/// MODEL, and the flags that fix its inputs and choose its outputs.
void add_model(Command& command, ModelOptions& options);
void add_inputs(Command& command, std::vector<std::string>& inputs);
/// --set.
void add_settings(Command& command, std::vector<std::string>& settings);

bool is_named_like_model(std::string_view path);
Result<Model> load_model(const ModelOptions& options);
/// The same, going on past the problems of an ONNX file.
Result<Survey> survey_model(const ModelOptions& options);

Status check_fixed_shapes(const Model& model);

struct Input {
  Tensor tensor;
  std::optional<Image> photo;  ///< If the file was an image.
};
/// By position in Model::inputs(); empty where no file was given.
using Inputs = std::vector<std::optional<Input>>;

/// Reads [NAME=]FILE arguments. Those without a name go in order to the inputs that are left and have no
/// default. `settings` are NAME=NUMBER[,NUMBER...].
Result<Inputs> read_inputs(const Model& model, const std::vector<std::string>& arguments,
                           const std::vector<std::string>& settings = {});

/// Inputs that no argument names take their defaults, or else are seeded random numbers.
Result<std::vector<Tensor>> given_or_random_inputs(const Model& model,
                                                   const std::vector<std::string>& arguments);

/// `inputs` are in the model's order.
Status set_inputs(Session& session, const Model& model, std::span<const Tensor> inputs);
Result<std::vector<Tensor>> read_outputs(const Session& session, const Model& model);
/// Sets the inputs, runs, and reads the outputs.
Result<std::vector<Tensor>> run_on(Session& session, const Model& model, std::span<const Tensor> inputs);

}  // namespace vkc::cli

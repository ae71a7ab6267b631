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

/// Converts elements, unless that would change an integer or overflow a float.
Result<Tensor> convert_safely(const Tensor& tensor, DType dtype);

/// Its type, and whether it is an image or has a default.
std::string describe_port(const TensorInfo& info);
/// One line for each input and each output.
void print_signature(const Model& model);

}  // namespace vkc::cli

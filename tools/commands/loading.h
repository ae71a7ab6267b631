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
};

/// MODEL, --shape, --constant and --capacity.
void add_model(Command& command, ModelOptions& options);
void add_inputs(Command& command, std::vector<std::string>& inputs);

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

/// Reads [NAME=]FILE arguments. Those without a name go to the inputs that are left, in order.
Result<Inputs> read_inputs(const Model& model, const std::vector<std::string>& arguments);

/// Inputs that no argument names are seeded random numbers.
Result<std::vector<Tensor>> given_or_random_inputs(const Model& model,
                                                   const std::vector<std::string>& arguments);

/// `inputs` are in the model's order.
Status set_inputs(Session& session, const Model& model, std::span<const Tensor> inputs);

/// Converts elements, unless that would change an integer or overflow a float.
Result<Tensor> convert_safely(const Tensor& tensor, DType dtype);

/// One line for each input and each output.
void print_signature(const Model& model);

}  // namespace vkc::cli

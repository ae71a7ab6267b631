// From the command line's files and settings to a model's inputs, and from those to a session.
#pragma once

#include <map>

#include "commands/options.h"
#include "formats/image.h"
#include "vkc/model.h"

namespace vkc::cli {

void add_inputs(Command& command, std::vector<std::string>& inputs);
/// --set.
void add_settings(Command& command, std::vector<std::string>& settings);

/// Reads the NAME=FILE arguments of --constant.
Result<std::map<std::string, Tensor>> read_constants(const std::vector<std::string>& arguments);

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

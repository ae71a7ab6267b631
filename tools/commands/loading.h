// From the command line's MODEL and its flags to a model.
#pragma once

#include <map>

#include "commands/options.h"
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

bool is_named_like_model(std::string_view path);
Result<Model> load_model(const ModelOptions& options);
/// The same, going on past the problems of an ONNX file.
Result<Survey> survey_model(const ModelOptions& options);

Status check_fixed_shapes(const Model& model);

}  // namespace vkc::cli

// An ONNX file as plain structs. What vkc cannot hold is kept as a failure, for whatever uses it to report.
#pragma once

#include <filesystem>
#include <map>
#include <tuple>
#include <variant>

#include "common/attributes.h"

namespace vkc::onnx {

struct FileGraph;
using Subgraph = std::shared_ptr<const FileGraph>;

/// In a function's body: the caller's attribute of this name.
struct AttributeReference {
  std::string name;
};

using FileAttribute = std::variant<Status, int64_t, double, std::string, Tensor, Ints, Floats, Words,
                                   Subgraph, AttributeReference>;
using FileAttributes = std::map<std::string, FileAttribute, std::less<>>;

/// The standard domain is "", however the file spells it.
struct OperatorId {
  std::string domain;
  std::string type;
  std::string overload;

  friend bool operator<(const OperatorId& a, const OperatorId& b) {
    return std::tie(a.domain, a.type, a.overload) < std::tie(b.domain, b.type, b.overload);
  }
};

struct FileNode {
  std::string name;
  OperatorId op;
  Words inputs;  ///< "" for one that is left out; outputs likewise.
  Words outputs;
  FileAttributes attributes;
};

/// Its name, or else its first output's.
const std::string& label_of(const FileNode& node);

struct FileInput {
  std::string name;
  Result<DType> dtype;
  std::optional<Dims> dims;  ///< Empty if the file does not give the rank.
};

struct FileGraph {
  std::vector<FileInput> inputs;  ///< Older files list their initialisers here too.
  std::map<std::string, Result<Tensor>> initializers;
  std::vector<FileNode> nodes;
  Words outputs;
};

struct FileFunction {
  Words inputs;
  FileGraph body;
  Words attribute_names;
  FileAttributes defaults;
  int64_t opset = 0;
};

struct ModelFile {
  FileGraph graph;
  int64_t opset = 0;  ///< Of the standard domain; 0 if the file does not import it.
  std::map<OperatorId, FileFunction> functions;
};

/// Failures start with the path.
Result<ModelFile> read_model_file(const std::filesystem::path& path);

/// The type that ONNX numbers `code`.
Result<DType> element_type(int64_t code);

}  // namespace vkc::onnx

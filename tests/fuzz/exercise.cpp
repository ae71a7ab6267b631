#include "fuzz/exercise.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "blob/blob.h"
#include "blobs/fixed_inputs.h"
#include "control/control.h"
#include "core/errors.h"
#include "cpu/interpreter.h"
#include "cpu/work.h"
#include "formats/npy.h"
#include "fuzz/memory_cap.h"
#include "import.h"
#include "ir/symbols.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "passes/passes.h"
#include "passes/specialize.h"
#include "self_test/run.h"

namespace vkc::fuzz {
namespace {

namespace fs = std::filesystem;

/// A larger graph is planned but not run.
constexpr double most_reference_steps = 100'000;

/// Where a refusal would be a fault in vkc.
Status must_succeed(std::string_view step, const Status& status) {
  if (status.ok() || status.code() == StatusCode::out_of_memory) return status;
  return failure(StatusCode::internal, "{}: {}", step, status.message());
}

/// A stand-in for the things that a file's bytes do not decide, and which a replay must choose alike.
template <class T, size_t count>
const T& choice_for(size_t file_size, const std::array<T, count>& choices) {
  return choices[file_size % count];
}

LowerOptions lower_options(size_t file_size) {
  using enum GpuFamily;
  const GpuFamily family = choice_for(file_size, std::array{generic, adreno, mali, nvidia, lavapipe});
  LowerOptions options = {{.family = family}, default_tuning(family)};
  options.halves = options.device.fp16_arithmetic = family == adreno || family == mali || family == nvidia;
  if (family == lavapipe) options.device.max_loop_iterations = 65535;
  if (family == mali) options.tuning.separable_slices = 8;
  if (family == generic) options.tuning.winograd_channels = 4;
  if (family == nvidia) {
    options.device.matrix_side = options.tuning.matrix_depth = 8;
    options.device.subgroup_size = 32;
  }
  return options;
}

Status check_bindings(const Plan& plan) {
  for (const Dispatch& dispatch : plan.dispatches) {
    for (const Binding& binding : dispatch.bindings) {
      if (binding.first_byte >= 0 && binding.bytes > 0 &&
          binding.first_byte + binding.bytes <= plan.resources.at(binding.resource).bytes)
        continue;
      return failure(StatusCode::internal, "{} binds bytes that its resource lacks", dispatch.label);
    }
  }
  return {};
}

/// With each size that depends on data at its capacity.
double steps_of(const Graph& graph, SymbolValues capacities) {
  double steps = 0;
  for (const Node& node : graph.nodes()) {
    if (const std::optional<std::string> symbol = defined_symbol(node))
      capacities[*symbol] = bounds_of(node.op.as<op::Size>()->capacity, capacities).high;
    std::array sides = {graph.types(node.inputs), graph.types(node.outputs)};
    for (Types& types : sides) {
      for (TensorType& type : types) {
        for (Dim& dim : type.dims) dim = bounds_of(dim, capacities).high;
        if (!is_static(type.dims) || !check_dims(type.dims)) return most_reference_steps;
      }
    }
    constexpr double steps_for_any_node = 100;
    steps += steps_for_any_node + reference_steps(node.op, sides[0], sides[1]);
    const auto* loop = node.op.as<op::Loop>();
    const Dim trips = loop != nullptr ? max(bounds_of(loop->limit, capacities).high, 1) : 1;
    if (!trips.is_static()) return most_reference_steps;
    for (const Body& body : node.bodies)
      steps += static_cast<double>(trips.value()) * (steps_for_any_node + steps_of(*body, capacities));
  }
  return steps;
}

Status run_if_small(const Graph& graph) {
  if (steps_of(graph, {}) >= most_reference_steps) return {};
  VKC_ASSIGN(const Tensors inputs, fixed_inputs(graph, 0));
  VKC_ASSIGN(const Tensors outputs, interpret(graph, inputs));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const TensorType& promised = graph.type(graph.outputs()[i].id);
    if (is_static(promised.dims) && type_of(outputs[i]) != promised) {
      return failure(StatusCode::internal, "expected an output of {}, found {}", to_string(promised),
                     to_string(type_of(outputs[i])));
    }
  }
  return {};
}

/// What sessions of both back ends do.
Status use_graph(const Graph& graph, size_t file_size) {
  const int64_t size = choice_for(file_size, std::array{4, 6, 1, 5, 0, 16, 4});
  VKC_ASSIGN(const Graph specialized, specialize(graph, fixed_shapes(graph, size)));
  stop_at_fault(without_exceptions([&]() -> Status {
    VKC_ASSIGN(const Plan plan, lower(specialized, lower_options(file_size)));
    return check_bindings(plan);
  }));
  return run_if_small(specialized);
}

Status self_test_if_small(const Model& model) {
  if (steps_of(ModelAccess::graph(model), {}) >= most_reference_steps) return {};
  VKC_ASSIGN(Session session, model.create_cpu_session());
  return run_self_test(model, session, nullptr, {}).status();
}

/// Holds the model as a file, with weights beside it.
class ModelFolder {
 public:
  ModelFolder() {
    fs::create_directory(path_);
    write("weights.bin", std::string(256, '\x01'));
  }
  ModelFolder(const ModelFolder&) = delete;
  ModelFolder& operator=(const ModelFolder&) = delete;
  ~ModelFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path write(const fs::path& name, std::string_view bytes) const {
    // Some file systems wait for the disk when a file is overwritten.
    fs::remove(path_ / name);
    if (!(std::ofstream(path_ / name, std::ios::binary) << bytes << std::flush))
      stop_at_fault(failure(StatusCode::internal, "cannot write in {}", path_.string()));
    return path_ / name;
  }

 private:
  fs::path path_ = fs::temp_directory_path() / fmt::format("vkc-fuzz-{}", getpid());
};

template <class Body>
Status with_little_memory(const Body& body) {
  const MemoryCap cap;
  return without_exceptions(body);
}

}  // namespace

Status exercise_onnx(std::string_view bytes) {
  static const ModelFolder folder;
  const fs::path path = folder.write("model.onnx", bytes);
  return with_little_memory([&]() -> Status {
    // With a small capacity, loops are short enough to run.
    const OnnxOptions options = {.capacity = bytes.size() % 3 == 0 ? std::nullopt : std::optional(24)};
    const Result<Model> model = import_onnx(path, options);
    stop_at_fault(model.status());
    if (!model && bytes.size() % 4 == 0) stop_at_fault(survey_onnx(path, options).status());
    VKC_TRY(model);
    VKC_ASSIGN(const std::vector<std::byte> blob, write_blob(ModelAccess::graph(*model)));
    const Result<Graph> loaded = read_blob(blob);
    VKC_TRY(must_succeed("loading what was imported", loaded.status()));
    return use_graph(*loaded, bytes.size());
  });
}

Status exercise_blob(std::string_view bytes) {
  return with_little_memory([&]() -> Status {
    VKC_ASSIGN(const Model model,
               Model::load_from_memory(std::as_bytes(std::span(bytes)), {.allow_shaders = true}));
    // The size of a blob's graph is padded, so its checksum chooses.
    const size_t choice = std::hash<std::string_view>()(bytes.substr(24, 8)) % 1000;
    const Graph& graph = ModelAccess::graph(model);
    if (ModelAccess::self_test(model) != nullptr) stop_at_fault(self_test_if_small(model));
    if (choice % 3 != 0) return use_graph(graph, choice);
    // An app that adds to a model optimises it again.
    VKC_ASSIGN(const Graph optimized, optimize(graph));
    return use_graph(optimized, choice);
  });
}

Status exercise_npy(std::string_view bytes) {
  return with_little_memory([&]() -> Status {
    VKC_ASSIGN(const Tensor tensor, cli::decode_npy(bytes));
    const Result<Tensor> again = cli::decode_npy(cli::encode_npy(tensor));
    VKC_TRY(must_succeed("reading what was written", again.status()));
    const std::span<const std::byte> elements = tensor.bytes();
    if (type_of(*again) == type_of(tensor) &&
        std::equal(elements.begin(), elements.end(), again->bytes().begin()))
      return {};
    return failure(StatusCode::internal, "a tensor changed on being written and read");
  });
}

void stop_at_fault(const Status& status) {
  if (status.code() != StatusCode::internal) return;
  std::fprintf(stderr, "fault: %s\n", status.message().c_str());
  std::abort();
}

}  // namespace vkc::fuzz

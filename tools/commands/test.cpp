// vkc test: ONNX test folders, each a model.onnx with test_data_set_N/{input,output}_K.pb.
#include "checking/tolerance.h"
#include "commands/commands.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "file/tensor_file.h"
#include "import.h"
#include "vkc/onnx.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

struct TestOptions {
  std::vector<std::string> folders;
  Tolerance tolerance;  ///< For cases without a tolerance.json.
};

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

Paths subfolders(const fs::path& folder) {
  Paths found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.is_directory(ignored)) found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end());
  return found;
}

Paths data_sets_of(const fs::path& folder) {
  Paths sets = subfolders(folder);
  std::erase_if(sets,
                [](const fs::path& set) { return !set.filename().string().starts_with("test_data_set"); });
  return sets;
}

/// Half a case counts, so that it fails instead of going unnoticed. The depth bounds loops of links.
void find_cases(const fs::path& folder, int depth, Paths& cases) {
  if (is_there(folder / "model.onnx") || !data_sets_of(folder).empty()) {
    cases.push_back(folder.has_filename() ? folder : folder.parent_path());
  } else if (depth > 0) {
    for (const fs::path& inner : subfolders(folder)) find_cases(inner, depth - 1, cases);
  }
}

Result<std::vector<Tensor>> read_numbered(const fs::path& data_set, std::string_view prefix) {
  std::vector<Tensor> tensors;
  while (true) {
    const fs::path path = data_set / fmt::format("{}_{}.pb", prefix, tensors.size());
    if (!is_there(path)) return tensors;
    VKC_ASSIGN(tensors.emplace_back(), read_onnx_tensor(path));
  }
}

/// The zeros of a spectrum come from cancellation, so their error grows with its peak.
Tolerance for_output(Tolerance tolerance, const Tensor& want, const std::vector<std::string>& operators) {
  const auto is_fourier = [](const std::string& type) { return type == "DFT" || type == "STFT"; };
  if (tolerance.rule == Tolerance::Rule::each_element &&
      std::any_of(operators.begin(), operators.end(), is_fourier))
    tolerance.absolute *= largest_magnitude(want);
  return tolerance;
}

/// One case. Its model and session serve every data set, unless a frozen input changes.
class CaseRunner {
 public:
  CaseRunner(fs::path folder, Backend& backend) : folder_(std::move(folder)), backend_(backend) {}

  Status run(Tolerance tolerance) {
    if (const fs::path file = folder_ / "tolerance.json"; is_there(file)) {
      VKC_ASSIGN(tolerance, read_tolerance(file));
    }
    const Paths data_sets = data_sets_of(folder_);
    if (data_sets.empty()) return invalid("expected a folder test_data_set_0, found none");
    for (const fs::path& data_set : data_sets) {
      VKC_TRY(run_inputs(data_set));
      VKC_TRY(check_outputs(data_set, tolerance));
    }
    return {};
  }

  bool gave_wrong_answer() const { return gave_wrong_answer_; }

  /// Shows a case that was folded away, or that passed only with frozen inputs.
  std::string summary() const {
    if (!loaded_) return "";
    const Plan* plan = plan_of(loaded_->session);
    std::string text = plan != nullptr ? fmt::format("  {} dispatches", plan->dispatches.size()) : "";
    if (!loaded_->import.frozen.empty()) text += "  frozen: " + printable(join(loaded_->import.frozen));
    return text;
  }

 private:
  struct Loaded {
    FrozenImport import;
    Session session;
    std::vector<Tensor> inputs;

    bool is_frozen(size_t input) const {
      return std::count(import.frozen.begin(), import.frozen.end(), import.input_names[input]) > 0;
    }
    bool serves(const std::vector<Tensor>& others) const {
      if (others.size() != inputs.size()) return false;
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (is_frozen(i) && !check_close(others[i], inputs[i], {Tolerance::Rule::norm, 0, 0})) return false;
      }
      return true;
    }
  };

  Status run_inputs(const fs::path& data_set) {
    const fs::path model = folder_ / "model.onnx";
    const Result<std::vector<Tensor>> inputs = read_numbered(data_set, "input");
    if (!inputs) {
      // The importer names the input whose type is not supported, which says more than its file does.
      VKC_TRY(import_onnx(model));
      return inputs.status();
    }
    if (!loaded_ || !loaded_->serves(*inputs)) {
      loaded_.reset();
      VKC_ASSIGN(FrozenImport import, import_freezing_structure(model, *inputs));
      if (import.input_names.size() != inputs->size()) {
        return invalid("{}: expected {} input files, found {}", display(data_set), import.input_names.size(),
                       inputs->size());
      }
      VKC_ASSIGN(Session session, backend_.create_session(import.model));
      loaded_ = std::make_unique<Loaded>(Loaded{std::move(import), std::move(session), *inputs});
    }
    for (size_t i = 0; i < inputs->size(); ++i) {
      if (!loaded_->is_frozen(i))
        VKC_TRY(loaded_->session.set_input(loaded_->import.input_names[i], (*inputs)[i]));
    }
    return loaded_->session.run();
  }

  Status check_outputs(const fs::path& data_set, const Tolerance& tolerance) {
    VKC_ASSIGN(const std::vector<Tensor> expected, read_numbered(data_set, "output"));
    const std::vector<TensorInfo>& outputs = loaded_->import.model.outputs();
    if (expected.size() != outputs.size()) {
      return invalid("{}: expected {} output files, found {}", display(data_set), outputs.size(),
                     expected.size());
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      VKC_ASSIGN(const Tensor found, loaded_->session.output(outputs[i].name));
      const Status close =
          check_close(found, expected[i], for_output(tolerance, expected[i], loaded_->import.operators));
      gave_wrong_answer_ = !close;
      VKC_TRY(close.with_context(
          fmt::format("{}: output {}", display(data_set.filename()), in_quotes(outputs[i].name))));
    }
    return {};
  }

  fs::path folder_;
  Backend& backend_;
  std::unique_ptr<Loaded> loaded_;
  bool gave_wrong_answer_ = false;
};

struct Tally {
  size_t passed = 0, refused = 0, wrong = 0;
};

/// A fault in vkc or the driver counts as wrong, since a refusal is deliberate.
void run_case(const fs::path& folder, const Tolerance& tolerance, Backend& backend, Tally& tally) {
  const size_t earlier_messages = backend.validation_messages();
  CaseRunner runner(folder, backend);
  Status status = without_exceptions([&] { return runner.run(tolerance); });
  if (backend.validation_messages() > earlier_messages) {
    status = failure(StatusCode::internal, "the validation layer objected");
  }
  if (status) {
    ++tally.passed;
    fmt::print("passed{}\n", runner.summary());
    return;
  }
  using enum StatusCode;
  const StatusCode code = status.code();
  const bool wrong = runner.gave_wrong_answer() || code == internal || code == device_error ||
                     code == device_lost || code == pipeline_failed;
  ++(wrong ? tally.wrong : tally.refused);
  fmt::print("{}  {}\n", wrong ? "WRONG" : "refused", status.message());
}

Status test_folders(const TestOptions& options, Backend& backend) {
  Paths cases;
  for (const std::string& folder : options.folders) {
    const size_t before = cases.size();
    find_cases(folder, 3, cases);
    if (cases.size() > before) continue;
    return invalid(
        "{}: expected a folder with model.onnx and test_data_set_0, or a folder of those, found {}",
        display(folder), is_there(folder) ? "no case in it" : "nothing there; check the path");
  }
  VKC_TRY(backend.open());
  fmt::print("device  {}, {}\n", backend.info().name, backend.info().driver);
  Tally tally;
  for (size_t i = 0; i < cases.size(); ++i) {
    // The name goes out first, so that a case that hangs the driver shows.
    fmt::print("[{}/{}] {}: ", i + 1, cases.size(), display(cases[i].filename()));
    std::fflush(stdout);
    run_case(cases[i], options.tolerance, backend, tally);
  }
  fmt::print("{} passed, {} refused, {} wrong\n", tally.passed, tally.refused, tally.wrong);
  if (tally.passed == cases.size()) return {};
  return invalid("{} of {} cases did not pass", cases.size() - tally.passed, cases.size());
}

}  // namespace

Command test_command(BackendOptions& backend_options) {
  const auto options = std::make_shared<TestOptions>();
  Command command = {"test", "Check ONNX test folders against their answers",
                     [options](Backend& backend) { return test_folders(*options, backend); }};
  command.add("DIR", "", "A test folder, or a folder of them", texts_into(options->folders), Arity::list)
      .required = true;
  const auto add_bound = [&](const char* flag, std::string_view kind, double& bound) {
    command.add(flag, "X", fmt::format("{} tolerance, without a tolerance.json (default {})", kind, bound),
                number_into(bound, 0));
  };
  add_bound("--rtol", "Relative", options->tolerance.relative);
  add_bound("--atol", "Absolute", options->tolerance.absolute);
  add_backend(command, backend_options);
  return command;
}

}  // namespace vkc::cli

#include "commands/paced.h"

#include "core/text.h"
#include "formats/warning.h"
#include "frames/scheduler_state.h"

namespace vkc::cli {

Result<Session> PacedEngine::create_session(const Model& model, const Device& device,
                                            const SessionOptions& options, Pace pace) {
  VKC_ASSIGN(Stream stream, model.create_stream(device, {.slots = 2}, options));
  return SessionAccess::create({model.inputs(), model.outputs()},
                               std::make_unique<PacedEngine>(model, std::move(stream), pace));
}

PacedEngine* PacedEngine::of(const Session& session) {
  return dynamic_cast<PacedEngine*>(&SessionAccess::engine(session));
}

PacedEngine::PacedEngine(Model model, Stream stream, Pace pace)
    : model_(std::move(model)), stream_(std::move(stream)), pace_(pace) {
  StreamAccess::state(stream_.scheduler()).on_chunk = [this](const ChunkReport& report) {
    TimedChunk& chunk = chunks_.emplace_back(TimedChunk{report.start_ms, report.ms});
    for (size_t i = 0; i < report.chunk.slices.size(); ++i)
      chunk.slices.push_back({report.chunk.slices[i].span, report.slice_ms.empty() ? 0 : report.slice_ms[i]});
  };
}

Status PacedEngine::prepare(std::span<const Shape> input_shapes) {
  std::map<std::string, Shape> shapes;
  for (size_t i = 0; i < input_shapes.size(); ++i) shapes[model_.inputs()[i].name] = input_shapes[i];
  return stream_.prepare(shapes);
}

Status PacedEngine::run(std::span<const Tensor> inputs, std::vector<Tensor>& outputs) {
  chunks_.clear();
  for (size_t i = 0; i < inputs.size(); ++i) VKC_TRY(stream_.set_input(model_.inputs()[i].name, inputs[i]));
  VKC_TRY(stream_.submit(++runs_));
  for (;;) {
    VKC_TRY(stream_.advance(pace_));
    VKC_TRY(stream_.scheduler().wait());
    const std::optional<StreamResult> result = stream_.latest();
    if (!result || result->tag() != runs_) continue;
    for (size_t i = 0; i < outputs.size(); ++i) {
      VKC_ASSIGN(outputs[i], result->read(model_.outputs()[i].name));
    }
    return {};
  }
}

const Plan* PacedEngine::plan() const {
  const std::shared_ptr<const StreamPlan> current = StreamAccess::current_plan(stream_);
  return current != nullptr ? &current->plan() : nullptr;
}

std::vector<std::string> PacedEngine::describe(Span span) const {
  const std::shared_ptr<const StreamPlan> current = StreamAccess::current_plan(stream_);
  std::vector<std::string> lines;
  current->costs.for_each_piece(span, [&](size_t dispatch, Span piece) {
    const Span whole = current->costs.span_of(dispatch);
    const auto percent = [&](Position position) {
      return 100 * (position - whole.from) / (whole.to - whole.from);
    };
    std::string& line =
        lines.emplace_back(fmt::format("{} {}", dispatch, current->plan().dispatches[dispatch].label));
    if (piece.from != whole.from || piece.to != whole.to)
      line += fmt::format(" ({}-{}%)", percent(piece.from), percent(piece.to));
  });
  return lines;
}

std::vector<std::string> PacedEngine::shortfalls() const {
  std::vector<std::string> lines;
  if (pace_.kind() == Pace::Kind::frames_per_result && static_cast<double>(chunks_.size()) < pace_.amount())
    lines.push_back(
        fmt::format("this run can be split into {} chunks, not {}", chunks_.size(), pace_.amount()));
  if (const Result<Forecast> forecast = stream_.forecast(pace_)) {
    for (const std::string& label : forecast->too_heavy)
      lines.push_back(fmt::format("{} cannot be split to fit {} ms", label, pace_.amount()));
  }
  return lines;
}

double total_ms(const TimedRun& run) {
  double total = 0;
  for (const TimedChunk& chunk : run) total += chunk.ms;
  return total;
}

double longest_ms(const TimedRun& run) { return std::ranges::max(run, {}, &TimedChunk::ms).ms; }

void print_pacing(const Session& session) {
  const PacedEngine* engine = PacedEngine::of(session);
  if (engine == nullptr) return;
  const TimedRun& run = engine->latest_run();
  fmt::print("chunks  {}, of {:.2f} ms in all and {:.2f} ms at most\n", run.size(), total_ms(run),
             longest_ms(run));
  print_shortfalls(*engine);
}

void print_shortfalls(const PacedEngine& engine) {
  constexpr size_t most_lines = 5;
  const std::vector<std::string> lines = engine.shortfalls();
  for (size_t i = 0; i < std::min(lines.size(), most_lines); ++i) warn(lines[i]);
  if (lines.size() > most_lines)
    warn(fmt::format("nor can {} more dispatches; raise --budget-ms", lines.size() - most_lines));
}

}  // namespace vkc::cli

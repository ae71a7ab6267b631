#include "picture/page.h"

#include <set>

#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/json.h"
#include "formats/signature_text.h"
#include "frames/pacer.h"
#include "frames/workload.h"
#include "page_text.h"

namespace vkc::cli {
namespace {

/// What plan.js reads. A list that would be empty is left out.
class PageData {
 public:
  explicit PageData(const PageSubject& subject) : subject_(subject), plan_(subject.plan) {
    add_summary();
    add_ports("inputs", subject.model.inputs(), plan_.inputs);
    add_ports("outputs", subject.model.outputs(), plan_.outputs);
    for (size_t i = 0; i < plan_.dispatches.size(); ++i) add_dispatch(i);
    add_tensors();
    add_chunks();
  }

  /// With no "<", so that no name can end the script element that holds it.
  std::string json() const {
    std::string text;
    for (const char c : to_json(entries_)) c == '<' ? text.append("\\u003c") : text.append(1, c);
    return text;
  }

 private:
  void add(const std::string& place, std::initializer_list<JsonEntry> members) {
    for (const JsonEntry& member : members) entries_.push_back({place + "/" + member.pointer, member.value});
  }

  void add_summary() {
    add("", {{"title", subject_.title},
             {"plannedFor", subject_.planned_for},
             {"timedOn", subject_.timed_on},
             {"notes", plan_.notes},
             {"jumps", std::ssize(plan_.jumps)},
             {"weightBytes", plan_.constant_bytes},
             {"portBytes", plan_.host_bytes},
             {"scratchBytes", plan_.arena_bytes + plan_.image_bytes},
             {"peakBytes", plan_.peak_live_bytes}});
    if (subject_.pace.kind() == Pace::Kind::budget) add("", {{"budgetMs", subject_.pace.amount()}});
  }

  void add_ports(std::string_view role, const std::vector<TensorInfo>& infos,
                 const std::vector<HostTensor>& tensors) {
    for (size_t i = 0; i < infos.size(); ++i) {
      add(fmt::format("/{}/{}", role, i), {{"name", printable(infos[i].name)},
                                           {"type", describe_port(infos[i])},
                                           {"tensor", int64_t{tensors[i].resource}}});
    }
  }

  void add_dispatch(size_t index) {
    const Dispatch& dispatch = plan_.dispatches[index];
    const std::string place = fmt::format("/dispatches/{}", index);
    add(place, {{"label", dispatch.label},
                {"kernel", std::string(dispatch.kernel->name)},
                {"nodes", dispatch.origins},
                {"flops", dispatch.flops},
                {"bytes", bound_bytes(dispatch)},
                {"ms", subject_.costs.ms(subject_.costs.span_of(index))}});
    std::set<ResourceId> reads, writes;
    for (size_t i = 0; i < dispatch.bindings.size(); ++i) {
      const ResourceId id = dispatch.bindings[i].resource;
      if (plan_.resources[id].role == Resource::Role::constant) continue;
      (dispatch.kernel->bindings[i].writes ? writes : reads).insert(id);
    }
    // In a JSON pointer, "-" is the end of a list.
    for (const int64_t id : reads) add(place, {{"reads/-", id}});
    for (const int64_t id : writes) add(place, {{"writes/-", id}});
  }

  void add_tensors() {
    // Images that have an arena of their own are drawn above the other.
    const int64_t images_start = plan_.image_bytes > 0 ? plan_.arena_bytes : 0;
    for (size_t id = 0; id < plan_.resources.size(); ++id) {
      const Resource& resource = plan_.resources[id];
      if (resource.role != Resource::Role::scratch) continue;
      add(fmt::format("/scratch/{}", id),
          {{"bytes", resource.bytes},
           {"offset", resource.place + (resource.image ? images_start : 0)},
           {"storage",
            fmt::format("{}{}", resource.image ? "image" : "buffer", resource.halves ? ", fp16" : "")}});
    }
  }

  void add_chunks() {
    const CostModel& costs = subject_.costs;
    const std::vector<ForecastChunk> chunks = forecast_chunks(costs, plan_.jumps, subject_.pace);
    for (size_t i = 0; i < chunks.size(); ++i) {
      add(fmt::format("/chunks/{}", i), {{"overruns", int64_t{chunks[i].overruns}}});
      size_t count = 0;
      costs.for_each_piece(chunks[i].span, [&](size_t dispatch, Span piece) {
        add(fmt::format("/chunks/{}/pieces/{}", i, count++),
            {{"dispatch", static_cast<int64_t>(dispatch)}, {"ms", costs.ms(piece)}});
      });
    }
  }

  const PageSubject& subject_;
  const Plan& plan_;
  std::vector<JsonEntry> entries_;
};

}  // namespace

Status write_page(const std::filesystem::path& path, const PageSubject& subject) {
  constexpr std::string_view gap = "PLAN_AS_JSON";
  std::string page(page_text);
  page.replace(page.find(gap), gap.size(), PageData(subject).json());
  return write_file(path, std::as_bytes(std::span(page)));
}

}  // namespace vkc::cli

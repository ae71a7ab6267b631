#include "vkc/c/stream.h"

#include "conversions.h"
#include "handles.h"

using namespace vkc;
using namespace vkc::c;

namespace {

StreamOptions stream_options(const vkc_stream_options& given) {
  StreamOptions options;
  if (given.frame_input != nullptr) options.frame_input = given.frame_input;
  options.priority = or_default(given.priority, options.priority);
  options.slots = or_default(given.slots, options.slots);
  for (const vkc_feedback& pair : list(given.feedback, given.feedback_count, "feedback")) {
    options.feedback.push_back(
        {std::string(text(pair.output, "feedback.output")), std::string(text(pair.input, "feedback.input"))});
  }
  for (const vkc_draw& draw : list(given.draws, given.draw_count, "draws")) {
    StreamOptions::Draw& added = options.draws.emplace_back();
    added.output = text(draw.output, "draws.output");
    added.vertices = or_default(draw.vertices, added.vertices);
  }
  return options;
}

template <class Find>
vkc_status give_if_any(const char* call, vkc_result** result, Find find) {
  return guard(call, [&] {
    need(result, "result") = nullptr;
    if (std::optional<StreamResult> found = find()) *result = new vkc_result(*std::move(found));
  });
}

}  // namespace

vkc_status vkc_scheduler_create(vkc_device* device, const vkc_scheduler_options* options,
                                vkc_scheduler** scheduler) {
  return give(__func__, scheduler, [&] {
    const vkc_scheduler_options given = read_options(options);
    return Scheduler::create(use(device, "device"),
                             {or_default(given.frames_in_flight, SchedulerOptions().frames_in_flight),
                              given.avoid_timestamps == 0});
  });
}

vkc_status vkc_scheduler_advance(vkc_scheduler* scheduler, vkc_pace pace, double amount) {
  return guard(__func__, [&] { must(use(scheduler, "scheduler").advance(pace_from(pace, amount))); });
}

vkc_status vkc_scheduler_frames_complete(vkc_scheduler* scheduler, int64_t frame) {
  return guard(__func__, [&] { use(scheduler, "scheduler").frames_complete(frame); });
}

vkc_status vkc_scheduler_wait(vkc_scheduler* scheduler) {
  return guard(__func__, [&] { must(use(scheduler, "scheduler").wait()); });
}

vkc_status vkc_stream_create(vkc_model* model, vkc_scheduler* scheduler, const vkc_stream_options* options,
                             vkc_stream** stream) {
  return give(__func__, stream, [&] {
    const vkc_stream_options given = read_options(options);
    return use(model, "model")
        .create_stream(use(scheduler, "scheduler"), stream_options(given), session_from(given.precision));
  });
}

vkc_status vkc_stream_prepare(vkc_stream* stream, const vkc_named_shape* inputs, int32_t count) {
  return guard(__func__, [&] { must(use(stream, "stream").prepare(shapes_from(inputs, count))); });
}

vkc_status vkc_stream_prepare_image(vkc_stream* stream, int32_t width, int32_t height) {
  return guard(__func__,
               [&] { must(use(stream, "stream").prepare(ImageLayout{.width = width, .height = height})); });
}

vkc_status vkc_stream_set_input(vkc_stream* stream, const char* name, vkc_tensor* tensor) {
  return guard(__func__, [&] {
    const auto set = [&](const auto& any) { must(use(stream, "stream").set_input(text(name, "name"), any)); };
    std::visit(set, use(tensor, "tensor"));
  });
}

vkc_status vkc_stream_set_image(vkc_stream* stream, const char* name, const vkc_image* image) {
  return guard(__func__,
               [&] { must(use(stream, "stream").set_input(text(name, "name"), image_from(image))); });
}

vkc_status vkc_stream_submit(vkc_stream* stream, vkc_tensor* frame, uint64_t tag) {
  return guard(__func__, [&] {
    Stream& target = use(stream, "stream");
    const auto offer = [&](const auto& any) { return target.submit(any, tag); };
    must(frame != nullptr ? std::visit(offer, frame->held) : target.submit(tag));
  });
}

vkc_status vkc_stream_submit_image(vkc_stream* stream, const vkc_image* frame, uint64_t tag) {
  return guard(__func__, [&] { must(use(stream, "stream").submit(image_from(frame), tag)); });
}

vkc_status vkc_stream_latest(vkc_stream* stream, vkc_result** result) {
  return give_if_any(__func__, result, [&] { return use(stream, "stream").latest(); });
}

vkc_status vkc_stream_lease(vkc_stream* stream, int64_t frame, vkc_result** result) {
  return give_if_any(__func__, result, [&] { return use(stream, "stream").latest(frame); });
}

vkc_status vkc_stream_cancel(vkc_stream* stream) {
  return guard(__func__, [&] { use(stream, "stream").cancel(); });
}

vkc_status vkc_stream_reset_feedback(vkc_stream* stream) {
  return guard(__func__, [&] { use(stream, "stream").reset_feedback(); });
}

vkc_status vkc_stream_get_stats(vkc_stream* stream, vkc_stream_stats* stats) {
  return guard(__func__, [&] {
    const StreamStats now = use(stream, "stream").stats();
    write_struct(stats, "stats",
                 {.display_rate = now.display_rate,
                  .result_rate = now.result_rate,
                  .delay_ms = now.delay.count(),
                  .submitted = now.submitted,
                  .results = now.results,
                  .dropped = now.dropped,
                  .overruns = now.overruns});
  });
}

vkc_status vkc_stream_forecast(vkc_stream* stream, vkc_pace pace, double amount, vkc_forecast* forecast) {
  return guard(__func__, [&] {
    const Forecast expected = must(use(stream, "stream").forecast(pace_from(pace, amount)));
    write_struct(forecast, "forecast",
                 {.frames_per_result = expected.frames_per_result,
                  .gpu_ms = expected.gpu_time.count(),
                  .longest_chunk_ms = expected.longest_chunk.count()});
  });
}

vkc_status vkc_result_get_info(vkc_result* result, vkc_result_info* info) {
  return guard(__func__, [&] {
    const StreamResult& run = use(result, "result");
    write_struct(info, "info",
                 {.is_finished = run.finished(), .tag = run.tag(), .age_ms = run.age().count()});
  });
}

vkc_status vkc_result_check(vkc_result* result) {
  return guard(__func__, [&] { must(use(result, "result").status()); });
}

vkc_status vkc_result_read(vkc_result* result, const char* name, vkc_tensor** on_host) {
  return give(__func__, on_host, [&] { return use(result, "result").read(text(name, "name")); });
}

vkc_status vkc_result_get_output(vkc_result* result, const char* name, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] { return use(result, "result").output(text(name, "name")); });
}

vkc_status vkc_result_get_input(vkc_result* result, const char* name, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] { return use(result, "result").input(text(name, "name")); });
}

vkc_status vkc_result_get_draw(vkc_result* result, const char* name, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] { return use(result, "result").draw_arguments(text(name, "name")); });
}

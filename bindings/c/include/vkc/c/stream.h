// Running models a piece at a time inside an app's frames. docs/frames.md is the guide.
#pragma once

#include "vkc/c/model.h"

VKC_C_BEGIN

/// Shares the GPU time of each frame among its streams. Threads may share it.
typedef struct vkc_scheduler vkc_scheduler;
/// A model that takes frames at any rate and runs the newest. Threads may share it.
typedef struct vkc_stream vkc_stream;
/// The outputs of one run, in GPU memory. They are not overwritten until it is released.
typedef struct vkc_result vkc_result;

/// What the amount of a frame's work is counted in.
typedef int32_t vkc_pace;
enum { VKC_PACE_MILLISECONDS = 0, VKC_PACE_FRAMES_PER_RESULT = 1, VKC_PACE_LAYERS_PER_FRAME = 2 };

typedef struct vkc_scheduler_options {
  uint32_t size;
  int32_t frames_in_flight;  ///< Default 3.
  vkc_bool avoid_timestamps;
} vkc_scheduler_options;

VKC_C_API vkc_status vkc_scheduler_create(vkc_device* device, const vkc_scheduler_options* options,
                                          vkc_scheduler** scheduler);
/// Submits one chunk of work. Call it once a frame; it never blocks.
VKC_C_API vkc_status vkc_scheduler_advance(vkc_scheduler* scheduler, vkc_pace pace, double amount);
/// Reports that the GPU has finished your frames up to and including `frame`. That ends their leases.
VKC_C_API vkc_status vkc_scheduler_frames_complete(vkc_scheduler* scheduler, int64_t frame);
/// Blocks until the chunks that vkc submitted are done.
VKC_C_API vkc_status vkc_scheduler_wait(vkc_scheduler* scheduler);

/// An output that is the next run's input.
typedef struct vkc_feedback {
  const char* output;
  const char* input;
} vkc_feedback;

/// An output that counts the instances of an indirect draw.
typedef struct vkc_draw {
  const char* output;
  uint32_t vertices;  ///< Of each instance. Default 6.
} vkc_draw;

typedef struct vkc_stream_options {
  uint32_t size;
  vkc_precision precision;
  int32_t priority;  ///< Streams that all have work get GPU time in proportion to this. Default 1.
  int32_t slots;     ///< How many frames may be waiting, running, newest or held at once. Default 4.
  int32_t feedback_count;
  int32_t draw_count;
  const vkc_feedback* feedback;
  const vkc_draw* draws;
  const char* frame_input;  ///< Default: the first image, or else the first input that needs a value.
} vkc_stream_options;

/// Rates and times are averages over the latest frames.
typedef struct vkc_stream_stats {
  uint32_t size;
  uint32_t reserved;
  double display_rate;
  double result_rate;
  double delay_ms;  ///< From submitting a frame until its result could be had.
  uint64_t submitted;
  uint64_t results;
  uint64_t dropped;
  uint64_t overruns;  ///< Chunks above the budget, as a dispatch could not be split to fit it.
} vkc_stream_stats;

/// What a pace buys a stream that has it to itself, by the costs known so far.
typedef struct vkc_forecast {
  uint32_t size;
  int32_t frames_per_result;
  double gpu_ms;  ///< Of a whole run.
  double longest_chunk_ms;
} vkc_forecast;

VKC_C_API vkc_status vkc_stream_create(vkc_model* model, vkc_scheduler* scheduler,
                                       const vkc_stream_options* options, vkc_stream** stream);
/// Gets ready for inputs of other shapes, which is slow. The first frame does this by itself.
VKC_C_API vkc_status vkc_stream_prepare(vkc_stream* stream, const vkc_named_shape* inputs, int32_t count);
VKC_C_API vkc_status vkc_stream_prepare_image(vkc_stream* stream, int32_t width, int32_t height);

/// These set another input, or a parameter, for the frames that are submitted from now on.
VKC_C_API vkc_status vkc_stream_set_input(vkc_stream* stream, const char* name, vkc_tensor* tensor);
VKC_C_API vkc_status vkc_stream_set_image(vkc_stream* stream, const char* name, const vkc_image* image);

/// These offer a frame, which replaces one that is still waiting. A tensor on the device is copied by the
/// next chunk. A NULL tensor offers the inputs as they were set.
VKC_C_API vkc_status vkc_stream_submit(vkc_stream* stream, vkc_tensor* frame, uint64_t tag);
VKC_C_API vkc_status vkc_stream_submit_image(vkc_stream* stream, const vkc_image* frame, uint64_t tag);

/// The newest result that the GPU has finished, or NULL while there is none.
VKC_C_API vkc_status vkc_stream_latest(vkc_stream* stream, vkc_result** result);
/// The newest result, or NULL, for GPU work of your frame number `frame` that follows the latest chunk. The
/// GPU may still be computing it. Released or not, it is kept until that frame is reported complete.
VKC_C_API vkc_status vkc_stream_lease(vkc_stream* stream, int64_t frame, vkc_result** result);

/// Drops the frames that have no result yet.
VKC_C_API vkc_status vkc_stream_cancel(vkc_stream* stream);
/// The next run to start gets no feedback from earlier ones.
VKC_C_API vkc_status vkc_stream_reset_feedback(vkc_stream* stream);
VKC_C_API vkc_status vkc_stream_get_stats(vkc_stream* stream, vkc_stream_stats* stats);
VKC_C_API vkc_status vkc_stream_forecast(vkc_stream* stream, vkc_pace pace, double amount,
                                         vkc_forecast* forecast);

typedef struct vkc_result_info {
  uint32_t size;
  vkc_bool is_finished;
  uint64_t tag;
  double age_ms;  ///< Since its frame was submitted.
} vkc_result_info;

VKC_C_API vkc_status vkc_result_get_info(vkc_result* result, vkc_result_info* info);
/// Once it is finished, reports the fault that the run found in its data.
VKC_C_API vkc_status vkc_result_check(vkc_result* result);
/// Copies an output of a finished result to the host in its true shape, and waits for the copy.
VKC_C_API vkc_status vkc_result_read(vkc_result* result, const char* name, vkc_tensor** on_host);

// These give tensors on the device, which do not keep the result from being overwritten.

/// It has room for the most that the data could ask for.
VKC_C_API vkc_status vkc_result_get_output(vkc_result* result, const char* name, vkc_tensor** tensor);
/// The very frame that the result came from.
VKC_C_API vkc_status vkc_result_get_input(vkc_result* result, const char* name, vkc_tensor** tensor);
/// For an output in vkc_stream_options.draws: a VkDrawIndirectCommand, or an indexed one.
VKC_C_API vkc_status vkc_result_get_draw(vkc_result* result, const char* name, vkc_tensor** tensor);

VKC_C_END

using System;
using System.Collections.Generic;
using System.Linq;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

public sealed class StreamOptions {
  public Precision Precision { get; set; }
  /// <summary>Streams that all have work get GPU time in proportion to this.</summary>
  public int Priority { get; set; } = 1;
  /// <summary>How many frames may be waiting, running, newest or held at once.</summary>
  public int Slots { get; set; } = 4;
  /// <summary>Default: the first image, or else the first input that needs a value.</summary>
  public string FrameInput { get; set; }
  /// <summary>From an output to the input of the next run that it becomes.</summary>
  public IDictionary<string, string> Feedback { get; } = new Dictionary<string, string>();
  /// <summary>From an output that counts the instances of a draw to the vertices of each.</summary>
  public IDictionary<string, uint> Draws { get; } = new Dictionary<string, uint>();

  internal vkc_stream_options Pin(Pins pins) => new vkc_stream_options {
    size = SizeOf<vkc_stream_options>(),
    precision = Precision,
    priority = Priority,
    slots = Slots,
    feedback_count = Feedback.Count,
    draw_count = Draws.Count,
    feedback = pins.Array(Feedback.Select(pair => new vkc_feedback {
      output = pins.Text(pair.Key), input = pins.Text(pair.Value)
    }).ToArray()),
    draws = pins.Array(Draws.Select(draw => new vkc_draw {
      output = pins.Text(draw.Key), vertices = draw.Value
    }).ToArray()),
    frame_input = pins.Text(FrameInput)
  };
}

/// <summary>Rates are for each second. They and the delay are averages over the latest frames.</summary>
public struct StreamStats {
  internal vkc_stream_stats stats;

  public double DisplayRate => stats.display_rate;
  public double ResultRate => stats.result_rate;
  public double DelayMilliseconds => stats.delay_ms;
  public ulong Submitted => stats.submitted;
  public ulong Results => stats.results;
  public ulong Dropped => stats.dropped;
  public ulong Overruns => stats.overruns;
}

/// <summary>What a pace buys a stream that has it to itself, by the costs known so far.</summary>
public struct Forecast {
  internal vkc_forecast forecast;

  public int FramesPerResult => forecast.frames_per_result;
  public double GpuMilliseconds => forecast.gpu_ms;
  public double LongestChunkMilliseconds => forecast.longest_chunk_ms;
}

/// <summary>A model that takes frames at any rate and runs the newest. Threads may share it.</summary>
public sealed class ModelStream : Handle {
  internal ModelStream(IntPtr owned) : base(owned) {}

  /// <summary>Gets ready for frames of another size, which is slow. The first frame does it itself.</summary>
  public void Prepare(int width, int height) => Check(vkc_stream_prepare_image(this, width, height));

  public void Prepare(IDictionary<string, long[]> shapes) {
    using (var pins = new Pins()) Check(vkc_stream_prepare(this, pins.Shapes(shapes), shapes.Count));
  }

  /// <summary>For the frames that are submitted from now on.</summary>
  public void SetInput(string name, Tensor tensor) => Check(vkc_stream_set_input(this, Utf8(name), tensor));

  public void SetInput(string name, Pixels pixels) {
    using (var pins = new Pins()) {
      vkc_image image = pixels.Pin(pins);
      Check(vkc_stream_set_image(this, Utf8(name), ref image));
    }
  }

  public void SetInput(string name, float number) {
    using (Tensor scalar = Tensor.Scalar(number)) SetInput(name, scalar);
  }

  /// <summary>Offers a frame, which replaces one that is still waiting.</summary>
  public void Submit(Tensor frame, ulong tag = 0) {
    using (var pins = new Pins())
      Check(vkc_stream_submit(this, pins.Handle(NotNull(frame, nameof(frame))), tag));
  }

  public void Submit(Pixels frame, ulong tag = 0) {
    using (var pins = new Pins()) {
      vkc_image image = frame.Pin(pins);
      Check(vkc_stream_submit_image(this, ref image, tag));
    }
  }

  /// <summary>Offers the inputs as they were set.</summary>
  public void Submit(ulong tag = 0) => Check(vkc_stream_submit(this, IntPtr.Zero, tag));

  /// <summary>The newest finished result, or null. Dispose of it, or the stream runs out of slots.</summary>
  public StreamResult Latest() => IfAny(vkc_stream_latest(this, out IntPtr found), found);

  /// <summary>The newest result, or null, for GPU work of your frame. It may not be finished yet.</summary>
  public StreamResult Lease(long frame) => IfAny(vkc_stream_lease(this, frame, out IntPtr found), found);

  public void Cancel() => Check(vkc_stream_cancel(this));
  public void ResetFeedback() => Check(vkc_stream_reset_feedback(this));

  public StreamStats Stats {
    get {
      var now = new StreamStats { stats = { size = SizeOf<vkc_stream_stats>() } };
      Check(vkc_stream_get_stats(this, ref now.stats));
      return now;
    }
  }

  public Forecast Forecast(Pace pace) {
    var expected = new Forecast { forecast = { size = SizeOf<vkc_forecast>() } };
    Check(vkc_stream_forecast(this, pace.Kind, pace.Amount, ref expected.forecast));
    return expected;
  }

  static StreamResult IfAny(StatusCode code, IntPtr owned) {
    Check(code);
    return owned == IntPtr.Zero ? null : new StreamResult(owned);
  }
}

/// <summary>The outputs of one run. They are not overwritten until it is disposed of.</summary>
public sealed class StreamResult : Handle {
  internal StreamResult(IntPtr owned) : base(owned) {}

  public ulong Tag => Info().tag;
  public double AgeMilliseconds => Info().age_ms;
  public bool IsFinished => Info().is_finished != 0;

  /// <summary>Once it is finished, throws the fault that the run found in its data.</summary>
  public void ThrowIfFaulted() => Check(vkc_result_check(this));

  /// <summary>Copies an output to the host in its true shape, and waits for the copy.</summary>
  public Tensor Read(string name) => Tensor.From(vkc_result_read(this, Utf8(name), out IntPtr made), made);

  /// <summary>On the device, with room for the most that the data could ask for.</summary>
  public Tensor GetOutput(string name) =>
      Tensor.From(vkc_result_get_output(this, Utf8(name), out IntPtr made), made);

  /// <summary>On the device: the very frame that the result came from.</summary>
  public Tensor GetInput(string name) =>
      Tensor.From(vkc_result_get_input(this, Utf8(name), out IntPtr made), made);

  /// <summary>On the device: the arguments of an indirect draw, for one of StreamOptions.Draws.</summary>
  public Tensor GetDraw(string name) =>
      Tensor.From(vkc_result_get_draw(this, Utf8(name), out IntPtr made), made);

  vkc_result_info Info() {
    var info = new vkc_result_info { size = SizeOf<vkc_result_info>() };
    Check(vkc_result_get_info(this, ref info));
    return info;
  }
}

}

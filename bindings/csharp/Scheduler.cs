using System;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>How much work one frame takes on.</summary>
public struct Pace {
  internal readonly PaceKind Kind;
  internal readonly double Amount;

  Pace(PaceKind kind, double amount) {
    Kind = kind;
    Amount = amount;
  }

  /// <summary>Of GPU time, which the streams of a scheduler share.</summary>
  public static Pace Milliseconds(double budget) => new Pace(PaceKind.Milliseconds, budget);
  public static Pace FramesPerResult(int count) => new Pace(PaceKind.FramesPerResult, count);
  public static Pace LayersPerFrame(int count) => new Pace(PaceKind.LayersPerFrame, count);
}

/// <summary>Shares the GPU time of each frame among its streams. Threads may share it.</summary>
public sealed class Scheduler : Handle {
  public Scheduler(Device device, int framesInFlight = 3, bool useTimestamps = true)
      : base(Create(device, framesInFlight, useTimestamps)) {}

  /// <summary>Submits one chunk of work. Call it once a frame; it never blocks.</summary>
  public void Advance(Pace pace) => Check(vkc_scheduler_advance(this, pace.Kind, pace.Amount));

  /// <summary>Ends the leases of your frames up to and including this one.</summary>
  public void FramesComplete(long frame) => Check(vkc_scheduler_frames_complete(this, frame));

  public void Wait() => Check(vkc_scheduler_wait(this));

  static IntPtr Create(Device device, int framesInFlight, bool useTimestamps) {
    var options = new vkc_scheduler_options {
      size = SizeOf<vkc_scheduler_options>(),
      frames_in_flight = framesInFlight,
      avoid_timestamps = Flag(!useTimestamps)
    };
    Check(vkc_scheduler_create(device, ref options, out IntPtr made));
    return made;
  }
}

}

using System;
using System.Runtime.InteropServices;

namespace Vkc {

/// <summary>A failure that the library reported.</summary>
public sealed class VkcException : Exception {
  public VkcException(StatusCode code, string message) : base(message) { Code = code; }

  public StatusCode Code { get; }
}

/// <summary>An object of the library. Dispose of these in any order.</summary>
public abstract class Handle : SafeHandle {
  /// <summary>Takes over one reference.</summary>
  internal Handle(IntPtr owned) : base(IntPtr.Zero, true) { SetHandle(owned); }

  public override bool IsInvalid => handle == IntPtr.Zero;

  protected override bool ReleaseHandle() {
    Native.vkc_release(handle);
    return true;
  }

  internal static IntPtr Retained(IntPtr borrowed) {
    if (borrowed == IntPtr.Zero) throw new ArgumentException("expected a handle, found zero");
    Native.vkc_retain(borrowed);
    return borrowed;
  }
}

}

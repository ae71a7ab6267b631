// Getting text, arrays and failures across.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Vkc {

internal static class Interop {
  /// <summary>IL2CPP knows a callback from native code by an attribute of this name. It is nested, or it
  /// would clash with Unity's own in the app's scripts.</summary>
  [AttributeUsage(AttributeTargets.Method)]
  public sealed class MonoPInvokeCallbackAttribute : Attribute {
    public MonoPInvokeCallbackAttribute(Type signature) {}
  }

  public static void Check(StatusCode code) {
    if (code != StatusCode.Ok) throw new VkcException(code, ReadText(Native.vkc_last_error()));
  }

  public static T NotNull<T>(T given, string name) where T : class =>
      given ?? throw new ArgumentNullException(name);

  public static uint SizeOf<T>() where T : struct => (uint)Marshal.SizeOf<T>();

  public static int Flag(bool isSet) => isSet ? 1 : 0;

  public static byte[] Utf8(string text) {
    if (NotNull(text, nameof(text)).IndexOf('\0') >= 0)
      throw new ArgumentException("a name or a path cannot hold a null character");
    var bytes = new byte[Encoding.UTF8.GetByteCount(text) + 1];
    Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, 0);
    return bytes;
  }

  public static string ReadText(byte[] terminated) =>
      Encoding.UTF8.GetString(terminated, 0, Array.IndexOf(terminated, (byte)0));

  public static string ReadText(IntPtr text) {
    var bytes = new List<byte>();
    for (byte next; (next = Marshal.ReadByte(text, bytes.Count)) != 0;) bytes.Add(next);
    return Encoding.UTF8.GetString(bytes.ToArray());
  }

  public static IReadOnlyList<long> ReadShape(IntPtr sizes, int rank) {
    var shape = new long[rank];
    if (rank > 0) Marshal.Copy(sizes, shape, 0, rank);
    return Array.AsReadOnly(shape);
  }
}

/// <summary>Keeps what a struct points to in place, until it is disposed of.</summary>
internal sealed class Pins : IDisposable {
  readonly List<GCHandle> arrays = new List<GCHandle>();
  readonly List<Handle> handles = new List<Handle>();

  // Each gives zero for null.

  public IntPtr Array(Array items) {
    if (items == null) return IntPtr.Zero;
    arrays.Add(GCHandle.Alloc(items, GCHandleType.Pinned));
    return arrays[arrays.Count - 1].AddrOfPinnedObject();
  }

  public IntPtr Text(string text) => text == null ? IntPtr.Zero : Array(Interop.Utf8(text));

  public IntPtr Handle(Handle handle) {
    if (handle == null) return IntPtr.Zero;
    bool added = false;
    handle.DangerousAddRef(ref added);
    handles.Add(handle);
    return handle.DangerousGetHandle();
  }

  public IntPtr[] Handles(IEnumerable<Tensor> tensors) => tensors.Select(tensor => Handle(tensor)).ToArray();

  public vkc_named_shape[] Shapes(IDictionary<string, long[]> shapes) =>
      shapes.Select(entry => new vkc_named_shape {
        name = Text(entry.Key),
        shape = Array(Interop.NotNull(entry.Value, nameof(shapes))),
        rank = entry.Value.Length
      }).ToArray();

  public void Dispose() {
    foreach (GCHandle pinned in arrays) pinned.Free();
    foreach (Handle handle in handles) handle.DangerousRelease();
  }
}

}

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>A dense row-major array on the host, where it never changes, or on a device.</summary>
public sealed class Tensor : Handle {
  /// <summary>In a shape: a size that is not fixed.</summary>
  public const long AnySize = -1;

  /// <summary>In the order of DType. C# has no half.</summary>
  static readonly Type[] elementTypes = {
    typeof(float), null, typeof(double), typeof(sbyte), typeof(short), typeof(int), typeof(long),
    typeof(byte), typeof(ushort), typeof(uint), typeof(ulong), typeof(bool)
  };

  readonly vkc_tensor_info info = new vkc_tensor_info { size = SizeOf<vkc_tensor_info>() };

  internal Tensor(IntPtr owned) : base(owned) {
    Check(vkc_tensor_get_info(this, ref info));
    Shape = ReadShape(info.shape, info.rank);
  }

  /// <summary>Copies the bytes of an array of any primitive type.</summary>
  public Tensor(DType type, Array data, params long[] shape) : this(Create(type, data, shape)) {}

  /// <summary>Copies the elements. With no shape it is a vector.</summary>
  public static Tensor Of<T>(T[] elements, params long[] shape) where T : struct {
    long length = NotNull(elements, nameof(elements)).LongLength;
    return new Tensor(TypeOf<T>(), elements, shape.Length > 0 ? shape : new[] { length });
  }

  public static Tensor Scalar<T>(T number) where T : struct => new Tensor(TypeOf<T>(), new[] { number });

  /// <summary>A vkc_tensor* that native code made. That code keeps its own reference.</summary>
  public static Tensor FromNative(IntPtr tensor) => new Tensor(Retained(tensor));

  public DType Type => info.dtype;
  public IReadOnlyList<long> Shape { get; }
  public bool IsOnDevice => info.is_on_device != 0;

  /// <summary>The same memory under another shape of the same size.</summary>
  public Tensor Reshape(params long[] shape) =>
      From(vkc_tensor_reshape(this, shape, shape.Length, out IntPtr made), made);

  /// <summary>Uploads into a tensor on a device, and does not wait.</summary>
  public void Write(Tensor source) => Check(vkc_tensor_write(this, source));

  public void Write(Pixels pixels) {
    using (var pins = new Pins()) {
      vkc_image image = pixels.Pin(pins);
      Check(vkc_tensor_write_image(this, ref image));
    }
  }

  /// <summary>Gives a tensor on the host, and waits for it.</summary>
  public Tensor Read() => From(vkc_tensor_read(this, out IntPtr made), made);

  public Readback ReadLater() {
    Check(vkc_tensor_read_later(this, out IntPtr made));
    return new Readback(made);
  }

  /// <summary>From a device, this and ToArray wait.</summary>
  public byte[] ToBytes() {
    using (Tensor host = Read()) {
      var bytes = new byte[host.info.bytes];
      if (bytes.Length > 0) Marshal.Copy(host.info.data, bytes, 0, bytes.Length);
      return bytes;
    }
  }

  public T[] ToArray<T>() where T : struct {
    if (TypeOf<T>() != Type) throw new InvalidCastException($"the elements are {Type}, not {TypeOf<T>()}");
    byte[] bytes = ToBytes();
    if (Type == DType.U8) return (T[])(Array)bytes;
    var elements = new T[bytes.Length / Buffer.ByteLength(new T[1])];
    Buffer.BlockCopy(bytes, 0, elements, 0, bytes.Length);
    return elements;
  }

  internal static Tensor From(StatusCode code, IntPtr owned) {
    Check(code);
    return new Tensor(owned);
  }

  static DType TypeOf<T>() {
    int position = Array.IndexOf(elementTypes, typeof(T));
    if (position < 0) throw new NotSupportedException($"a tensor cannot hold {typeof(T).Name}");
    return (DType)position;
  }

  static IntPtr Create(DType type, Array data, long[] shape) {
    using (var pins = new Pins()) {
      var bytes = (ulong)Buffer.ByteLength(data);
      Check(vkc_tensor_create(type, shape, shape.Length, pins.Array(data), bytes, out IntPtr made));
      return made;
    }
  }
}

/// <summary>A copy from the GPU that is under way.</summary>
public sealed class Readback : Handle {
  internal Readback(IntPtr owned) : base(owned) {}

  /// <summary>Never blocks.</summary>
  public bool IsReady {
    get {
      Check(vkc_readback_is_ready(this, out int isReady));
      return isReady != 0;
    }
  }

  /// <summary>Waits if it is not ready.</summary>
  public Tensor Get() => Tensor.From(vkc_readback_get(this, out IntPtr made), made);
}

}

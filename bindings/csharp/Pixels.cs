using System;
using System.Runtime.InteropServices;
using static Vkc.Interop;

namespace Vkc {

/// <summary>Strides and offsets are in bytes, and zero leaves no gaps.</summary>
public struct PixelPlane {
  Array array;
  vkc_plane plane;

  /// <summary>In unmanaged memory, such as a camera's.</summary>
  public PixelPlane(IntPtr data, long bytes, int rowStride = 0, int pixelStride = 0, long offset = 0) {
    array = null;
    plane = new vkc_plane {
      data = data, bytes = (ulong)bytes, offset = offset, row_stride = rowStride, pixel_stride = pixelStride
    };
  }

  /// <summary>In an array of bytes, or of structs such as Unity's Color32.</summary>
  public static PixelPlane Of<T>(T[] data, int rowStride = 0, int pixelStride = 0, long offset = 0)
      where T : struct {
    if (typeof(T) == typeof(bool))  // Its marshalled size is not its size in an array.
      throw new ArgumentException("expected bytes or pixels, found booleans", nameof(data));
    long bytes = NotNull(data, nameof(data)).LongLength * Marshal.SizeOf<T>();
    return new PixelPlane(IntPtr.Zero, bytes, rowStride, pixelStride, offset) { array = data };
  }

  public static implicit operator PixelPlane(byte[] data) => Of(data);

  internal vkc_plane Pin(Pins pins) {
    vkc_plane pinned = plane;
    if (array != null) pinned.data = pins.Array(array);
    return pinned;
  }
}

/// <summary>An image in host memory, the top row first. It is read by each call that takes it.</summary>
public sealed class Pixels {
  readonly PixelPlane[] planes = new PixelPlane[3];

  /// <summary>A plane that is not given follows the one before it.</summary>
  public Pixels(PixelFormat format, int width, int height, params PixelPlane[] planes) {
    if (planes.Length < 1 || planes.Length > this.planes.Length)
      throw new ArgumentException($"expected 1 to 3 planes, found {planes.Length}", nameof(planes));
    Format = format;
    Width = width;
    Height = height;
    planes.CopyTo(this.planes, 0);
  }

  public PixelFormat Format { get; }
  public int Width { get; }
  public int Height { get; }
  public YuvMatrix Matrix { get; set; }
  public bool IsFullRange { get; set; }

  internal vkc_image Pin(Pins pins) => new vkc_image {
    size = SizeOf<vkc_image>(),
    format = Format,
    width = Width,
    height = Height,
    planes0 = planes[0].Pin(pins),
    planes1 = planes[1].Pin(pins),
    planes2 = planes[2].Pin(pins),
    matrix = Matrix,
    is_full_range = Flag(IsFullRange)
  };
}

}

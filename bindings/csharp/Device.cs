using System;
using System.Runtime.InteropServices;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

public sealed class DeviceInfo {
  internal DeviceInfo(vkc_device_info info) {
    Name = ReadText(info.name);
    Driver = ReadText(info.driver);
    VulkanVersion = ReadText(info.vulkan_version);
    Kind = ReadText(info.kind);
  }

  public string Name { get; }
  public string Driver { get; }
  public string VulkanVersion { get; }
  /// <summary>"discrete", "integrated", "virtual", "software" or "other".</summary>
  public string Kind { get; }
}

public sealed class DeviceOptions {
  /// <summary>In Device.List(). Default: a discrete GPU, else an integrated one, else any.</summary>
  public int? Index { get; set; }
  /// <summary>The longest that one wait for the GPU may take. Zero is no limit.</summary>
  public TimeSpan Timeout { get; set; }
  /// <summary>Keeps to the limits and features that every Vulkan 1.1 phone has.</summary>
  public bool Floor { get; set; }
  /// <summary>Turns on the validation layer. Any thread may call it, and what it throws is printed.</summary>
  public Action<string> OnValidationMessage { get; set; }
}

/// <summary>A Vulkan device and its compute queue. Threads may share it.</summary>
public sealed class Device : Handle {
  static readonly vkc_message_callback onMessage = OnMessage;

  Device(IntPtr owned) : base(owned) {}
  public Device(DeviceOptions options = null) : base(Create(options ?? new DeviceOptions())) {}

  /// <summary>A vkc_device* that native code made. That code keeps its own reference.</summary>
  public static Device FromNative(IntPtr device) => new Device(Retained(device));

  /// <summary>Of the native library.</summary>
  public static string LibraryVersion => ReadText(vkc_version());

  public static DeviceInfo[] List() {
    Check(vkc_count_devices(out int count));
    var infos = new DeviceInfo[count];
    for (int i = 0; i < count; ++i) {
      var info = new vkc_device_info { size = SizeOf<vkc_device_info>() };
      Check(vkc_describe_device(i, ref info));
      infos[i] = new DeviceInfo(info);
    }
    return infos;
  }

  public DeviceInfo Info {
    get {
      var info = new vkc_device_info { size = SizeOf<vkc_device_info>() };
      Check(vkc_device_get_info(this, ref info));
      return new DeviceInfo(info);
    }
  }

  /// <summary>Frees the memory that finished work no longer needs. Never blocks.</summary>
  public void Poll() => Check(vkc_device_poll(this));
  public void Wait() => Check(vkc_device_wait(this));

  /// <summary>Pipelines and tuning results. False if the file is missing, damaged or foreign.</summary>
  public bool LoadCache(string path) {
    Check(vkc_device_load_cache(this, Utf8(path), out int loaded));
    return loaded != 0;
  }

  public void SaveCache(string path) => Check(vkc_device_save_cache(this, Utf8(path)));

  public Tensor Zeros(DType type, params long[] shape) =>
      Tensor.From(vkc_device_zeros(this, type, shape, shape.Length, out IntPtr made), made);

  public Tensor Upload(Tensor source) => Tensor.From(vkc_device_upload(this, source, out IntPtr made), made);

  /// <summary>For an image input.</summary>
  public Tensor Upload(Pixels pixels) {
    using (var pins = new Pins()) {
      vkc_image image = pixels.Pin(pins);
      return Tensor.From(vkc_device_upload_image(this, ref image, out IntPtr made), made);
    }
  }

  /// <summary>For an image output.</summary>
  public Tensor BlankImage(PixelFormat format, int width, int height) =>
      Tensor.From(vkc_device_blank_image(this, format, width, height, out IntPtr made), made);

  static IntPtr Create(DeviceOptions options) {
    if (options.Index < 0) throw new ArgumentOutOfRangeException(nameof(options.Index));
    var given = new vkc_device_options {
      size = SizeOf<vkc_device_options>(),
      choice = options.Index + 1 ?? 0,
      timeout_ms = (int)Math.Min(Math.Ceiling(options.Timeout.TotalMilliseconds), int.MaxValue),
      floor = Flag(options.Floor)
    };
    if (options.OnValidationMessage != null) {
      given.on_validation_message = Marshal.GetFunctionPointerForDelegate(onMessage);
      // Never freed: sessions and tensors keep the native device alive after this handle.
      given.user = GCHandle.ToIntPtr(GCHandle.Alloc(options.OnValidationMessage));
    }
    Check(vkc_device_create(ref given, out IntPtr made));
    return made;
  }

  [MonoPInvokeCallback(typeof(vkc_message_callback))]
  static void OnMessage(IntPtr message, IntPtr user) {
    try {
      ((Action<string>)GCHandle.FromIntPtr(user).Target)(ReadText(message));
    } catch (Exception thrown) {
      Console.Error.WriteLine(thrown);
    }
  }
}

}

using System;
using System.Collections.Generic;
using System.Linq;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>An input or output of a model.</summary>
public sealed class Port {
  internal Port(vkc_port port) {
    Name = ReadText(port.name);
    Type = port.dtype;
    Shape = ReadShape(port.shape, port.rank);
    IsImage = port.is_image != 0;
    HasDefault = port.default_value != IntPtr.Zero;
  }

  public string Name { get; }
  public DType Type { get; }
  /// <summary>It may hold Tensor.AnySize.</summary>
  public IReadOnlyList<long> Shape { get; }
  public bool IsImage { get; }
  public bool HasDefault { get; }
}

public sealed class OnnxOptions {
  /// <summary>Fixes the symbolic sizes of these inputs.</summary>
  public IDictionary<string, long[]> Shapes { get; } = new Dictionary<string, long[]>();
  /// <summary>Freezes these inputs.</summary>
  public IDictionary<string, Tensor> Constants { get; } = new Dictionary<string, Tensor>();
  /// <summary>Inner tensors to give after the file's own outputs.</summary>
  public IList<string> ExtraOutputs { get; } = new List<string>();
  /// <summary>The most entries of a size that depends on data. Zero leaves it to the importer.</summary>
  public long Capacity { get; set; }
}

/// <summary>A portable graph with its weights. Threads may share it.</summary>
public sealed class Model : Handle {
  delegate StatusCode GetPort(Model model, int index, ref vkc_port port);

  Model(IntPtr owned) : base(owned) {
    Check(vkc_model_count_ports(this, out int inputs, out int outputs));
    Inputs = Ports(inputs, vkc_model_get_input);
    Outputs = Ports(outputs, vkc_model_get_output);
  }

  /// <summary>A blob's own shaders are code that the GPU runs unchecked, so they must be allowed.</summary>
  public static Model Load(string path, bool allowShaders = false) {
    vkc_load_options options = LoadOptions(allowShaders);
    return From(vkc_model_load(Utf8(path), ref options, out IntPtr made), made);
  }

  /// <summary>Copies the blob.</summary>
  public static Model Load(byte[] blob, bool allowShaders = false) {
    using (var pins = new Pins()) {
      vkc_load_options options = LoadOptions(allowShaders);
      IntPtr data = pins.Array(NotNull(blob, nameof(blob)));
      var bytes = (ulong)blob.LongLength;
      return From(vkc_model_load_from_memory(data, bytes, ref options, out IntPtr made), made);
    }
  }

  /// <summary>This alone needs the library vkc_c_onnx.</summary>
  public static Model ImportOnnx(string path, OnnxOptions options = null) {
    // The importer links vkc_c, and the system does not look for that where the runtime does.
    vkc_version();
    options = options ?? new OnnxOptions();
    using (var pins = new Pins()) {
      var given = new vkc_onnx_options {
        size = SizeOf<vkc_onnx_options>(),
        shape_count = options.Shapes.Count,
        constant_count = options.Constants.Count,
        extra_output_count = options.ExtraOutputs.Count,
        capacity = options.Capacity,
        shapes = pins.Array(pins.Shapes(options.Shapes)),
        constants = pins.Array(options.Constants.Select(entry => new vkc_named_tensor {
          name = pins.Text(entry.Key), tensor = pins.Handle(entry.Value)
        }).ToArray()),
        extra_outputs = pins.Array(options.ExtraOutputs.Select(name => pins.Text(name)).ToArray())
      };
      return From(vkc_import_onnx(Utf8(path), ref given, out IntPtr made), made);
    }
  }

  public IReadOnlyList<Port> Inputs { get; }
  public IReadOnlyList<Port> Outputs { get; }

  public void Save(string path) => Check(vkc_model_save(this, Utf8(path)));

  /// <summary>Runs the input that `vkc compile --self-test` stored. A wrong result throws.</summary>
  public void SelfTest(Device device, Precision precision = Precision.Fp32) {
    vkc_session_options options = SessionOptions(precision);
    Check(vkc_model_self_test(this, device, ref options));
  }

  /// <summary>Tries other kernels on a sample of each input, and keeps the fastest in the device.</summary>
  public void Tune(Device device, Tensor[] inputs, TimeSpan limit, Precision precision = Precision.Fp32) {
    using (var pins = new Pins()) {
      vkc_session_options options = SessionOptions(precision);
      IntPtr[] samples = pins.Handles(inputs);
      Check(vkc_model_tune(this, device, samples, samples.Length, limit.TotalSeconds, ref options));
    }
  }

  public Session CreateSession(Device device, Precision precision = Precision.Fp32) {
    vkc_session_options options = SessionOptions(precision);
    Check(vkc_session_create(this, device, ref options, out IntPtr made));
    return new Session(made);
  }

  /// <summary>Runs the CPU reference, which is slow, and there to check results.</summary>
  public Session CreateCpuSession() {
    Check(vkc_session_create_cpu(this, out IntPtr made));
    return new Session(made);
  }

  public ModelStream CreateStream(Scheduler scheduler, StreamOptions options = null) {
    using (var pins = new Pins()) {
      vkc_stream_options given = (options ?? new StreamOptions()).Pin(pins);
      Check(vkc_stream_create(this, scheduler, ref given, out IntPtr made));
      return new ModelStream(made);
    }
  }

  internal static Model From(StatusCode code, IntPtr owned) {
    Check(code);
    return new Model(owned);
  }

  static vkc_load_options LoadOptions(bool allowShaders) =>
      new vkc_load_options { size = SizeOf<vkc_load_options>(), allow_shaders = Flag(allowShaders) };

  static vkc_session_options SessionOptions(Precision precision) =>
      new vkc_session_options { size = SizeOf<vkc_session_options>(), precision = precision };

  IReadOnlyList<Port> Ports(int count, GetPort get) {
    var ports = new Port[count];
    for (int i = 0; i < count; ++i) {
      var port = new vkc_port { size = SizeOf<vkc_port>() };
      Check(get(this, i, ref port));
      ports[i] = new Port(port);
    }
    return Array.AsReadOnly(ports);
  }
}

}

// Each public method is a test. `Cases.exe describe` prints the bindings' view of the C API instead, and
// `Cases.exe import` only imports a model.
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Vkc;

static class Cases {
  static readonly List<string> validationMessages = new List<string>();
  static Device device;

  static int Main(string[] args) {
    if (args.Contains("describe")) {
      Describe.All();
      return 0;
    }
    if (args.Contains("import")) {
      Console.WriteLine(Model.ImportOnnx("network.onnx").Outputs[0].Name);
      return 0;
    }
    device = new Device(new DeviceOptions {
      OnValidationMessage = validationMessages.Add, Timeout = TimeSpan.FromMinutes(10)
    });
    int failures = 0;
    foreach (MethodInfo test in typeof(Cases).GetMethods(BindingFlags.Public | BindingFlags.Static)) {
      try {
        test.Invoke(null, null);
        Same(validationMessages);
        Console.WriteLine("passed " + test.Name);
      } catch (Exception thrown) {
        Console.WriteLine($"FAILED {test.Name}: {thrown.InnerException ?? thrown}");
        ++failures;
      }
      GC.Collect();
      GC.WaitForPendingFinalizers();
    }
    return failures;
  }

  static void Same<T>(IEnumerable<T> found, params T[] expected) {
    if (found.SequenceEqual(expected)) return;
    throw new Exception($"expected [{string.Join(", ", expected)}], found [{string.Join(", ", found)}]");
  }

  static T Throws<T>(string saying, Action action) where T : Exception {
    try {
      action();
    } catch (T thrown) when (thrown.Message.Contains(saying)) {
      return thrown;
    }
    throw new Exception($"expected a {typeof(T).Name}");
  }

  /// <summary>From the input "x", float32 [1, 1, 2, 2], to the output "y".</summary>
  static Model ModelOf(Func<Value, Value> function) {
    using (var builder = new Builder()) {
      builder.Output("y", function(builder.Input("x", DType.F32, 1, 1, 2, 2)).Cast(DType.F32));
      return builder.Compile();
    }
  }

  static Tensor X(params float[] elements) => Tensor.Of(elements, 1, 1, 2, 2);

  static void Gives(Func<Value, Value> function, params float[] expected) {
    Session session = ModelOf(function).CreateCpuSession();
    session.SetInput("x", X(1, -2, 4, 3));
    session.Run();
    Same(session.GetOutput("y").ToArray<float>().Select(y => (float)Math.Round(y, 3)), expected);
  }

  static readonly byte[] redAndBlue = { 255, 0, 0, 255, 0, 0, 255, 255 };

  public static void OperatorsKeepTheirOperandsInOrder() {
    Gives(x => (1 - x) / 2 + x * x - 8 / x, -7, 9.5f, 12.5f, 5.333f);
    Gives(x => (x > 1) & (4 > x) | (x <= -2), 0, 1, 0, 1);
    Gives(x => ~((x >= 3) ^ (2 < x)) & (x < 4) & (1 <= -x), 0, 1, 0, 0);
    Gives(x => x.Equal(4).Where(7, x).Clip(0, 5).Pow(2), 1, 0, 25, 9);
  }

  public static void FunctionsGetTheirArgumentsInOrder() {
    Gives(x => x.Slice(3, step: -1).WithSlice(0, 2, stop: 1), 0, 0, 3, 4);
    Gives(x => x.Sum(new long[] { 2 }).ArgMin(-1), 1);
    Gives(x => x.Reshape(-1).TopK(2, 0, out Value at) + at.Cast(DType.F32), 6, 6);
    Gives(x => x.MatMul(x.Transpose(0, 1, 3, 2)).Take(1, 2), -2, 25);
    Gives(x => x.Pad(new long[] { 0, 0, 0, 1 }, new long[] { 0, 0, -1, 0 }, 9), 9, 1, -2);
    Gives(x => x.Resize(new long[] { 2, 3 }, new long[] { 1, 2 }), 2.5f, 0.5f);
    Gives(x => x.Conv(x.Builder.Constant(new[] { 2f }, 1, 1, 1, 1), stride: 2, padding: 1), 0, 0, 0, 6);
    Gives(x => Functional.Concat(new[] { x.MaxPool(2, 1), x.AveragePool(2, 1) }, 1).CumSum(1), 4, 5.5f);
    Gives(x => x.Reshape(1, 4).TopClasses(1, out Value p, softmax: false).Cast(DType.F32) * p, 8);
    Gives(x => Heads.CallOnBatch(ModelOf(y => y * y), x)[0].Reshape(1, 4).SquareBoxes(1), 1, -1, 16, 14);
  }

  public static void ADetectorTakesArraysAndParameters() {
    Gives(x => {
      Value raw = x.Builder.Constant(new float[] { 0.5f, 0.5f, 0, 0, 1, 0, 0.8f }, 1, 1, 7);
      return Heads.Detect(new[] { raw }, null, new DetectOptions {
        Detector = Detector.YoloX, InputWidth = 8, InputHeight = 8, Strides = new long[] { 8 },
        ScoreThreshold = x.Builder.Parameter("least", 0.7)
      }).Boxes;
    }, 0, 0, 8, 8);
  }

  public static void TensorsKeepTheirElements() {
    Same(device.Upload(Tensor.Of(new long[] { -3, 5 })).Reshape(2, 1).ToArray<long>(), -3, 5);
    Same(Tensor.Of(new[] { true, false }).ToArray<bool>(), true, false);
    Same(new Tensor(DType.F16, new ushort[] { 0x3C00 }, 1).ToBytes(), (byte)0, (byte)0x3C);
    Same(Tensor.Of(new float[0], 0, 3).ToArray<float>());
    Same(Tensor.Scalar(1).Shape);
    Tensor zeros = device.Zeros(DType.I32, 2);
    zeros.Write(Tensor.Of(new[] { 7, 8 }));
    Tensor shared = Tensor.FromNative(zeros.DangerousGetHandle());
    zeros.Dispose();
    Same(shared.ToArray<int>(), 7, 8);
  }

  public static void FailuresAreExceptions() {
    VkcException absent = Throws<VkcException>("größe.vkc", () => Model.Load("größe.vkc"));
    Same(new[] { absent.Code }, StatusCode.IOError);
    Throws<VkcException>("axis 9", () => ModelOf(x => x.ArgMax(9)));
    Throws<VkcException>("needs 12 bytes", () => Tensor.Of(new float[2], 3));
    Throws<InvalidCastException>("F32", () => X(1, 2, 3, 4).ToArray<int>());
    Throws<ArgumentException>("null character", () => Model.Load("a\0b"));
    Throws<ArgumentNullException>("", () => device.Upload((Tensor)null));
    Value orphan;
    using (var builder = new Builder()) orphan = builder.Scalar(1);
    Throws<ObjectDisposedException>("", () => orphan.Abs());
    Throws<ArgumentException>("another builder", () => ModelOf(x => x + orphan));
  }

  public static void ASessionOutlivesWhatItWasMadeFrom() {
    ModelOf(x => x * x.Builder.Parameter("gain", 2)).Save("gain.vkc");
    Session session;
    using (Model model = Model.Load(File.ReadAllBytes("gain.vkc")))
    using (Tensor x = X(1, 2, 3, 4)) {
      Same(model.Inputs.Select(port => port.Name + port.HasDefault), "xFalse", "gainTrue");
      session = model.CreateSession(device);
      session.SetInput("x", x);
    }
    GC.Collect();
    session.SetInput("gain", 3);
    Tensor y = session.CreateOutput("y");
    session.Submit();
    session.Wait();
    Same(y.ToArray<float>(), 3, 6, 9, 12);
  }

  public static void TheImporterTakesItsOptions() {
    Model model = Model.ImportOnnx("network.onnx", new OnnxOptions {
      Shapes = { ["x"] = new long[] { 1, 2, 3, 3 } }, ExtraOutputs = { "inner" }
    });
    Same(model.Inputs[0].Shape, 1, 2, 3, 3);
    Same(model.Outputs.Select(port => port.Name), "y", "inner");
    Same(Model.ImportOnnx("network.onnx").Inputs[0].Shape, 1, Tensor.AnySize, Tensor.AnySize, 3);
  }

  public static void AStreamFeedsBack() {
    var scheduler = new Scheduler(device);
    ModelStream stream = ModelOf(x => x.SmoothOverTime("past", 0.5)).CreateStream(
        scheduler, new StreamOptions { Feedback = { ["past_next"] = "past" }, Draws = { ["y"] = 3 } });
    foreach (ulong level in new ulong[] { 3, 6 }) {
      stream.Submit(X(level, level, 0, 0), level);
      scheduler.Advance(Pace.FramesPerResult(1));
      scheduler.Wait();
    }
    using (StreamResult result = stream.Latest()) {
      Same(result.Read("y").ToArray<float>().Select(y => Math.Round(y, 3)), 5, 5, 0, 0);
      Same(result.GetDraw("y").ToArray<uint>().Take(2), 3u, 1u);
      Same(new[] { result.Tag, stream.Stats.Results }, 6ul, 2ul);
    }
    Same(new[] { stream.Forecast(Pace.FramesPerResult(1)).FramesPerResult }, 1);
  }

  public static void EagerFunctionsAreToldApartAndMayThrow() {
    var eager = new Eager(device);
    Tensor x = device.Upload(X(1, 2, 3, 4));
    eager.RunInto(x, v => v * 2, x);
    eager.RunInto(x, v => v * 3, x);
    Same(x.ToArray<float>(), 6, 12, 18, 24);
    int captured = x.Shape.Count;
    Throws<ArgumentException>("capture nothing", () => eager.Run(v => v * captured, x));
    Throws<VkcException>("axis 9", () => eager.Run(v => v.ArgMax(9), x));
    Throws<ArgumentException>("expected 2 result", () => eager.Run(v => v, 2, x));
  }

  public static void TheManualsCodeRuns() {
    Same(Manual.Segment("mask.vkc", redAndBlue, 2, 1), (byte)0, (byte)2);

    Session session = Manual.WithClasses(Model.ImportOnnx("network.onnx")).CreateCpuSession();
    session.SetInput("x", Tensor.Of(new float[] { 0, 2000, 0, 9, 0, 10 }, 1, 1, 2, 3));
    session.Run();
    Same(session.GetOutput("classes").ToArray<int>(), 1, 2);
    Same(session.GetOutput("sure").ToArray<bool>(), true, false);

    float[] scaled = null;
    IEnumerator scaling = Manual.Scale(new Eager(device), device.Upload(X(1, 2, 3, 4)), 2, y => scaled = y);
    while (scaling.MoveNext()) device.Wait();
    Same(scaled, 2, 4, 6, 8);

    byte[] drawn = null;
    var scheduler = new Scheduler(device);
    ModelStream stream = Model.Load("mask.vkc").CreateStream(scheduler);
    for (int frame = 0; frame < 1000 && drawn == null; ++frame) {
      var camera = new Pixels(PixelFormat.Rgba8, 2, 1, redAndBlue);
      Manual.EachFrame(scheduler, stream, camera, y => drawn = y.ToBytes());
      scheduler.Wait();
    }
    Same(drawn, (byte)0, (byte)2);
  }

  public static void TheUnityScriptsModelStandsTheCameraUprightAndTurnsThePictureBack() {
    Model.ImportOnnx("network.onnx").Save("network.vkc");
    Session session = SegmentCamera.Build(File.ReadAllBytes("network.vkc")).CreateCpuSession();
    uint[] redBelowBlue = { 0xFF0000FF, 0xFFFF0000 };
    session.SetInput("camera", new Pixels(PixelFormat.Rgba8, 1, 2, PixelPlane.Of(redBelowBlue)));
    session.Run();
    int[] classes = session.GetOutput("numbers").ToArray<int>();
    Same(new[] { classes.First(), classes.Last() }, 2, 0);
    Same<byte>(session.GetOutput("picture").ToBytes().Take(4), 255, 0, 0, 255);
  }
}

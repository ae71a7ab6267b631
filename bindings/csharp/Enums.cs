// The C API's constants. A test compares them with the headers.
namespace Vkc {

public enum StatusCode {
  Ok, InvalidArgument, Unsupported, IOError, OutOfMemory, DeviceError, Internal, DeviceLost, TimedOut,
  PipelineFailed
}

public enum DType { F32, F16, F64, I8, I16, I32, I64, U8, U16, U32, U64, Bool }

public enum PixelFormat { Rgba8, Bgra8, Rgb8, Bgr8, R8, Nv12, Nv21, I420, R32F, Rgba16F }

public enum YuvMatrix { Bt601, Bt709 }

/// <summary>Auto is fp16 on the GPUs where that is faster.</summary>
public enum Precision { Fp32, Fp16, Auto }

public enum Interpolation { Linear, Nearest, Cubic }

public enum Layout { Nchw, Nhwc }

public enum Fit { Stretch, Letterbox, LetterboxTopLeft, CentreCrop }

public enum Channels { Rgb, Bgr, Rgba, Grey }

/// <summary>Corners and Centres take boxes, scores and maybe objectness that are already decoded.</summary>
public enum Detector { Corners, Centres, YoloV2, YoloV5, YoloV5Levels, YoloV8, YoloX, Ssd }

internal enum PaceKind { Milliseconds, FramesPerResult, LayersPerFrame }

internal enum UnaryOp {
  Neg = 100, Not, Abs, Sign, Floor, Ceil, Round, Sqrt, Exp, Log, Erf, Sin, Cos, Tan, Asin, Acos, Atan, Tanh,
  IsNaN, IsInf, Relu, Sigmoid, Gelu, Softplus, Swish, HardSwish
}

internal enum BinaryOp {
  Add = 200, Sub, Mul, Div, Mod, Pow, Minimum, Maximum, Equal, NotEqual, Less, LessEqual, Greater,
  GreaterEqual, And, Or, Xor, LeftShift, RightShift, PRelu
}

internal enum ReduceOp { Sum = 300, Mean, Prod, Amax, Amin, LogSumExp }

}

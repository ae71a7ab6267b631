// vkc/c/heads.h says what each option means.
using System;
using System.Linq;
using static Vkc.Interop;

namespace Vkc {

/// <summary>The steps are: crop, rotate, flip, fit, and (pixel * Scale - Mean) / StdDev, with pixels 0 to
/// 255. Mean, StdDev and Pad have one number, or one for each channel.</summary>
public sealed class ImageToTensorOptions {
  public int Width { get; set; }
  public int Height { get; set; }
  public Layout Layout { get; set; }
  public Channels Channels { get; set; }
  public Fit Fit { get; set; }
  public bool Antialias { get; set; }
  public bool Linear { get; set; }
  public double? Scale { get; set; }
  public double[] Mean { get; set; } = { 0 };
  public double[] StdDev { get; set; } = { 1 };
  public double[] Pad { get; set; } = { 0 };
  public Value Crop { get; set; }
  public bool CropIsRelative { get; set; }
  public Operand Rotation { get; set; }
  public Operand Flip { get; set; }

  internal vkc_image_to_tensor_options For(Builder builder) => new vkc_image_to_tensor_options {
    size = SizeOf<vkc_image_to_tensor_options>(),
    width = Width,
    height = Height,
    layout = Layout,
    channels = Channels,
    fit = Fit,
    antialias = Flag(Antialias),
    linear = Flag(Linear),
    scale = Scale ?? 0,
    mean = PerChannel(Mean, nameof(Mean)),
    stddev = PerChannel(StdDev, nameof(StdDev)),
    pad = PerChannel(Pad, nameof(Pad)),
    crop = builder.Pointer(Crop),
    rotation = builder.Pointer(Rotation),
    flip = builder.Pointer(Flip),
    crop_is_relative = Flag(CropIsRelative)
  };

  double[] PerChannel(double[] numbers, string name) {
    int count = Channels == Channels.Rgba ? 4 : Channels == Channels.Grey ? 1 : 3;
    if (NotNull(numbers, name).Length != 1 && numbers.Length != count)
      throw new ArgumentException($"expected 1 or {count} numbers, found {numbers.Length}", name);
    return Enumerable.Range(0, 4).Select(i => numbers[i % numbers.Length]).ToArray();
  }
}

/// <summary>A pixel is x * Scale + Bias.</summary>
public sealed class ToImageOptions {
  public PixelFormat Format { get; set; }
  public Layout Layout { get; set; }
  public bool Bgr { get; set; }
  public double Scale { get; set; } = 1;
  public double Bias { get; set; }
  public bool Linear { get; set; }

  internal vkc_to_image_options ToNative() => new vkc_to_image_options {
    size = SizeOf<vkc_to_image_options>(),
    format = Format,
    layout = Layout,
    bgr = Flag(Bgr),
    scale = Scale,
    bias = Bias,
    linear = Flag(Linear)
  };
}

/// <summary>Colours are 0xRRGGBBAA.</summary>
public sealed class MaskOptions {
  public Layout Layout { get; set; }
  public Operand Threshold { get; set; }
  public Operand Opacity { get; set; }
  public uint[] Colours { get; set; }
  public long[] Classes { get; set; }
  public uint Background { get; set; }
  public bool AsFloats { get; set; }

  internal vkc_mask_options For(Builder builder, Pins pins) => new vkc_mask_options {
    size = SizeOf<vkc_mask_options>(),
    layout = Layout,
    threshold = builder.Pointer(Threshold),
    opacity = builder.Pointer(Opacity),
    colours = pins.Array(Colours),
    classes = pins.Array(Classes),
    colour_count = Colours?.Length ?? 0,
    class_count = Classes?.Length ?? 0,
    background = Background,
    as_floats = Flag(AsFloats)
  };
}

/// <summary>Zero or null gives an option its default.</summary>
public sealed class DetectOptions {
  public Detector Detector { get; set; }
  public int InputWidth { get; set; }
  public int InputHeight { get; set; }
  public int MaxDetections { get; set; }
  public int FirstClass { get; set; }
  public bool AcrossClasses { get; set; }
  public bool RelativeBoxes { get; set; }
  public double CentreVariance { get; set; }
  public double SizeVariance { get; set; }
  public double[] Anchors { get; set; }
  public long[] Strides { get; set; }
  public Tensor Priors { get; set; }
  public Operand ScoreThreshold { get; set; }
  public Operand IouThreshold { get; set; }

  internal vkc_detect_options For(Builder builder, Pins pins) => new vkc_detect_options {
    size = SizeOf<vkc_detect_options>(),
    detector = Detector,
    input_width = InputWidth,
    input_height = InputHeight,
    max_detections = MaxDetections,
    first_class = FirstClass,
    across_classes = Flag(AcrossClasses),
    relative_boxes = Flag(RelativeBoxes),
    anchor_count = Anchors?.Length ?? 0,
    stride_count = Strides?.Length ?? 0,
    centre_variance = CentreVariance,
    size_variance = SizeVariance,
    anchors = pins.Array(Anchors),
    strides = pins.Array(Strides),
    priors = pins.Handle(Priors),
    score_threshold = builder.Pointer(ScoreThreshold),
    iou_threshold = builder.Pointer(IouThreshold)
  };
}

}

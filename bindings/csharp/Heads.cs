using System;
using System.Linq;
using static Vkc.Functional;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>Where in an image the pixels of a tensor came from. It belongs to its builder.</summary>
public sealed class Mapping {
  internal Mapping(Builder builder, IntPtr pointer) {
    Builder = builder;
    Pointer = pointer;
  }

  internal Builder Builder { get; }
  internal IntPtr Pointer { get; }
}

/// <summary>The best comes first, and their number depends on the data.</summary>
public sealed class Detections {
  internal Detections(Builder builder, vkc_detections found) {
    Boxes = builder.Keep(found.boxes);
    Scores = builder.Keep(found.scores);
    Labels = builder.Keep(found.labels);
    Count = builder.Keep(found.count);
  }

  /// <summary>[count, (x1, y1, x2, y2)].</summary>
  public Value Boxes { get; }
  public Value Scores { get; }
  public Value Labels { get; }
  public Value Count { get; }
}

/// <summary>The functions of vkc/c/heads.h: from images to tensors, and from a model's outputs to masks,
/// pictures, classes and boxes.</summary>
public static class Heads {
  delegate IntPtr MaskFunction(Builder builder, IntPtr mask, IntPtr mapping, ref vkc_mask_options options);

  public static Value ImageToTensor(this Value image, ImageToTensorOptions options, out Mapping mapping) {
    IntPtr made = IntPtr.Zero;
    Value tensor = Apply(image, (on, p) => {
      vkc_image_to_tensor_options given = NotNull(options, nameof(options)).For(on);
      return vkc_image_to_tensor(on, p, ref given, out made);
    });
    mapping = new Mapping(image.Builder, made);
    return tensor;
  }

  public static Value ResizeToSource(this Value x, Mapping mapping) =>
      Apply(x, (on, p) => vkc_resize_to_source(on, p, on.Pointer(mapping)));
  public static Value PointsToSource(this Value points, Mapping mapping) =>
      Apply(points, (on, p) => vkc_points_to_source(on, p, on.Pointer(mapping)));
  public static Value BoxesToSource(this Value boxes, Mapping mapping) =>
      Apply(boxes, (on, p) => vkc_boxes_to_source(on, p, on.Pointer(mapping)));

  // These give values for Builder.ImageOutput, at the source's size. ToImage and Palette take null for the
  // mapping, and then keep the size.

  public static Value ToImage(this Value x, Mapping mapping, ToImageOptions options = null) {
    vkc_to_image_options given = (options ?? new ToImageOptions()).ToNative();
    return Apply(x, (on, p) => vkc_to_image(on, p, on.Pointer(mapping), ref given));
  }

  public static Value MaskImage(this Value mask, Mapping mapping, MaskOptions options = null) =>
      Paint(vkc_mask_image, mask, mapping, options);
  public static Value Palette(this Value mask, Mapping mapping, MaskOptions options = null) =>
      Paint(vkc_palette, mask, mapping, options);
  public static Value Overlay(this Value mask, Mapping mapping, MaskOptions options = null) =>
      Paint(vkc_overlay, mask, mapping, options);
  public static Value CutOut(this Value mask, Mapping mapping, MaskOptions options = null) =>
      Paint(vkc_cut_out, mask, mapping, options);

  /// <summary>Declares the input `state` and the output `state` + "_next", to be fed back to it.</summary>
  public static Value SmoothOverTime(this Value current, string state, Operand memory, Value motion = null) =>
      Apply(current, (on, p) => vkc_smooth_over_time(on, p, Utf8(state), on.Pointer(memory),
                                                     on.Pointer(motion)));

  /// <summary>The k likeliest classes, best first.</summary>
  public static Value TopClasses(this Value scores, long k, out Value probabilities, long axis = 1,
                                 bool softmax = true) {
    IntPtr made = IntPtr.Zero;
    Value classes = Apply(scores, (on, p) => vkc_top_classes(on, p, k, axis, Flag(softmax), out made));
    probabilities = scores.Builder.Keep(made);
    return classes;
  }

  /// <summary>The boxes are in the source's pixels, or with null for the mapping in the model's.</summary>
  public static Detections Detect(Value[] outputs, Mapping mapping, DetectOptions options) {
    Builder on = NotNull(outputs.FirstOrDefault(), nameof(outputs)).Builder;
    using (var pins = new Pins()) {
      vkc_detect_options given = NotNull(options, nameof(options)).For(on, pins);
      vkc_detect(on, on.Pointers(outputs), outputs.Length, on.Pointer(mapping), ref given, out var found);
      return new Detections(on, found);
    }
  }

  /// <summary>Squares on the centres of the boxes: the crops for the next model of a cascade.</summary>
  public static Value SquareBoxes(this Value boxes, Operand scale) =>
      Apply(boxes, (on, p) => vkc_square_boxes(on, p, on.Pointer(scale)));

  /// <summary>Applies a model of one input to each entry of the batch.</summary>
  public static Value[] CallOnBatch(Model model, Value batch) {
    var results = new IntPtr[NotNull(model, nameof(model)).Outputs.Count];
    vkc_call_on_batch(NotNull(batch, nameof(batch)).Builder, model, batch.Pointer, results, results.Length);
    return batch.Builder.Keep(results);
  }

  static Value Paint(MaskFunction function, Value mask, Mapping mapping, MaskOptions options) =>
      Apply(mask, (on, p) => {
        using (var pins = new Pins()) {
          vkc_mask_options given = (options ?? new MaskOptions()).For(on, pins);
          return function(on, p, on.Pointer(mapping), ref given);
        }
      });
}

}

using System;
using System.Linq;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>Makes a model from functions and from other models. For one thread at a time. A call that fails
/// throws at once, and so does every later one.</summary>
public sealed class Builder : Handle {
  internal Builder(IntPtr owned) : base(owned) {}
  public Builder() : base(Create()) {}

  /// <summary>The shape may hold Tensor.AnySize.</summary>
  public Value Input(string name, DType type, params long[] shape) =>
      Keep(vkc_input(this, Utf8(name), type, shape, shape.Length));

  /// <summary>An input like one of the model, with its name, sizes and default.</summary>
  public Value InputLike(Model model, int index = 0) => Keep(vkc_input_like(this, model, index));

  /// <summary>Of any size. A session takes it in any pixel format.</summary>
  public Value ImageInput(string name) => Keep(vkc_image_input(this, Utf8(name)));

  /// <summary>An input that need not be set. Its default is a number or a constant.</summary>
  public Value Parameter(string name, Operand defaultValue) =>
      Keep(vkc_parameter(this, Utf8(name), Pointer(defaultValue)));

  public Value Constant(Tensor tensor) => Keep(vkc_constant(this, tensor));

  /// <summary>With no shape it is a vector.</summary>
  public Value Constant<T>(T[] elements, params long[] shape) where T : struct {
    using (Tensor tensor = Tensor.Of(elements, shape)) return Constant(tensor);
  }

  public Value Scalar(double number, DType type = DType.F32) => Keep(vkc_cast(this, Pointer(number), type));

  /// <summary>Applies a model. Inputs with a default that get no argument become parameters.</summary>
  public Value[] Call(Model model, params Value[] arguments) {
    var results = new IntPtr[NotNull(model, nameof(model)).Outputs.Count];
    vkc_call(this, model, Pointers(arguments), arguments.Length, results, results.Length);
    return Keep(results);
  }

  public void Output(string name, Value value) {
    vkc_output(this, Utf8(name), Pointer(value));
    ThrowIfFailed();
  }

  public void ImageOutput(string name, Value value) {
    vkc_image_output(this, Utf8(name), Pointer(value));
    ThrowIfFailed();
  }

  public Model Compile() => Model.From(vkc_compile(this, out IntPtr made), made);

  internal void ThrowIfFailed() => Check(vkc_builder_check(this));

  internal Value Keep(IntPtr value) {
    ThrowIfFailed();
    return new Value(this, value);
  }

  internal Value[] Keep(IntPtr[] values) => values.Select(value => Keep(value)).ToArray();

  // Each gives zero for null, which is a default or else the library's to refuse.

  internal IntPtr Pointer(Value value) => value == null ? IntPtr.Zero : Own(value.Builder, value.Pointer);

  internal IntPtr Pointer(Mapping mapping) =>
      mapping == null ? IntPtr.Zero : Own(mapping.Builder, mapping.Pointer);

  internal IntPtr Pointer(Operand operand) {
    if (operand == null) return IntPtr.Zero;
    return operand.Value != null ? Pointer(operand.Value) : vkc_number(this, operand.Number);
  }

  internal IntPtr[] Pointers(Value[] values) => values.Select(value => Pointer(value)).ToArray();

  /// <summary>Another builder may be gone, so the library cannot be left to check this.</summary>
  IntPtr Own(Builder owner, IntPtr pointer) =>
      owner == this ? pointer : throw new ArgumentException("a value or mapping is of another builder");

  static IntPtr Create() {
    Check(vkc_builder_create(out IntPtr made));
    return made;
  }
}

}

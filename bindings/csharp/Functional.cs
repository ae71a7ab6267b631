using System;
using System.Linq;
using static Vkc.Native;

namespace Vkc {

/// <summary>The functions of vkc/c/functions.h, as extension methods: x.Softmax(1).ArgMax(1). Shapes
/// broadcast as in NumPy, a negative axis counts from the end, and types are never promoted.</summary>
public static class Functional {
  public static Value Abs(this Value x) => Unary(UnaryOp.Abs, x);
  public static Value Sign(this Value x) => Unary(UnaryOp.Sign, x);
  public static Value Floor(this Value x) => Unary(UnaryOp.Floor, x);
  public static Value Ceil(this Value x) => Unary(UnaryOp.Ceil, x);
  public static Value Round(this Value x) => Unary(UnaryOp.Round, x);
  public static Value Sqrt(this Value x) => Unary(UnaryOp.Sqrt, x);
  public static Value Exp(this Value x) => Unary(UnaryOp.Exp, x);
  public static Value Log(this Value x) => Unary(UnaryOp.Log, x);
  public static Value Erf(this Value x) => Unary(UnaryOp.Erf, x);
  public static Value Sin(this Value x) => Unary(UnaryOp.Sin, x);
  public static Value Cos(this Value x) => Unary(UnaryOp.Cos, x);
  public static Value Tan(this Value x) => Unary(UnaryOp.Tan, x);
  public static Value Asin(this Value x) => Unary(UnaryOp.Asin, x);
  public static Value Acos(this Value x) => Unary(UnaryOp.Acos, x);
  public static Value Atan(this Value x) => Unary(UnaryOp.Atan, x);
  public static Value Tanh(this Value x) => Unary(UnaryOp.Tanh, x);
  public static Value IsNaN(this Value x) => Unary(UnaryOp.IsNaN, x);
  public static Value IsInf(this Value x) => Unary(UnaryOp.IsInf, x);
  public static Value Relu(this Value x) => Unary(UnaryOp.Relu, x);
  public static Value Sigmoid(this Value x) => Unary(UnaryOp.Sigmoid, x);
  public static Value Gelu(this Value x) => Unary(UnaryOp.Gelu, x);
  public static Value Softplus(this Value x) => Unary(UnaryOp.Softplus, x);
  public static Value Swish(this Value x) => Unary(UnaryOp.Swish, x);
  public static Value HardSwish(this Value x) => Unary(UnaryOp.HardSwish, x);

  public static Value Mod(this Value a, Operand b) => Binary(BinaryOp.Mod, a, b);
  public static Value Pow(this Value a, Operand b) => Binary(BinaryOp.Pow, a, b);
  public static Value Minimum(this Value a, Operand b) => Binary(BinaryOp.Minimum, a, b);
  public static Value Maximum(this Value a, Operand b) => Binary(BinaryOp.Maximum, a, b);
  public static Value Equal(this Value a, Operand b) => Binary(BinaryOp.Equal, a, b);
  public static Value NotEqual(this Value a, Operand b) => Binary(BinaryOp.NotEqual, a, b);
  public static Value LeftShift(this Value a, Operand b) => Binary(BinaryOp.LeftShift, a, b);
  public static Value RightShift(this Value a, Operand b) => Binary(BinaryOp.RightShift, a, b);
  public static Value PRelu(this Value a, Operand b) => Binary(BinaryOp.PRelu, a, b);
  public static Value Clip(this Value x, Operand low, Operand high) => x.Maximum(low).Minimum(high);

  public static Value Where(this Value condition, Operand a, Operand b) =>
      Apply(condition, (on, p) => vkc_where(on, p, on.Pointer(a), on.Pointer(b)));
  public static Value Cast(this Value x, DType type) => Apply(x, (on, p) => vkc_cast(on, p, type));

  public static Value Sum(this Value x, long[] axes, bool keepAxes = false) =>
      Reduce(ReduceOp.Sum, x, axes, keepAxes);
  public static Value Mean(this Value x, long[] axes, bool keepAxes = false) =>
      Reduce(ReduceOp.Mean, x, axes, keepAxes);
  public static Value Prod(this Value x, long[] axes, bool keepAxes = false) =>
      Reduce(ReduceOp.Prod, x, axes, keepAxes);
  public static Value Amax(this Value x, long[] axes, bool keepAxes = false) =>
      Reduce(ReduceOp.Amax, x, axes, keepAxes);
  public static Value Amin(this Value x, long[] axes, bool keepAxes = false) =>
      Reduce(ReduceOp.Amin, x, axes, keepAxes);
  public static Value LogSumExp(this Value x, long[] axes, bool keepAxes = false) =>
      Reduce(ReduceOp.LogSumExp, x, axes, keepAxes);

  public static Value ArgMax(this Value x, long axis) => Apply(x, (on, p) => vkc_argmax(on, p, axis));
  public static Value ArgMin(this Value x, long axis) => Apply(x, (on, p) => vkc_argmin(on, p, axis));
  public static Value Softmax(this Value x, long axis) => Apply(x, (on, p) => vkc_softmax(on, p, axis));
  public static Value CumSum(this Value x, long axis) => Apply(x, (on, p) => vkc_cumsum(on, p, axis));
  public static Value MatMul(this Value a, Value b) => Apply(a, (on, p) => vkc_matmul(on, p, on.Pointer(b)));

  /// <summary>The k largest, best first.</summary>
  public static Value TopK(this Value x, long k, long axis, out Value indices) {
    IntPtr positions = IntPtr.Zero;
    Value best = Apply(x, (on, p) => vkc_top_k(on, p, k, axis, out positions));
    indices = x.Builder.Keep(positions);
    return best;
  }

  /// <summary>One size may be -1, for whatever is left.</summary>
  public static Value Reshape(this Value x, params long[] shape) =>
      Apply(x, (on, p) => vkc_reshape(on, p, shape, shape.Length));
  public static Value BroadcastTo(this Value x, params long[] shape) =>
      Apply(x, (on, p) => vkc_broadcast_to(on, p, shape, shape.Length));
  public static Value Transpose(this Value x, params long[] order) =>
      Apply(x, (on, p) => vkc_transpose(on, p, order, order.Length));
  public static Value Squeeze(this Value x, long axis) => Apply(x, (on, p) => vkc_squeeze(on, p, axis));
  public static Value Unsqueeze(this Value x, long axis) => Apply(x, (on, p) => vkc_unsqueeze(on, p, axis));
  public static Value Concat(Value[] parts, long axis) =>
      Apply(parts.FirstOrDefault(), (on, _) => vkc_concat(on, on.Pointers(parts), parts.Length, axis));

  /// <summary>Python's x[start:stop:step] along an axis.</summary>
  public static Value Slice(this Value x, long axis, long? start = null, long? stop = null, long step = 1) =>
      Apply(x, (on, p) => vkc_slice(on, p, axis, start ?? long.MaxValue, stop ?? long.MaxValue, step));

  /// <summary>x with the update, broadcast, in place of that slice.</summary>
  public static Value WithSlice(this Value x, Operand update, long axis, long? start = null,
                                long? stop = null, long step = 1) =>
      Apply(x, (on, p) => vkc_with_slice(on, p, axis, start ?? long.MaxValue, stop ?? long.MaxValue, step,
                                         on.Pointer(update)));

  /// <summary>The entries at the indices, whose axes take the place of this one.</summary>
  public static Value Take(this Value x, Operand indices, long axis) =>
      Apply(x, (on, p) => vkc_take(on, p, on.Pointer(indices), axis));

  public static Value Pad(this Value x, long[] before, long[] after, double fill = 0) =>
      Apply(x, (on, p) => vkc_pad(on, p, before, after, SharedLength(before, after), on.Pointer(fill)));

  /// <summary>To sizes along axes, with half-pixel centres.</summary>
  public static Value Resize(this Value x, long[] axes, long[] sizes,
                             Interpolation interpolation = Interpolation.Linear) =>
      Apply(x, (on, p) => vkc_resize(on, p, axes, sizes, SharedLength(axes, sizes), interpolation));

  // These slide over [N, C, H, W].

  public static Value Conv(this Value x, Value weights, Value bias = null, long stride = 1, long padding = 0,
                           long groups = 1) =>
      Apply(x, (on, p) => vkc_conv(on, p, on.Pointer(weights), on.Pointer(bias), stride, padding, groups));
  public static Value MaxPool(this Value x, long kernel, long stride, long padding = 0) =>
      Apply(x, (on, p) => vkc_max_pool(on, p, kernel, stride, padding));
  public static Value AveragePool(this Value x, long kernel, long stride, long padding = 0) =>
      Apply(x, (on, p) => vkc_average_pool(on, p, kernel, stride, padding));

  /// <summary>The seed is an integer scalar.</summary>
  public static Value RandomUniform(Value seed, params long[] shape) =>
      Apply(seed, (on, p) => vkc_random_uniform(on, p, shape, shape.Length));
  public static Value RandomNormal(Value seed, params long[] shape) =>
      Apply(seed, (on, p) => vkc_random_normal(on, p, shape, shape.Length));

  /// <summary>Calls a native function with the builder of x, and x.</summary>
  internal static Value Apply(Value x, Func<Builder, IntPtr, IntPtr> function) =>
      Interop.NotNull(x, nameof(x)).Builder.Keep(function(x.Builder, x.Pointer));

  internal static Value Unary(UnaryOp op, Value x) => Apply(x, (on, p) => vkc_unary(on, op, p));

  internal static Value Binary(BinaryOp op, Operand a, Operand b) =>
      Apply(a?.Value ?? b?.Value, (on, _) => vkc_binary(on, op, on.Pointer(a), on.Pointer(b)));

  static Value Reduce(ReduceOp op, Value x, long[] axes, bool keepAxes) =>
      Apply(x, (on, p) => vkc_reduce(on, op, p, axes, axes.Length, Interop.Flag(keepAxes)));

  static int SharedLength(long[] first, long[] second) {
    if (first.Length == second.Length) return first.Length;
    throw new ArgumentException($"expected lists of one length, found {first.Length} and {second.Length}");
  }
}

}

using System;
using System.Collections.Generic;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>A value, or a number that takes the type of the other operand.</summary>
public sealed class Operand {
  Operand() {}

  internal Value Value { get; private set; }
  internal double Number { get; private set; }

  public static implicit operator Operand(Value value) =>
      value == null ? null : new Operand { Value = value };
  public static implicit operator Operand(double number) => new Operand { Number = number };
}

/// <summary>An immutable tensor in a graph under construction. It belongs to its builder. Functional and
/// Heads have the functions of values, Equal among them.</summary>
public sealed class Value {
  internal Value(Builder builder, IntPtr pointer) {
    var info = new vkc_tensor_info { size = SizeOf<vkc_tensor_info>() };
    Check(vkc_value_get_info(pointer, ref info));
    Type = info.dtype;
    Shape = ReadShape(info.shape, info.rank);
    Builder = builder;
    Pointer = pointer;
  }

  public Builder Builder { get; }
  public DType Type { get; }
  /// <summary>It may hold Tensor.AnySize.</summary>
  public IReadOnlyList<long> Shape { get; }
  internal IntPtr Pointer { get; }

  public static Value operator -(Value x) => Functional.Unary(UnaryOp.Neg, x);
  /// <summary>This, &amp;, | and ^ are bitwise on integers, and logical on booleans.</summary>
  public static Value operator ~(Value x) => Functional.Unary(UnaryOp.Not, x);

  public static Value operator +(Value a, Operand b) => Functional.Binary(BinaryOp.Add, a, b);
  public static Value operator +(double a, Value b) => Functional.Binary(BinaryOp.Add, a, b);
  public static Value operator -(Value a, Operand b) => Functional.Binary(BinaryOp.Sub, a, b);
  public static Value operator -(double a, Value b) => Functional.Binary(BinaryOp.Sub, a, b);
  public static Value operator *(Value a, Operand b) => Functional.Binary(BinaryOp.Mul, a, b);
  public static Value operator *(double a, Value b) => Functional.Binary(BinaryOp.Mul, a, b);
  public static Value operator /(Value a, Operand b) => Functional.Binary(BinaryOp.Div, a, b);
  public static Value operator /(double a, Value b) => Functional.Binary(BinaryOp.Div, a, b);
  public static Value operator <(Value a, Operand b) => Functional.Binary(BinaryOp.Less, a, b);
  public static Value operator <(double a, Value b) => Functional.Binary(BinaryOp.Less, a, b);
  public static Value operator <=(Value a, Operand b) => Functional.Binary(BinaryOp.LessEqual, a, b);
  public static Value operator <=(double a, Value b) => Functional.Binary(BinaryOp.LessEqual, a, b);
  public static Value operator >(Value a, Operand b) => Functional.Binary(BinaryOp.Greater, a, b);
  public static Value operator >(double a, Value b) => Functional.Binary(BinaryOp.Greater, a, b);
  public static Value operator >=(Value a, Operand b) => Functional.Binary(BinaryOp.GreaterEqual, a, b);
  public static Value operator >=(double a, Value b) => Functional.Binary(BinaryOp.GreaterEqual, a, b);
  public static Value operator &(Value a, Operand b) => Functional.Binary(BinaryOp.And, a, b);
  public static Value operator &(double a, Value b) => Functional.Binary(BinaryOp.And, a, b);
  public static Value operator |(Value a, Operand b) => Functional.Binary(BinaryOp.Or, a, b);
  public static Value operator |(double a, Value b) => Functional.Binary(BinaryOp.Or, a, b);
  public static Value operator ^(Value a, Operand b) => Functional.Binary(BinaryOp.Xor, a, b);
  public static Value operator ^(double a, Value b) => Functional.Binary(BinaryOp.Xor, a, b);
}

}

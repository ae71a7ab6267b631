// Prints what the bindings assume of the C API, for test_csharp.py to compare with the headers.
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Vkc;

static class Describe {
  public static void All() {
    foreach (MethodInfo method in typeof(Native).GetMethods(BindingFlags.Public | BindingFlags.Static)) {
      string library = method.GetCustomAttribute<DllImportAttribute>().Value;
      Console.WriteLine($"function {method.Name} {library} {Signature(method)}");
    }
    foreach (Type type in typeof(Native).Assembly.GetTypes().Where(type => type.Namespace == "Vkc")) {
      if (type.IsEnum) {
        foreach (object value in Enum.GetValues(type))
          Console.WriteLine($"constant {type.Name} {value} {value:D}");
      } else if (type.Name.StartsWith("vkc_") && type.IsValueType) {
        Console.WriteLine($"struct {type.Name} {Marshal.SizeOf(type)} {string.Join(" ", Fields(type))}");
      } else if (type.Name.StartsWith("vkc_")) {
        Console.WriteLine($"callback {type.Name} {Signature(type.GetMethod("Invoke"))}");
      }
    }
    Console.WriteLine($"constant Tensor AnySize {Tensor.AnySize}");
  }

  static string Signature(MethodInfo method) =>
      string.Join(" ", method.GetParameters().Prepend(method.ReturnParameter)
                             .Select(parameter => Kind(parameter.ParameterType)));

  static string[] Fields(Type type) =>
      type.GetFields().Select(field => {
        int count = field.GetCustomAttribute<MarshalAsAttribute>()?.SizeConst ?? 0;
        string kind = Kind(field.FieldType);
        if (count > 0) kind = kind.Replace("*", $"[{count}]");
        return $"{field.Name}@{Marshal.OffsetOf(type, field.Name)}:{kind}";
      }).ToArray();

  /// <summary>As C spells it. An IntPtr, which may stand for any pointer, is "?".</summary>
  static string Kind(Type type) {
    if (type.HasElementType) return Kind(type.GetElementType()) + "*";
    if (type.IsEnum) return Kind(Enum.GetUnderlyingType(type));
    switch (type.Name) {
      case "ModelStream": return "vkc_stream*";
      case "StreamResult": return "vkc_result*";
      case "IntPtr": return "?";
      case "Byte": return "char";
      case "Int32": case "Int64": case "UInt32": case "UInt64": return type.Name.ToLower() + "_t";
      default: return type.IsSubclassOf(typeof(Handle)) ? $"vkc_{type.Name.ToLower()}*" : type.Name.ToLower();
    }
  }
}

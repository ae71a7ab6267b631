// Prints the public types and members of the C# bindings, one a line.
using System;
using System.Linq;
using System.Reflection;

static class Members {
  static void Main() {
    const BindingFlags own =
        BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
    foreach (Type type in typeof(Members).Assembly.GetExportedTypes()) {
      Console.WriteLine($"{type.Name}: is {type.BaseType.Name}");
      foreach (MemberInfo member in type.GetMembers(own)) {
        if (member is MethodBase method) Console.WriteLine($"{type.Name}: {Signature(method)}");
        if (member is FieldInfo field && field.IsLiteral)
          Console.WriteLine($"{type.Name}: {field.Name} = {field.GetRawConstantValue()}");
      }
    }
  }

  static string Signature(MethodBase method) {
    string parameters = string.Join(", ", method.GetParameters().Select(parameter =>
        $"{parameter.ParameterType} {parameter.Name}" +
        (parameter.IsOptional ? $" = {parameter.DefaultValue ?? "null"}" : "")));
    string head = $"{(method.IsStatic ? "static" : "")} {(method as MethodInfo)?.ReturnType} {method.Name}";
    return $"{head.Trim()}({parameters})".Replace("System.", "").Replace("Vkc.", "");
  }
}

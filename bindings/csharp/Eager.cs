using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>Runs functions of values at once, as in eager.Run(x => x.ArgMax(1), logits). The arguments are
/// tensors on the device, or scalars on the host. The plan is used again, so a function may capture nothing.
/// For one thread at a time.</summary>
public sealed class Eager : Handle {
  /// <summary>The call that the library may be about to ask to build its graph.</summary>
  sealed class Pending {
    public Func<Value[], Value[]> Function;
    public int ArgumentCount, ResultCount;
    public ExceptionDispatchInfo Thrown;
  }

  delegate StatusCode Runner(Eager eager, ref vkc_eager_call call, IntPtr[] results, int count);

  static readonly vkc_function onBuild = OnBuild;
  [ThreadStatic] static Pending pending;

  readonly Dictionary<Delegate, int> numbers = new Dictionary<Delegate, int>();

  /// <summary>Keeps the plans of so many of the latest kinds of call.</summary>
  public Eager(Device device, int capacity = 64) : base(Create(device, capacity)) {}

  // These give new tensors on the device, and do not wait.

  public Tensor Run(Func<Value, Value> function, Tensor x) =>
      Run(function, v => new[] { function(v[0]) }, 1, new[] { x })[0];
  public Tensor Run(Func<Value, Value, Value> function, Tensor a, Tensor b) =>
      Run(function, v => new[] { function(v[0], v[1]) }, 1, new[] { a, b })[0];
  public Tensor[] Run(Func<Value[], Value[]> function, int resultCount, params Tensor[] arguments) =>
      Run(function, function, resultCount, arguments);

  // These write into tensors on the device, which may also be arguments.

  public void RunInto(Tensor result, Func<Value, Value> function, Tensor x) =>
      RunInto(new[] { result }, function, v => new[] { function(v[0]) }, new[] { x });
  public void RunInto(Tensor result, Func<Value, Value, Value> function, Tensor a, Tensor b) =>
      RunInto(new[] { result }, function, v => new[] { function(v[0], v[1]) }, new[] { a, b });
  public void RunInto(Tensor[] results, Func<Value[], Value[]> function, params Tensor[] arguments) =>
      RunInto(results, function, function, arguments);

  Tensor[] Run(Delegate identity, Func<Value[], Value[]> function, int resultCount, Tensor[] arguments) {
    var results = new IntPtr[resultCount];
    Submit(vkc_eager_run, identity, function, arguments, results);
    return results.Select(made => new Tensor(made)).ToArray();
  }

  void RunInto(Tensor[] results, Delegate identity, Func<Value[], Value[]> function, Tensor[] arguments) {
    using (var pins = new Pins())
      Submit(vkc_eager_run_into, identity, function, arguments, pins.Handles(results));
  }

  void Submit(Runner run, Delegate identity, Func<Value[], Value[]> function, Tensor[] arguments,
              IntPtr[] results) {
    using (var pins = new Pins()) {
      var call = new vkc_eager_call {
        size = SizeOf<vkc_eager_call>(),
        argument_count = arguments.Length,
        function = Marshal.GetFunctionPointerForDelegate(onBuild),
        arguments = pins.Array(pins.Handles(arguments)),
        constants = pins.Array(new[] { NumberOf(identity) }),
        constant_bytes = sizeof(int)
      };
      var mine = new Pending {
        Function = function, ArgumentCount = arguments.Length, ResultCount = results.Length
      };
      pending = mine;
      StatusCode code = run(this, ref call, results, results.Length);
      pending = null;
      mine.Thrown?.Throw();
      Check(code);
    }
  }

  /// <summary>To the library all functions are one callback, so this tells their plans apart.</summary>
  int NumberOf(Delegate function) {
    if (numbers.TryGetValue(NotNull(function, nameof(function)), out int number)) return number;
    const BindingFlags state = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
    for (Type type = function.Target?.GetType(); type != null; type = type.BaseType) {
      if (type.GetFields(state).Length == 0) continue;
      throw new ArgumentException(
          "the plan is used again, so the function may capture nothing; pass a number as a Tensor.Scalar");
    }
    number = numbers.Count;
    numbers.Add(function, number);
    return number;
  }

  [MonoPInvokeCallback(typeof(vkc_function))]
  static void OnBuild(IntPtr lent, IntPtr arguments, IntPtr constants, IntPtr results) {
    Pending call = pending;
    try {
      using (var builder = new Builder(Retained(lent))) {
        var given = new IntPtr[call.ArgumentCount];
        if (given.Length > 0) Marshal.Copy(arguments, given, 0, given.Length);
        IntPtr[] made = builder.Pointers(call.Function(builder.Keep(given)));
        if (made.Length != call.ResultCount)
          throw new ArgumentException($"expected {call.ResultCount} result(s), found {made.Length}");
        Marshal.Copy(made, 0, results, made.Length);
      }
    } catch (Exception thrown) {
      // It must not pass through native frames. With no results set, the library gives up.
      call.Thrown = ExceptionDispatchInfo.Capture(thrown);
    }
  }

  static IntPtr Create(Device device, int capacity) {
    Check(vkc_eager_create(device, capacity, out IntPtr made));
    return made;
  }
}

}

using System;
using static Vkc.Interop;
using static Vkc.Native;

namespace Vkc {

/// <summary>A model on a back end, with its inputs and latest outputs. For one thread at a time.</summary>
public sealed class Session : Handle {
  internal Session(IntPtr owned) : base(owned) {}

  /// <summary>An input stays set until it is replaced, even if the tensor is disposed of.</summary>
  public void SetInput(string name, Tensor tensor) => Check(vkc_session_set_input(this, Utf8(name), tensor));

  public void SetInput(string name, Pixels pixels) {
    using (var pins = new Pins()) {
      vkc_image image = pixels.Pin(pins);
      Check(vkc_session_set_image(this, Utf8(name), ref image));
    }
  }

  /// <summary>For a float32 parameter.</summary>
  public void SetInput(string name, float number) {
    using (Tensor scalar = Tensor.Scalar(number)) SetInput(name, scalar);
  }

  /// <summary>Runs write this output into a tensor on the device, and do not read it back. Null undoes
  /// that.</summary>
  public void SetOutput(string name, Tensor tensor) {
    using (var pins = new Pins()) Check(vkc_session_set_output(this, Utf8(name), pins.Handle(tensor)));
  }

  /// <summary>Makes a tensor on the device that fits this output, and sets it as the output.</summary>
  public Tensor CreateOutput(string name) =>
      Tensor.From(vkc_session_create_output(this, Utf8(name), out IntPtr made), made);

  /// <summary>Plans for the shapes of the current inputs. A run does this when it has to.</summary>
  public void Prepare() => Check(vkc_session_prepare(this));

  /// <summary>Runs the model and waits for its outputs.</summary>
  public void Run() => Check(vkc_session_run(this));

  /// <summary>Of the latest Run(), on the host. Later runs do not change it.</summary>
  public Tensor GetOutput(string name) =>
      Tensor.From(vkc_session_get_output(this, Utf8(name), out IntPtr made), made);

  /// <summary>Starts a run whose results go to the tensors set as outputs.</summary>
  public void Submit() => Check(vkc_session_submit(this));

  /// <summary>Waits for that run, and throws any fault that it found in its data.</summary>
  public void Wait() => Check(vkc_session_wait(this));
}

}

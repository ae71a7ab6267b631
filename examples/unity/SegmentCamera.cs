// Shows DeepLab's classes over the camera, through plugin.cpp. It has never run in Unity; docs/unity.md says
// what was checked.
using System;
using System.Runtime.InteropServices;
using UnityEngine;
using UnityEngine.Experimental.Rendering;
using UnityEngine.Rendering;
using Vkc;

public sealed class SegmentCamera : MonoBehaviour {
  enum Step { Inspect, Start, Frame, Stop }
  const string Plugin = "GfxPluginVkc";
  const int Width = 640, Height = 480, Side = 257;

  [Tooltip("The blob of `vkc compile deeplabv3_mnv2_257.onnx`, renamed to end in .bytes")]
  public TextAsset network;
  public Material screen;
  public float budgetMilliseconds = 4;

  WebCamTexture webcam;
  RenderTexture source, picture;
  GraphicsBuffer classes;
  IntPtr effect;

  public static Model Build(byte[] blob) {
    using (Model deeplab = Model.Load(blob))
    using (var builder = new Builder()) {
      // Unity's first row is the bottom one. A half turn and a mirror stand the image upright.
      Value tensor = builder.ImageInput("camera").ImageToTensor(new ImageToTensorOptions {
        Width = Side, Height = Side, Layout = Layout.Nhwc, Rotation = 180, Flip = 1,
        Mean = new[] { 127.5 }, StdDev = new[] { 127.5 }
      }, out Mapping mapping);
      Value scores = builder.Call(deeplab, tensor)[0];
      builder.ImageOutput("picture", scores.Overlay(mapping, new MaskOptions { Layout = Layout.Nhwc }));
      builder.Output("numbers", scores.ArgMax(3));
      return builder.Compile();
    }
  }

  void OnEnable() {
    webcam = new WebCamTexture(Width, Height);
    webcam.Play();
    source = CreateTexture();
    picture = CreateTexture();
    classes = new GraphicsBuffer(GraphicsBuffer.Target.Structured | GraphicsBuffer.Target.CopyDestination,
                                 Side * Side, sizeof(int));
    screen.mainTexture = picture;
    screen.SetBuffer("_Classes", classes);
    using (Model model = Build(network.bytes)) {
      effect = EffectCreate(model, source.GetNativeTexturePtr(), picture.GetNativeTexturePtr(),
                            classes.GetNativeBufferPtr());
    }
    if (effect == IntPtr.Zero) Fail("Unity must render with Vulkan");
    Issue(Step.Inspect);
    Issue(Step.Start);
  }

  void Update() {
    if (effect == IntPtr.Zero) return;
    Graphics.Blit(webcam, source);
    EffectSetBudget(effect, budgetMilliseconds);
    Issue(Step.Frame);
    IntPtr error = EffectError(effect);
    if (error != IntPtr.Zero) Fail(Marshal.PtrToStringAnsi(error));
  }

  void OnDisable() {
    Issue(Step.Stop);
    effect = IntPtr.Zero;
    webcam.Stop();
    Destroy(source);
    Destroy(picture);
    classes.Dispose();
  }

  void Fail(string reason) {
    Debug.LogError("vkc: " + reason);
    enabled = false;
  }

  void Issue(Step step) {
    if (effect == IntPtr.Zero) return;
    using (var commands = new CommandBuffer()) {
      commands.IssuePluginEventAndData(EffectCallback(), EffectFirstEvent() + (int)step, effect);
      Graphics.ExecuteCommandBuffer(commands);
    }
  }

  /// <summary>sRGB, so that in a project of linear colour the stored bytes are still the camera's.</summary>
  static RenderTexture CreateTexture() {
    var texture = new RenderTexture(Width, Height, 0, GraphicsFormat.R8G8B8A8_SRGB);
    texture.Create();
    return texture;
  }

  [DllImport(Plugin)] static extern IntPtr EffectCreate(Model model, IntPtr from, IntPtr to, IntPtr numbers);
  [DllImport(Plugin)] static extern void EffectSetBudget(IntPtr effect, double milliseconds);
  [DllImport(Plugin)] static extern IntPtr EffectError(IntPtr effect);
  [DllImport(Plugin)] static extern IntPtr EffectCallback();
  [DllImport(Plugin)] static extern int EffectFirstEvent();
}

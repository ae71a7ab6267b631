// Stands in for UnityEngine, so that the example's script compiles: the names that it uses, and no behaviour.
using System;

namespace UnityEngine {
public class Object { public static void Destroy(Object target) {} }
public class MonoBehaviour : Object { public bool enabled; }
public class TooltipAttribute : Attribute { public TooltipAttribute(string text) {} }
public class TextAsset : Object { public byte[] bytes; }
public class Texture : Object { public IntPtr GetNativeTexturePtr() => IntPtr.Zero; }
public static class Debug { public static void LogError(object message) {} }

public class Material : Object {
  public Texture mainTexture;
  public void SetBuffer(string name, GraphicsBuffer buffer) {}
}

public class WebCamTexture : Texture {
  public WebCamTexture(int width, int height) {}
  public void Play() {}
  public void Stop() {}
}

public class RenderTexture : Texture {
  public RenderTexture(int width, int height, int depth, Experimental.Rendering.GraphicsFormat format) {}
  public bool Create() => true;
}

public class GraphicsBuffer : IDisposable {
  [Flags] public enum Target { Structured = 1, CopyDestination = 2 }
  public GraphicsBuffer(Target target, int count, int stride) {}
  public IntPtr GetNativeBufferPtr() => IntPtr.Zero;
  public void Dispose() {}
}

public static class Graphics {
  public static void Blit(Texture source, RenderTexture target) {}
  public static void ExecuteCommandBuffer(Rendering.CommandBuffer commands) {}
}
}

namespace UnityEngine.Experimental.Rendering {
public enum GraphicsFormat { R8G8B8A8_SRGB }
}

namespace UnityEngine.Rendering {
public class CommandBuffer : IDisposable {
  public void IssuePluginEventAndData(IntPtr callback, int id, IntPtr data) {}
  public void Dispose() {}
}
}

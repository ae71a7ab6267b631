// A photo to a mask of its size, whose pixels are classes. The model takes RGB from -1 to 1 and gives scores,
// both NHWC, as DeepLab does.
//
//   mcs Segment.cs /usr/share/vkc/csharp/*.cs -out:Segment.exe
using System;
using System.Runtime.InteropServices;
using Vkc;

static class Segment {
  static Model WithMask(Model network) {
    var shape = network.Inputs[0].Shape;
    using (var builder = new Builder()) {
      Value tensor = builder.ImageInput("photo").ImageToTensor(new ImageToTensorOptions {
        Width = (int)shape[2], Height = (int)shape[1], Layout = Layout.Nhwc, Antialias = true,
        Mean = new[] { 127.5 }, StdDev = new[] { 127.5 }
      }, out Mapping mapping);
      Value scores = builder.Call(network, tensor)[0];
      builder.ImageOutput("mask", scores.MaskImage(mapping, new MaskOptions { Layout = Layout.Nhwc }));
      return builder.Compile();
    }
  }

  static int Main(string[] args) {
    if (args.Length != 3) return Stop("expected MODEL.onnx PHOTO MASK.png");
    IntPtr rgb = stbi_load(args[1], out int width, out int height, out int _, 3);
    if (rgb == IntPtr.Zero) return Stop("cannot read the photo");
    var photo = new Pixels(PixelFormat.Rgb8, width, height, new PixelPlane(rgb, 3L * width * height));
    try {
      using (Model network = Model.ImportOnnx(args[0]))
      using (Model model = WithMask(network))
      using (var device = new Device())
      using (Session session = model.CreateSession(device)) {
        session.SetInput("photo", photo);
        session.Run();
        using (Tensor mask = session.GetOutput("mask")) {
          bool saved = stbi_write_png(args[2], width, height, 1, mask.ToBytes(), width) != 0;
          return saved ? 0 : Stop("cannot write the mask");
        }
      }
    } catch (VkcException failure) {
      return Stop(failure.Message);
    }
  }

  static int Stop(string reason) {
    Console.Error.WriteLine("segment: " + reason);
    return 1;
  }

  // An app has its own way to read and write pictures. These are in Debian's libstb-dev.
  [DllImport("stb")]
  static extern IntPtr stbi_load(string path, out int width, out int height, out int channels, int wanted);
  [DllImport("stb")]
  static extern int stbi_write_png(string path, int width, int height, int channels, byte[] data, int stride);
}

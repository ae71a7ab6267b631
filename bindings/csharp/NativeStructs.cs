// The C API's structs, under their own names. A test compares them with the headers.
using System;
using System.Runtime.InteropServices;

namespace Vkc {

#pragma warning disable 649  // The native side assigns some fields.

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_device_info {
  public uint size;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = 256)] public byte[] name;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = 256)] public byte[] driver;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = 32)] public byte[] vulkan_version;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = 32)] public byte[] kind;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_device_options {
  public uint size;
  public int choice;
  public int timeout_ms;
  public int floor;
  public IntPtr on_validation_message;
  public IntPtr user;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_tensor_info {
  public uint size;
  public DType dtype;
  public int rank;
  public int is_on_device;
  public ulong bytes;
  public IntPtr data;
  public IntPtr shape;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_named_shape {
  public IntPtr name;
  public IntPtr shape;
  public int rank;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_plane {
  public IntPtr data;
  public ulong bytes;
  public long offset;
  public int row_stride;
  public int pixel_stride;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_image {
  public uint size;
  public PixelFormat format;
  public int width;
  public int height;
  public vkc_plane planes0, planes1, planes2;
  public YuvMatrix matrix;
  public int is_full_range;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_load_options {
  public uint size;
  public int allow_shaders;
  public int borrow;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_port {
  public uint size;
  public DType dtype;
  public IntPtr name;
  public IntPtr shape;
  public int rank;
  public int is_image;
  public IntPtr default_value;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_session_options {
  public uint size;
  public Precision precision;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_scheduler_options {
  public uint size;
  public int frames_in_flight;
  public int avoid_timestamps;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_feedback {
  public IntPtr output;
  public IntPtr input;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_draw {
  public IntPtr output;
  public uint vertices;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_stream_options {
  public uint size;
  public Precision precision;
  public int priority;
  public int slots;
  public int feedback_count;
  public int draw_count;
  public IntPtr feedback;
  public IntPtr draws;
  public IntPtr frame_input;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_stream_stats {
  public uint size;
  public uint reserved;
  public double display_rate;
  public double result_rate;
  public double delay_ms;
  public ulong submitted;
  public ulong results;
  public ulong dropped;
  public ulong overruns;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_forecast {
  public uint size;
  public int frames_per_result;
  public double gpu_ms;
  public double longest_chunk_ms;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_result_info {
  public uint size;
  public int is_finished;
  public ulong tag;
  public double age_ms;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_eager_call {
  public uint size;
  public int argument_count;
  public IntPtr function;
  public IntPtr arguments;
  public IntPtr constants;
  public ulong constant_bytes;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_image_to_tensor_options {
  public uint size;
  public int width;
  public int height;
  public Layout layout;
  public Channels channels;
  public Fit fit;
  public int antialias;
  public int linear;
  public double scale;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public double[] mean;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public double[] stddev;
  [MarshalAs(UnmanagedType.ByValArray, SizeConst = 4)] public double[] pad;
  public IntPtr crop;
  public IntPtr rotation;
  public IntPtr flip;
  public int crop_is_relative;
  public uint reserved;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_to_image_options {
  public uint size;
  public PixelFormat format;
  public Layout layout;
  public int bgr;
  public double scale;
  public double bias;
  public int linear;
  public uint reserved;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_mask_options {
  public uint size;
  public Layout layout;
  public IntPtr threshold;
  public IntPtr opacity;
  public IntPtr colours;
  public IntPtr classes;
  public int colour_count;
  public int class_count;
  public uint background;
  public int as_floats;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_detect_options {
  public uint size;
  public Detector detector;
  public int input_width;
  public int input_height;
  public int max_detections;
  public int first_class;
  public int across_classes;
  public int relative_boxes;
  public int anchor_count;
  public int stride_count;
  public double centre_variance;
  public double size_variance;
  public IntPtr anchors;
  public IntPtr strides;
  public IntPtr priors;
  public IntPtr score_threshold;
  public IntPtr iou_threshold;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_detections {
  public IntPtr boxes;
  public IntPtr scores;
  public IntPtr labels;
  public IntPtr count;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_named_tensor {
  public IntPtr name;
  public IntPtr tensor;
}

[StructLayout(LayoutKind.Sequential)]
internal struct vkc_onnx_options {
  public uint size;
  public int shape_count;
  public int constant_count;
  public int extra_output_count;
  public long capacity;
  public IntPtr shapes;
  public IntPtr constants;
  public IntPtr extra_outputs;
}

}

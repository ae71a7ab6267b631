// The C API's functions, under their own names. A test compares them with the headers.
using System;
using System.Runtime.InteropServices;

namespace Vkc {

internal static class Native {
  const string Library = "vkc_c";
  const string Importer = "vkc_c_onnx";
  public const CallingConvention Cdecl = CallingConvention.Cdecl;

  [UnmanagedFunctionPointer(Cdecl)]
  public delegate void vkc_message_callback(IntPtr message, IntPtr user);
  [UnmanagedFunctionPointer(Cdecl)]
  public delegate void vkc_function(IntPtr builder, IntPtr arguments, IntPtr constants, IntPtr results);

  // vkc/c/core.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_version();
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_last_error();
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern void vkc_retain(IntPtr handle);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern void vkc_release(IntPtr handle);

  // vkc/c/device.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_count_devices(out int count);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_describe_device(int index, ref vkc_device_info info);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_create(ref vkc_device_options options, out IntPtr device);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_get_info(Device device, ref vkc_device_info info);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_poll(Device device);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_wait(Device device);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_load_cache(Device device, byte[] path, out int loaded);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_save_cache(Device device, byte[] path);

  // vkc/c/tensor.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_tensor_create(DType dtype, long[] shape, int rank, IntPtr data,
      ulong bytes, out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_tensor_get_info(Tensor tensor, ref vkc_tensor_info info);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_tensor_reshape(Tensor tensor, long[] shape, int rank,
      out IntPtr reshaped);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_zeros(Device device, DType dtype, long[] shape, int rank,
      out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_upload(Device device, Tensor source, out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_upload_image(Device device, ref vkc_image image,
      out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_device_blank_image(Device device, PixelFormat format, int width,
      int height, out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_tensor_write(Tensor tensor, Tensor source);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_tensor_write_image(Tensor tensor, ref vkc_image image);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_tensor_read(Tensor tensor, out IntPtr on_host);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_tensor_read_later(Tensor tensor, out IntPtr readback);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_readback_is_ready(Readback readback, out int is_ready);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_readback_get(Readback readback, out IntPtr on_host);

  // vkc/c/model.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_load(byte[] path, ref vkc_load_options options, out IntPtr model);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_load_from_memory(IntPtr blob, ulong bytes,
      ref vkc_load_options options, out IntPtr model);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_save(Model model, byte[] path);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_count_ports(Model model, out int inputs, out int outputs);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_get_input(Model model, int index, ref vkc_port port);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_get_output(Model model, int index, ref vkc_port port);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_tune(Model model, Device device, IntPtr[] inputs, int count,
      double seconds, ref vkc_session_options options);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_model_self_test(Model model, Device device,
      ref vkc_session_options options);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_create(Model model, Device device,
      ref vkc_session_options options, out IntPtr session);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_create_cpu(Model model, out IntPtr session);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_set_input(Session session, byte[] name, Tensor tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_set_image(Session session, byte[] name, ref vkc_image image);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_set_output(Session session, byte[] name, IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_create_output(Session session, byte[] name, out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_prepare(Session session);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_run(Session session);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_get_output(Session session, byte[] name, out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_submit(Session session);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_session_wait(Session session);

  // vkc/c/stream.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_scheduler_create(Device device, ref vkc_scheduler_options options,
      out IntPtr scheduler);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_scheduler_advance(Scheduler scheduler, PaceKind pace, double amount);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_scheduler_frames_complete(Scheduler scheduler, long frame);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_scheduler_wait(Scheduler scheduler);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_create(Model model, Scheduler scheduler,
      ref vkc_stream_options options, out IntPtr stream);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_prepare(ModelStream stream, vkc_named_shape[] inputs, int count);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_prepare_image(ModelStream stream, int width, int height);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_set_input(ModelStream stream, byte[] name, Tensor tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_set_image(ModelStream stream, byte[] name, ref vkc_image image);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_submit(ModelStream stream, IntPtr frame, ulong tag);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_submit_image(ModelStream stream, ref vkc_image frame, ulong tag);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_latest(ModelStream stream, out IntPtr result);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_lease(ModelStream stream, long frame, out IntPtr result);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_cancel(ModelStream stream);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_reset_feedback(ModelStream stream);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_get_stats(ModelStream stream, ref vkc_stream_stats stats);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_stream_forecast(ModelStream stream, PaceKind pace, double amount,
      ref vkc_forecast forecast);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_result_get_info(StreamResult result, ref vkc_result_info info);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_result_check(StreamResult result);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_result_read(StreamResult result, byte[] name, out IntPtr on_host);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_result_get_output(StreamResult result, byte[] name, out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_result_get_input(StreamResult result, byte[] name, out IntPtr tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_result_get_draw(StreamResult result, byte[] name, out IntPtr tensor);

  // vkc/c/builder.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_builder_create(out IntPtr builder);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_builder_check(Builder builder);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_compile(Builder builder, out IntPtr model);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_input(Builder builder, byte[] name, DType dtype, long[] shape, int rank);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_input_like(Builder builder, Model model, int index);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_image_input(Builder builder, byte[] name);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_parameter(Builder builder, byte[] name, IntPtr default_value);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_number(Builder builder, double number);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_constant(Builder builder, Tensor tensor);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern void vkc_output(Builder builder, byte[] name, IntPtr value);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern void vkc_image_output(Builder builder, byte[] name, IntPtr value);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern void vkc_call(Builder builder, Model model, IntPtr[] arguments, int count,
      [In, Out] IntPtr[] results, int result_count);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_value_get_info(IntPtr value, ref vkc_tensor_info info);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_eager_create(Device device, int capacity, out IntPtr eager);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_eager_run(Eager eager, ref vkc_eager_call call,
      [In, Out] IntPtr[] results, int count);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_eager_run_into(Eager eager, ref vkc_eager_call call, IntPtr[] results,
      int count);

  // vkc/c/functions.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_unary(Builder builder, UnaryOp op, IntPtr x);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_binary(Builder builder, BinaryOp op, IntPtr a, IntPtr b);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_where(Builder builder, IntPtr condition, IntPtr a, IntPtr b);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_cast(Builder builder, IntPtr x, DType dtype);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_reduce(Builder builder, ReduceOp op, IntPtr x, long[] axes, int count,
      int keep_axes);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_argmax(Builder builder, IntPtr x, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_argmin(Builder builder, IntPtr x, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_softmax(Builder builder, IntPtr x, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_cumsum(Builder builder, IntPtr x, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_top_k(Builder builder, IntPtr x, long k, long axis, out IntPtr indices);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_matmul(Builder builder, IntPtr a, IntPtr b);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_reshape(Builder builder, IntPtr x, long[] shape, int rank);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_broadcast_to(Builder builder, IntPtr x, long[] shape, int rank);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_transpose(Builder builder, IntPtr x, long[] order, int rank);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_squeeze(Builder builder, IntPtr x, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_unsqueeze(Builder builder, IntPtr x, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_concat(Builder builder, IntPtr[] parts, int count, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_slice(Builder builder, IntPtr x, long axis, long start, long stop,
      long step);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_with_slice(Builder builder, IntPtr x, long axis, long start, long stop,
      long step, IntPtr update);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_take(Builder builder, IntPtr x, IntPtr indices, long axis);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_pad(Builder builder, IntPtr x, long[] before, long[] after, int rank,
      IntPtr fill);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_resize(Builder builder, IntPtr x, long[] axes, long[] sizes, int count,
      Interpolation interpolation);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_conv(Builder builder, IntPtr x, IntPtr weights, IntPtr bias, long stride,
      long padding, long groups);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_max_pool(Builder builder, IntPtr x, long kernel, long stride, long padding);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_average_pool(Builder builder, IntPtr x, long kernel, long stride,
      long padding);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_random_uniform(Builder builder, IntPtr seed, long[] shape, int rank);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_random_normal(Builder builder, IntPtr seed, long[] shape, int rank);

  // vkc/c/heads.h
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_image_to_tensor(Builder builder, IntPtr image,
      ref vkc_image_to_tensor_options options, out IntPtr mapping);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_resize_to_source(Builder builder, IntPtr x, IntPtr mapping);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_points_to_source(Builder builder, IntPtr points, IntPtr mapping);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_boxes_to_source(Builder builder, IntPtr boxes, IntPtr mapping);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_to_image(Builder builder, IntPtr x, IntPtr mapping,
      ref vkc_to_image_options options);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_mask_image(Builder builder, IntPtr mask, IntPtr mapping,
      ref vkc_mask_options options);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_palette(Builder builder, IntPtr mask, IntPtr mapping,
      ref vkc_mask_options options);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_overlay(Builder builder, IntPtr mask, IntPtr mapping,
      ref vkc_mask_options options);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_cut_out(Builder builder, IntPtr mask, IntPtr mapping,
      ref vkc_mask_options options);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_smooth_over_time(Builder builder, IntPtr current, byte[] state,
      IntPtr memory, IntPtr motion);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_top_classes(Builder builder, IntPtr scores, long k, long axis, int softmax,
      out IntPtr probabilities);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern void vkc_detect(Builder builder, IntPtr[] outputs, int count, IntPtr mapping,
      ref vkc_detect_options options, out vkc_detections found);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern IntPtr vkc_square_boxes(Builder builder, IntPtr boxes, IntPtr scale);
  [DllImport(Library, CallingConvention = Cdecl)]
  public static extern void vkc_call_on_batch(Builder builder, Model model, IntPtr batch,
      [In, Out] IntPtr[] results, int result_count);

  // vkc/c/onnx.h
  [DllImport(Importer, CallingConvention = Cdecl)]
  public static extern StatusCode vkc_import_onnx(byte[] path, ref vkc_onnx_options options,
      out IntPtr model);
}

}

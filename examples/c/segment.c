// A photo to a mask of its size, whose pixels are classes. The model takes RGB from -1 to 1 and gives scores,
// both NHWC, as DeepLab does.
//
//   cc segment.c $(pkg-config --cflags --libs vkc-c-onnx stb) -o segment
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <vkc/c.h>
#include <vkc/c/onnx.h>

static void stop(const char* reason) {
  fprintf(stderr, "segment: %s\n", reason);
  exit(1);
}

static void check(vkc_status status) {
  if (status != VKC_OK) stop(vkc_last_error());
}

static vkc_model* with_mask(vkc_model* network) {
  vkc_port input = {.size = sizeof input};
  check(vkc_model_get_input(network, 0, &input));
  if (input.rank != 4) stop("expected a model that takes [1, height, width, 3]");
  vkc_image_to_tensor_options feed = {.size = sizeof feed,
                                      .width = input.shape[2],
                                      .height = input.shape[1],
                                      .layout = VKC_NHWC,
                                      .antialias = 1,
                                      .mean = {127.5, 127.5, 127.5},
                                      .stddev = {127.5, 127.5, 127.5}};
  vkc_mask_options head = {.size = sizeof head, .layout = VKC_NHWC};

  vkc_builder* b;
  vkc_mapping* mapping;
  vkc_value* scores;
  vkc_model* model;
  check(vkc_builder_create(&b));
  vkc_value* tensor = vkc_image_to_tensor(b, vkc_image_input(b, "photo"), &feed, &mapping);
  vkc_call(b, network, &tensor, 1, &scores, 1);
  vkc_image_output(b, "mask", vkc_mask_image(b, scores, mapping, &head));
  check(vkc_compile(b, &model));  // Or the first error above.
  vkc_release(b);
  return model;
}

int main(int argc, char** argv) {
  if (argc != 4) stop("expected MODEL.onnx PHOTO MASK.png");
  int width, height;
  stbi_uc* rgb = stbi_load(argv[2], &width, &height, NULL, 3);
  if (rgb == NULL) stop("cannot read the photo");
  vkc_image photo = {sizeof photo, VKC_RGB8, width, height, {{rgb, 3ULL * width * height}}};

  vkc_model* network;
  vkc_device* device;
  vkc_session* session;
  check(vkc_import_onnx(argv[1], NULL, &network));
  vkc_model* model = with_mask(network);
  check(vkc_device_create(NULL, &device));
  check(vkc_session_create(model, device, NULL, &session));

  vkc_tensor* mask;
  vkc_tensor_info pixels = {.size = sizeof pixels};
  check(vkc_session_set_image(session, "photo", &photo));
  check(vkc_session_run(session));
  check(vkc_session_get_output(session, "mask", &mask));
  check(vkc_tensor_get_info(mask, &pixels));
  if (!stbi_write_png(argv[3], width, height, 1, pixels.data, width)) stop("cannot write the mask");

  void* handles[] = {mask, session, device, model, network};
  for (int i = 0; i < 5; ++i) vkc_release(handles[i]);
  stbi_image_free(rgb);
}

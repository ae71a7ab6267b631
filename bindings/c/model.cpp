#include "vkc/c/model.h"

#include "conversions.h"
#include "handles.h"
#include "vkc/blob.h"
#include "vkc/self_test.h"
#include "vkc/tune.h"

using namespace vkc;
using namespace vkc::c;

namespace {

std::vector<vkc_model::Port> ports_of(const std::vector<TensorInfo>& infos) {
  std::vector<vkc_model::Port> ports;
  for (const TensorInfo& info : infos) {
    ports.push_back({&info, to_c(info.type.dims)});
    if (info.default_value) ports.back().default_value.reset(new vkc_tensor(*info.default_value));
  }
  return ports;
}

void write_port(vkc_port* out, const vkc_model::Port& port) {
  write_struct(out, "port",
               {.dtype = to_c(port.info->type.dtype),
                .name = port.info->name.c_str(),
                .shape = port.shape.data(),
                .rank = static_cast<int32_t>(port.shape.size()),
                .is_image = port.info->is_image,
                .default_value = port.default_value.get()});
}

LoadOptions load_options(const vkc_load_options* options) {
  return {.allow_shaders = read_options(options).allow_shaders != 0};
}

SessionOptions session_options(const vkc_session_options* options) {
  return session_from(read_options(options).precision);
}

}  // namespace

vkc_model::vkc_model(Model model)
    : Holding(std::move(model)), inputs(ports_of(held.inputs())), outputs(ports_of(held.outputs())) {}

vkc_status vkc_model_load(const char* path, const vkc_load_options* options, vkc_model** model) {
  return give(__func__, model, [&] { return Model::load(path_from(path), load_options(options)); });
}

vkc_status vkc_model_load_from_memory(const void* blob, uint64_t bytes, const vkc_load_options* options,
                                      vkc_model** model) {
  return give(__func__, model, [&] {
    const std::span<const std::byte> given = bytes_from(blob, bytes, "blob");
    return read_options(options).borrow != 0 ? Model::load_from_memory(given, load_options(options))
                                             : from_blob({given.begin(), given.end()}, load_options(options));
  });
}

vkc_status vkc_model_save(vkc_model* model, const char* path) {
  return guard(__func__, [&] { must(use(model, "model").save(path_from(path))); });
}

vkc_status vkc_model_count_ports(vkc_model* model, int32_t* inputs, int32_t* outputs) {
  return guard(__func__, [&] {
    need(inputs, "inputs") = std::ssize(need(model, "model").inputs);
    need(outputs, "outputs") = std::ssize(model->outputs);
  });
}

vkc_status vkc_model_get_input(vkc_model* model, int32_t index, vkc_port* port) {
  return guard(__func__, [&] { write_port(port, pick(need(model, "model").inputs, index, "index")); });
}

vkc_status vkc_model_get_output(vkc_model* model, int32_t index, vkc_port* port) {
  return guard(__func__, [&] { write_port(port, pick(need(model, "model").outputs, index, "index")); });
}

vkc_status vkc_model_tune(vkc_model* model, vkc_device* device, vkc_tensor* const* inputs, int32_t count,
                          double seconds, const vkc_session_options* options) {
  return guard(__func__, [&] {
    std::vector<Tensor> samples;
    for (vkc_tensor* input : list(inputs, count, "inputs")) samples.push_back(on_host(input, "inputs"));
    const double milliseconds = std::min<double>(not_negative(seconds, "seconds") * 1000, INT32_MAX);
    must(tune(use(model, "model"), use(device, "device"), samples,
              {session_options(options), std::chrono::milliseconds(static_cast<int32_t>(milliseconds))}));
  });
}

vkc_status vkc_model_self_test(vkc_model* model, vkc_device* device, const vkc_session_options* options) {
  return guard(__func__, [&] {
    must(self_test(use(model, "model"), use(device, "device"), session_options(options)));
  });
}

vkc_status vkc_session_create(vkc_model* model, vkc_device* device, const vkc_session_options* options,
                              vkc_session** session) {
  return give(__func__, session, [&] {
    return use(model, "model").create_session(use(device, "device"), session_options(options));
  });
}

vkc_status vkc_session_create_cpu(vkc_model* model, vkc_session** session) {
  return give(__func__, session, [&] { return use(model, "model").create_cpu_session(); });
}

vkc_status vkc_session_set_input(vkc_session* session, const char* name, vkc_tensor* tensor) {
  return guard(__func__, [&] {
    const auto set = [&](const auto& any) {
      must(use(session, "session").set_input(text(name, "name"), any));
    };
    std::visit(set, use(tensor, "tensor"));
  });
}

vkc_status vkc_session_set_image(vkc_session* session, const char* name, const vkc_image* image) {
  return guard(__func__,
               [&] { must(use(session, "session").set_input(text(name, "name"), image_from(image))); });
}

vkc_status vkc_session_set_output(vkc_session* session, const char* name, vkc_tensor* tensor) {
  return guard(__func__, [&] {
    const DeviceTensor target = tensor != nullptr ? on_device(tensor, "tensor") : DeviceTensor();
    must(use(session, "session").set_output(text(name, "name"), target));
  });
}

vkc_status vkc_session_create_output(vkc_session* session, const char* name, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] { return use(session, "session").create_output(text(name, "name")); });
}

vkc_status vkc_session_prepare(vkc_session* session) {
  return guard(__func__, [&] { must(use(session, "session").prepare()); });
}

vkc_status vkc_session_run(vkc_session* session) {
  return guard(__func__, [&] { must(use(session, "session").run()); });
}

vkc_status vkc_session_get_output(vkc_session* session, const char* name, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] { return use(session, "session").output(text(name, "name")); });
}

vkc_status vkc_session_submit(vkc_session* session) {
  return guard(__func__, [&] { must(use(session, "session").submit()); });
}

vkc_status vkc_session_wait(vkc_session* session) {
  return guard(__func__, [&] { must(use(session, "session").wait()); });
}

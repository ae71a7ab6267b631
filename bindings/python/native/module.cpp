// vkc._native: models, sessions and handles. The package's Python gives them their public form.
#include <algorithm>

#include "builder/builder_state.h"
#include "call.h"
#include "import.h"

namespace vkc::python {
namespace {

/// Other Python threads run meanwhile, so `work` may touch no Python object.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

std::filesystem::path path_of(nb::handle path) { return Argument(path, "path").as<std::filesystem::path>(); }
std::string name_from(nb::handle name) { return Argument(name, "name").as<std::string>(); }

template <class T>
std::map<std::string, T> by_name(const nb::dict& given, const char* what) {
  std::map<std::string, T> map;
  for (const auto [name, item] : given) map.emplace(name_from(name), Argument(item, what).as<T>());
  return map;
}

nb::list ports_of(const std::vector<TensorInfo>& infos) {
  nb::list ports;
  for (const TensorInfo& info : infos) {
    ports.append(nb::make_tuple(to_python(info.name), to_python(name_of(info.type.dtype)),
                                to_python(info.type.dims), to_python(info.default_value), info.is_image));
  }
  return ports;
}

nb::object describe_device(const DeviceInfo& info) {
  return to_python(std::vector<std::string_view>{info.name, info.driver, info.vulkan_version, info.kind});
}

void bind_errors(nb::module_& module) {
  const nb::exception<Failure> error(module, "Error", PyExc_RuntimeError);
  const nb::exception<Unsupported> unsupported_error(module, "UnsupportedError", error);
  error.attr("__module__") = "vkc";
  unsupported_error.attr("__module__") = "vkc";
}

void bind_dim(nb::module_& module) {
  nb::class_<Dim> dim(module, "Dim", "A symbolic size. Arithmetic gives an int where the symbols cancel.");
  dim.def("__init__", [](Dim* self, nb::handle name) { new (self) Dim(Dim::symbol(name_from(name))); });
  dim.def("__repr__", [](const Dim& self) { return to_python(self.to_string()); });
  dim.def("__hash__", [](const Dim& self) { return nb::hash(to_python(self.to_string())); });
  dim.def(
      "__eq__", [](const Dim& a, const Dim& b) { return a == b; }, nb::is_operator());
  dim.def("__neg__", [](const Dim& self) { return to_python(0 - self); });

  using Arithmetic = Dim (*)(const Dim&, const Dim&);
  const auto define = [&](const std::string& name, Arithmetic apply) {
    for (const bool reflected : {false, true}) {
      const auto method = [apply, reflected](const Dim& self, nb::handle other) {
        if (!nb::isinstance<Dim>(other) && PyIndex_Check(other.ptr()) == 0)
          return nb::borrow(Py_NotImplemented);
        const auto size = Argument(other, "Dim").as<Dim>();
        return to_python(reflected ? apply(size, self) : apply(self, size));
      };
      dim.def(((reflected ? "__r" : "__") + name + "__").c_str(), method);
    }
  };
  define("add", [](const Dim& a, const Dim& b) { return a + b; });
  define("sub", [](const Dim& a, const Dim& b) { return a - b; });
  define("mul", [](const Dim& a, const Dim& b) { return a * b; });
  define("floordiv", floor_div);
  dim.attr("__module__") = "vkc";
}

void bind_builder(nb::module_& module) {
  nb::class_<Value>(module, "Value")
      .def("dtype", [](const Value& value) { return to_python(name_of(value.dtype())); })
      .def("shape", [](const Value& value) { return to_python(value.dims()); });
  nb::class_<Builder>(module, "Builder")
      .def(nb::init<>())
      .def("apply",
           [](const Builder& builder, nb::handle name, nb::handle scope, const nb::dict& arguments) {
             nb::object result = call_function(name_from(name), scope, arguments);
             // The exception reports the error, so the builder need not keep it, and can be used again.
             check(std::exchange(BuilderState::of(builder).status, {}));
             return result;
           })
      // It keeps the GIL, as another thread could be adding to the graph.
      .def("compile", [](const Builder& builder) { return unwrap(compile(builder)); });
}

void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def("inputs", [](const Model& model) { return ports_of(model.inputs()); })
      .def("outputs", [](const Model& model) { return ports_of(model.outputs()); })
      .def("save",
           [](const Model& model, nb::handle path) {
             check(without_gil([&, file = path_of(path)] { return model.save(file); }));
           })
      .def("keep_outputs", [](const Model& model, nb::handle names) {
        const auto kept = Argument(names, "names").as<std::vector<std::string>>();
        return unwrap(without_gil([&] { return keep_outputs(model, kept); }));
      });
  module.def("load", [](nb::handle path, bool allow_shaders) {
    return unwrap(without_gil([&, file = path_of(path)] { return Model::load(file, {allow_shaders}); }));
  });
}

Model import_file(nb::handle path, const nb::dict& shapes, const nb::dict& constants,
                  const nb::object& capacity, nb::handle extra_outputs) {
  const OnnxOptions options = {
      .shapes = by_name<Shape>(shapes, "shapes"),
      .constants = by_name<Tensor>(constants, "constants"),
      .capacity = Argument(capacity, "capacity").as<std::optional<std::int64_t>>(),
      .extra_outputs = Argument(extra_outputs, "extra_outputs").as<std::vector<std::string>>()};
  return unwrap(without_gil([&, file = path_of(path)] { return import_onnx(file, options); }));
}

Model import_for_inputs(nb::handle path, const nb::list& inputs) {
  const auto tensors = Argument(inputs, "inputs").as<std::vector<Tensor>>();
  return unwrap(without_gil([&, file = path_of(path)] { return import_freezing_structure(file, tensors); }))
      .model;
}

void bind_device(nb::module_& module) {
  nb::class_<Device>(module, "Device").def("info", [](const Device& device) {
    return describe_device(device.info());
  });
  module.def(
      "open_device",
      [](nb::handle index) {
        const auto position = Argument(index, "index").as<std::optional<std::int64_t>>();
        return unwrap(without_gil([&] { return Device::create({.index = position}); }));
      },
      nb::arg("index").none());
  module.def("list_devices", [] {
    nb::list devices;
    for (const DeviceInfo& info : unwrap(without_gil(Device::list))) devices.append(describe_device(info));
    return devices;
  });
}

void set_pixels(Session& session, nb::handle name, nb::handle pixels, nb::handle format, std::int64_t width,
                std::int64_t height) {
  const auto tensor = Argument(pixels, "pixels").as<Tensor>();
  const ImageView image = {{Argument(format, "format").as<PixelFormat>(), width, height}, tensor.bytes()};
  check(without_gil([&, input = name_from(name)] { return session.set_input(input, image); }));
}

void bind_session(nb::module_& module) {
  nb::class_<Session>(module, "Session")
      .def("set_input",
           [](Session& session, nb::handle name, nb::handle array) {
             const std::string input = name_from(name);
             const auto tensor = Argument(array, "input").as<Tensor>();
             check(without_gil([&] { return session.set_input(input, tensor); }));
           })
      .def("set_pixels", set_pixels)
      .def("run", [](Session& session) { check(without_gil([&] { return session.run(); })); })
      .def("output", [](const Session& session, nb::handle name) {
        return to_python(unwrap(session.output(name_from(name))));
      });
  module.def("cpu_session", [](const Model& model) { return unwrap(model.create_cpu_session()); });
  module.def("vulkan_session", [](const Model& model, const Device& device, nb::handle precision) {
    const SessionOptions options = {.precision = Argument(precision, "precision").as<Precision>()};
    return unwrap(without_gil([&] { return model.create_session(device, options); }));
  });
}

void bind_all(nb::module_& module) {
  // Objects that a program still holds as it ends are no fault.
  nb::set_leak_warnings(false);
  module.attr("version") = VKC_VERSION;
  bind_errors(module);
  bind_dim(module);
  bind_model(module);
  bind_builder(module);
  bind_device(module);
  bind_session(module);
  module.def("import_onnx", import_file, nb::arg("path"), nb::arg("shapes"), nb::arg("constants"),
             nb::arg("capacity").none(), nb::arg("extra_outputs"));
  module.def("import_onnx_for_inputs", import_for_inputs);
}

}  // namespace
}  // namespace vkc::python

NB_MODULE(_native, module) { vkc::python::bind_all(module); }

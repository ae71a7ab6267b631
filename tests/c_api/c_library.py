"""Calls the C libraries of the build that the vkc command is from.

`c.name(...)` is `vkc_name(...)`. A failing status is raised, a last argument that is left out is made and
returned, and a dict stands for a struct.
"""

import os

import numpy as np
from headers import CONSTANTS, ffi

from driving import VKC

LIBRARIES = [VKC.parent / "lib" / name for name in ("libvkc_c.so", "libvkc_c_onnx.so")]
core, importer = (ffi.dlopen(str(path)) for path in LIBRARIES)
DTYPES = [np.dtype(code) for code in ("f4", "f2", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?")]


class Failure(Exception):
    def __init__(self, status):
        super().__init__(text(core.vkc_last_error()))
        self.status = status


def function(name):
    return getattr(importer if name == "vkc_import_onnx" else core, name)


def text(characters):
    return ffi.string(characters).decode()


def to_c(value, ctype, kept):
    """What it allocates lives as long as `kept`."""
    if value is None:
        return ffi.NULL
    if isinstance(value, dict) and ctype.kind == "struct":
        fields = dict(ctype.fields)
        size = {"size": ffi.sizeof(ctype)} if "size" in fields else {}
        return size | {name: to_c(entry, fields[name].type, kept) for name, entry in value.items()}
    if isinstance(value, str | os.PathLike):
        kept.append(ffi.new("char[]", os.fsencode(value)))
    elif isinstance(value, np.ndarray):
        kept.append(ffi.from_buffer(value))
    elif isinstance(value, dict):
        kept.append(ffi.new(ctype, to_c(value, ctype.item, kept)))
    elif isinstance(value, list | tuple):
        entries = [to_c(entry, ctype.item, kept) for entry in value]
        if ctype.kind == "array":
            return entries
        kept.append(ffi.new(ffi.getctype(ctype.item, "[]"), entries))
    else:
        return value
    return kept[-1]


def blank(ctype):
    return to_c({}, ctype, []) if ctype.item.kind == "struct" else ffi.new(ctype)


def invoke(native, arguments):
    kind, kept = ffi.typeof(native), []
    given = [to_c(value, ctype, kept) for value, ctype in zip(arguments, kind.args, strict=False)]
    outs = [blank(ctype) for ctype in kind.args[len(given) :]]
    result = native(*given, *outs)
    if kind.result.cname == "int32_t" and result != 0:
        raise Failure(result)
    results = [result] if kind.result.kind == "pointer" else []
    for out in outs:
        is_handle = kind.result.cname == "int32_t" and ffi.typeof(out).item.kind == "pointer"
        results.append(ffi.gc(out[0], core.vkc_release) if is_handle else out[0])
    return results[0] if len(results) == 1 else results


class Calls:
    def __getattr__(self, name):
        if name.isupper():
            return CONSTANTS[f"VKC_{name}"]
        return lambda *arguments: invoke(function(f"vkc_{name}"), arguments)


c = Calls()


def tensor(array):
    array = np.asarray(array, order="C")
    return c.tensor_create(DTYPES.index(array.dtype), array.shape, array.ndim, array, array.nbytes)


def image(pixels, **fields):
    height, width, channels = pixels.shape
    plane = {"data": pixels, "bytes": pixels.nbytes}
    format = c.RGB8 if channels == 3 else c.RGBA8
    return {"format": format, "width": width, "height": height, "planes": [plane]} | fields


def shape_of(info):
    return tuple(info.shape[axis] for axis in range(info.rank))


def array_of(handle):
    host = c.tensor_read(handle)
    info = c.tensor_get_info(host)
    return np.frombuffer(ffi.buffer(info.data, info.bytes)[:], DTYPES[info.dtype]).reshape(shape_of(info))


def declare(b, name, array):
    return c.input(b, name, DTYPES.index(array.dtype), array.shape, array.ndim)


def model_of(build, *arrays):
    """`build` takes the builder and the inputs "0", "1"..., and gives the output y0, or a list: y0, y1..."""
    b = c.builder_create()
    values = build(b, *(declare(b, str(i), array) for i, array in enumerate(arrays)))
    for i, value in enumerate(values if isinstance(values, list) else [values]):
        c.output(b, f"y{i}", value)
    return c.compile(b)


def run_on_cpu(model, inputs):
    """Gives all the outputs. An input that is a dict is an image."""
    session = c.session_create_cpu(model)
    for name, given in inputs.items():
        if isinstance(given, dict):
            c.session_set_image(session, name, given)
        else:
            c.session_set_input(session, name, tensor(given))
    c.session_run(session)
    names = [text(c.model_get_output(model, i).name) for i in range(c.model_count_ports(model)[1])]
    return [array_of(c.session_get_output(session, name)) for name in names]


def evaluate(build, *arrays):
    return run_on_cpu(model_of(build, *arrays), {str(i): array for i, array in enumerate(arrays)})

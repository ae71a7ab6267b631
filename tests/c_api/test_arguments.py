"""A wrong call gives a status and a message."""

import threading

import numpy as np
import pytest
from c_library import Failure, blank, c, core, declare, function, image, model_of, tensor, text, to_c
from headers import FUNCTIONS, ffi, parameters

X = np.zeros((1, 1, 2, 2), np.float32)
CAMERA = ffi.cast("struct AHardwareBuffer*", X.ctypes.data)
MAY_BE_NULL = {
    "options",
    "fail.message",
    "retain.handle",
    "release.handle",
    "session_set_output.tensor",
    "stream_submit.frame",
    "image_to_tensor.mapping",
    "to_image.mapping",
    "palette.mapping",
    "detect.mapping",
    "top_k.indices",
    "top_classes.probabilities",
    "conv.bias",
    "smooth_over_time.motion",
}
# Only a real one would do for these, or for the argument beside them. vulkan_test.cpp has those.
NEEDS_VULKAN = {"vkc_get_vulkan_wishes", "vkc_session_record", "vkc_scheduler_record"}


@pytest.fixture(scope="module")
def handles(device):
    model = model_of(lambda b, x: x, X)
    scheduler = c.scheduler_create(device, None)
    stream = c.stream_create(model, scheduler, None)
    c.stream_submit(stream, tensor(X), 0)
    c.scheduler_advance(scheduler, c.PACE_FRAMES_PER_RESULT, 1)
    c.scheduler_wait(scheduler)
    uploaded = c.device_upload(device, tensor(X))
    made = [
        device,
        model,
        scheduler,
        stream,
        c.stream_latest(stream),
        uploaded,
        c.tensor_read_later(uploaded),
    ]
    made += [c.session_create(model, device, None), c.eager_create(device, 0)]
    return {ffi.typeof(handle): handle for handle in made}


@ffi.callback("vkc_function")
def passes_on(builder, arguments, constants, results):
    results[0] = core.vkc_number(builder, 1)


def plausible_arguments(name, handles, kept):
    """Good enough that no other argument is refused first."""
    b = c.builder_create()
    value, mapping = c.image_to_tensor(b, c.image_input(b, "photo"), {"width": 2, "height": 2})
    on_host = tensor(X)
    by_type = handles | {ffi.typeof(entry): entry for entry in (b, value, mapping)}
    by_name = {
        "name": "0",
        "state": "0",
        "path": "absent",
        "data": X,
        "blob": X,
        "bytes": X.nbytes,
        "op": c.NEG,
        "camera": CAMERA,
    }
    by_name |= {
        "source": on_host,
        "inputs": [on_host],
        "call": {"function": passes_on},
        "rank": 1,
        "count": 1,
    }
    by_name |= {"result_count": 1, "image": image(np.zeros((2, 2, 4), np.uint8))}
    by_name |= {
        "vkc_binary": {"op": c.ADD},
        "vkc_reduce": {"op": c.SUM},
        "vkc_constant": {"tensor": on_host},
        "vkc_parameter": {"default_value": c.number(b, 1)},
        "vkc_stream_prepare": {"inputs": []},
        "vkc_image_to_tensor": {"image": value},
        "vkc_detect": {"count": 2, "outputs": [c.reshape(b, value, [3, 4], 2)] * 2},
        "vkc_call": {"arguments": [declare(b, "x", X)]},
        "vkc_call_on_batch": {"batch": declare(b, "batch", X)},
        "vkc_model_count_ports": {"inputs": ffi.new("int32_t*")},
        "vkc_count_devices": {"count": ffi.new("int32_t*")},
        "vkc_eager_run_into": {"results": [handles[ffi.typeof("vkc_tensor*")]]},
    }.get(name, {})
    kept += [b, on_host]
    arguments = {}
    for parameter, ctype in zip(parameters(name), ffi.typeof(function(name)).args, strict=True):
        if parameter in by_name and not (parameter == "image" and "vulkan" in ctype.cname):
            arguments[parameter] = to_c(by_name[parameter], ctype, kept)
        elif ctype.kind == "primitive":
            arguments[parameter] = 0
        elif ctype.cname == "vkc_value * *":
            arguments[parameter] = ffi.new(ctype, value)
        else:
            arguments[parameter] = by_type[ctype] if ctype in by_type else blank(ctype)
    return b, arguments


def required_pointers():
    for name in sorted(set(FUNCTIONS) - NEEDS_VULKAN):
        for parameter, ctype in zip(parameters(name), ffi.typeof(function(name)).args, strict=True):
            if ctype.kind == "pointer" and not {parameter, f"{name[4:]}.{parameter}"} & MAY_BE_NULL:
                yield name, parameter


@pytest.mark.parametrize(("name", "parameter"), list(required_pointers()))
def test_a_null_pointer_is_refused(name, parameter, handles):
    kept = []
    b, arguments = plausible_arguments(name, handles, kept)
    status = function(name)(*(arguments | {parameter: ffi.NULL}).values())
    if not isinstance(status, int):
        assert status in (None, ffi.NULL)
        status = core.vkc_builder_check(ffi.NULL if parameter == "builder" else b)
        name = "vkc_builder_check" if parameter == "builder" else name
    assert status == c.INVALID_ARGUMENT
    message = text(core.vkc_last_error())
    assert message.startswith(f"{name}: ") and message.endswith("found NULL")


def checked(build):
    return lambda _: model_of(build, X)


def of_another_builder(b, x):
    other = c.builder_create()
    return c.binary(b, c.ADD, x, c.number(other, 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: c.tensor_create(12, [1], 1, X, 4), "dtype: expected 0 to 11, found 12"),
        (lambda _: c.tensor_create(c.F32, [1], -1, X, 4), "shape: expected 0 or more entries, found -1"),
        (lambda _: c.tensor_create(c.F32, [2], 1, X, 4), "needs 8 bytes, but there are 4"),
        (lambda _: c.tensor_create(c.F32, [1], 1, X, 2**64 - 1), "a size that fits in memory"),
        (lambda _: c.tensor_read_later(tensor(X)), "found one on the host; upload it first"),
        (lambda _: c.device_create({"size": 8}), "options.size: expected its sizeof, 32, found 8"),
        (lambda _: c.device_create({"size": 2**31}), "options.size"),
        (lambda _: c.device_create({"timeout_ms": -1}), "timeout_ms: expected 0 or more"),
        (lambda _: c.describe_device(99), "index: expected 0 to"),
        (lambda _: c.device_adopt({}), "get_instance_proc_addr"),
        (lambda _: c.get_vulkan_wishes(None, None, None), "found a null one"),
        (lambda d: c.device_upload(d, c.device_zeros(d, c.F32, [1], 1)), "read it back first"),
        (
            lambda d: c.device_upload_image(d, image(np.zeros((2, 2, 3), np.uint8), height=3)),
            "takes 18 bytes",
        ),
        (
            lambda d: c.device_upload_image(d, {"width": 1, "height": 1, "planes": [{"data": X}]}),
            "plane's bytes",
        ),
        (
            lambda d: c.scheduler_advance(c.scheduler_create(d, None), c.PACE_LAYERS_PER_FRAME, 1.5),
            "whole number",
        ),
        (
            lambda d: c.scheduler_advance(c.scheduler_create(d, None), c.PACE_MILLISECONDS, np.nan),
            "from 0 ms",
        ),
        (lambda d: c.scheduler_record(c.scheduler_create(d, None), 0, 1, None, 1), "a null handle"),
        (checked(lambda b, x: c.unary(b, c.ADD, x)), "vkc_unary: op: expected 100 to 125, found 200"),
        (checked(lambda b, x: c.slice(b, x, 2**62, 0, 1, 1)), "axis: expected one of the 4 axes"),
        (checked(lambda b, x: c.parameter(b, "p", x)), "a number or a constant"),
        (checked(lambda b, x: c.concat(b, None, 0, 0)), "at least one value"),
        (checked(lambda b, x: c.detect(b, [x], 1, None, None).boxes), "count: expected at least 2"),
        (
            checked(lambda b, x: c.detect(b, [x], 1, None, {"detector": c.DETECTOR_YOLOX}).boxes),
            "or a mapping",
        ),
        (checked(of_another_builder), "b: expected one of this builder"),
    ],
)
def test_a_wrong_argument_is_named(call, message, device):
    with pytest.raises(Failure, match=message) as raised:
        call(device)
    assert raised.value.status == c.INVALID_ARGUMENT


def test_a_builder_keeps_its_first_error_and_gives_null_from_then_on():
    b = c.builder_create()
    x = declare(b, "x", X)
    assert c.argmax(b, x, 7) == ffi.NULL
    indices = ffi.new("vkc_value**", x)
    assert c.top_k(b, x, 1, 3, indices) == indices[0] == ffi.NULL
    c.output(b, None, None)
    model = ffi.new("vkc_model**", ffi.cast("vkc_model*", 1))
    with pytest.raises(Failure, match="axis 7"):
        c.compile(b, model)
    assert model[0] == ffi.NULL


def test_a_later_programs_longer_struct_serves_unless_it_sets_a_later_field():
    model = model_of(lambda b, x: x, X)
    model_path, words = "model.vkc", ffi.new("uint32_t[]", [16, 0, 0, 0])
    c.model_save(model, model_path)
    assert c.model_count_ports(c.model_load(model_path, ffi.cast("vkc_load_options*", words))) == [1, 1]
    words[3] = 1
    with pytest.raises(Failure, match="only a later vkc") as raised:
        c.model_load(model_path, ffi.cast("vkc_load_options*", words))
    assert raised.value.status == c.UNSUPPORTED

    room = ffi.new("uint32_t[]", [48] + [7] * 11)
    c.model_get_input(model, 0, port := ffi.cast("vkc_port*", room))
    assert (port.size, port.rank, room[10], room[11]) == (48, 4, 7, 7)


@pytest.mark.parametrize(
    "call",
    [
        lambda _: c.device_adopt({"reserved": 1}),
        checked(lambda b, x: c.to_image(b, x, None, {"reserved": 1})),
        checked(lambda b, x: c.image_to_tensor(b, x, {"reserved": 1}, None)),
        lambda d: c.scheduler_advance_synced(c.scheduler_create(d, None), 0, 1, {"reserved": 1}),
    ],
)
def test_a_reserved_field_stays_free_for_a_later_meaning(call, device):
    with pytest.raises(Failure, match="only a later vkc"):
        call(device)


def test_a_device_without_androids_extension_refuses_a_hardware_buffer(device):
    with pytest.raises(Failure, match="hardware_buffer") as raised:
        c.wrap_hardware_buffer(device, CAMERA, 2, 2)
    assert raised.value.status == c.UNSUPPORTED


def test_each_thread_has_its_own_message_which_is_cut_between_characters():
    core.vkc_fail(c.IO_ERROR, "é".encode() * 3000)
    other = threading.Thread(target=core.vkc_fail, args=(c.IO_ERROR, b"other"))
    other.start()
    other.join()
    assert text(core.vkc_last_error()) == "é" * 2047

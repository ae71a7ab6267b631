"""Models, sessions, streams and eager calls, on Vulkan."""

from pathlib import Path

import numpy as np
import pytest
from c_library import DTYPES, Failure, array_of, c, core, image, model_of, run_on_cpu, shape_of, tensor, text
from headers import ffi
from numpy.testing import assert_allclose, assert_array_equal

from driving import node, normal, save_model, vkc

X, WEIGHTS = normal(8), normal(2, 8)[0]


def weighing():
    return model_of(lambda b, x: c.binary(b, c.MUL, x, c.constant(b, tensor(WEIGHTS))), X)


def pixels_as_floats():
    return model_of(lambda b: c.cast(b, c.image_input(b, "photo"), c.F32))


def test_the_library_has_the_commands_version_and_devices(device):
    assert text(c.version()) in vkc("--version").stdout.split()
    # An array in a struct does not keep the struct alive.
    own, *listed = c.device_get_info(device), *map(c.describe_device, range(c.count_devices()))
    names = [text(info.name) for info in listed]
    assert text(own.name) in names and names[0] in vkc("devices").stdout
    with pytest.raises(Failure):
        c.device_create({"choice": len(names) + 1})


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_tensor_keeps_its_elements_on_the_way_to_the_device_and_back(dtype, device):
    array = np.arange(6).astype(dtype)
    on_device = c.device_zeros(device, DTYPES.index(dtype), [6], 1)
    c.tensor_write(on_device, tensor(array))
    readback = c.tensor_read_later(c.tensor_reshape(on_device, [2, 3], 2))
    c.device_wait(device)
    assert c.readback_is_ready(readback) and c.tensor_get_info(on_device).is_on_device
    assert_array_equal(array_of(c.readback_get(readback)), array.reshape(2, 3), strict=True)


def test_a_session_outlives_all_that_it_was_made_from():
    c.model_save(weighing(), "größe.vkc")
    blob = np.fromfile("größe.vkc", np.uint8)
    own = c.device_create({"timeout_ms": 600_000, "floor": True})
    model = c.model_load_from_memory(blob, blob.size, None)
    session = c.session_create(model, own, None)
    c.session_set_input(session, "0", tensor(X))
    blob[:] = 0
    core.vkc_retain(kept := ffi.cast("vkc_session*", session))
    for handle in (own, model, session):
        ffi.release(handle)
    c.session_run(kept)
    assert_allclose(array_of(c.session_get_output(kept, "y0")), X * WEIGHTS)
    core.vkc_release(kept)


def test_a_borrowed_blob_is_not_copied():
    c.model_save(weighing(), "model.vkc")
    blob = np.fromfile("model.vkc", np.uint8)
    model = c.model_load_from_memory(blob, blob.size, {"borrow": True})
    blob[blob.tobytes().index(WEIGHTS.tobytes()) :][: WEIGHTS.nbytes] = 0
    assert not run_on_cpu(model, {"0": X})[0].any()


def test_a_run_can_stay_on_the_device(device):
    session = c.session_create(weighing(), device, {"precision": c.PRECISION_AUTO})
    c.session_set_input(session, "0", c.device_upload(device, tensor(X)))
    y = c.session_create_output(session, "y0")
    c.session_submit(session)
    c.session_wait(session)
    assert_allclose(array_of(y), X * WEIGHTS, rtol=1e-2)
    c.session_set_output(session, "y0", None)
    c.session_run(session)
    assert_array_equal(array_of(c.session_get_output(session, "y0")), array_of(y))


def test_camera_planes_may_lie_apart_with_gaps():
    luma, chroma = np.full((2, 5), 81, np.uint8), np.uint8([0, 90, 240])
    planes = [{"data": luma, "bytes": 10, "row_stride": 5}, {"data": chroma, "bytes": 3, "offset": 1}]
    frame = {"format": c.NV12, "width": 2, "height": 2, "planes": planes}
    for fields, pixel in [({}, [254, 0, 0]), ({"is_full_range": True, "matrix": c.BT709}, [255, 36, 10])]:
        (seen,) = run_on_cpu(pixels_as_floats(), {"photo": frame | fields})
        assert_allclose(seen, np.broadcast_to([*pixel, 255], (2, 2, 4)), atol=1)


def test_a_tuned_cache_is_saved_and_loaded(device):
    assert not c.device_load_cache(device, "cache")
    c.model_tune(weighing(), device, [tensor(X)], 1, 0, None)
    c.device_save_cache(device, "cache")
    assert c.device_load_cache(device, "cache")


def test_a_blob_tests_itself(device):
    save_model([node("Mul", ["x", "w"], ["y"])], {"x": [8]}, w=WEIGHTS)
    np.save("x.npy", X)
    vkc("compile", "model.onnx", "--self-test", "x.npy")
    c.model_self_test(c.model_load("model.vkc", None), device, None)
    with pytest.raises(Failure, match="self-test"):
        c.model_self_test(weighing(), device, None)


def test_the_importer_takes_its_options_and_reports_through_the_same_message():
    save_model([node("Add", ["x", "w"], ["sum"]), node("Neg", ["sum"], ["y"])], {"x": ["n"], "w": [1]})
    options = {"shapes": [{"name": "x", "shape": [8], "rank": 1}], "shape_count": 1}
    options |= {"constants": [{"name": "w", "tensor": (w := tensor(X[:1]))}], "constant_count": 1}
    model = c.import_onnx("model.onnx", options | {"extra_outputs": ["sum"], "extra_output_count": 1})
    ffi.release(w)
    assert shape_of(c.model_get_input(model, 0)) == (8,)
    assert_allclose(run_on_cpu(model, {"x": X}), [-X - X[0], X + X[0]])
    Path("model.onnx").unlink()
    with pytest.raises(Failure, match=r"model\.onnx") as raised:
        c.import_onnx("model.onnx", None)
    assert raised.value.status == c.IO_ERROR


def finish(scheduler, stream):
    c.scheduler_advance(scheduler, c.PACE_FRAMES_PER_RESULT, 1)
    c.scheduler_wait(scheduler)
    return c.stream_latest(stream)


def test_a_stream_runs_the_newest_frame_at_each_prepared_size(device):
    scheduler = c.scheduler_create(device, {"frames_in_flight": 2})
    stream = c.stream_create(pixels_as_floats(), scheduler, None)
    assert c.stream_latest(stream) == ffi.NULL
    old, new, wide = (
        np.full((2, width, 4), width + level, np.uint8) for width, level in [(2, 0), (2, 5), (3, 9)]
    )
    uploaded = c.device_upload_image(device, image(old))
    c.stream_submit_image(stream, image(old), 1)
    c.tensor_write_image(uploaded, image(new))
    c.stream_submit(stream, uploaded, 2)
    result = finish(scheduler, stream)
    c.result_check(result)
    info, stats = c.result_get_info(result), c.stream_get_stats(stream)
    assert (info.tag, info.is_finished, stats.submitted, stats.results, stats.dropped) == (2, 1, 2, 1, 1)
    assert_array_equal(array_of(c.result_get_output(result, "y0")), new)
    seen = c.result_get_input(result, "photo")
    assert shape_of(c.tensor_get_info(seen)) == (2, 2, 4)

    c.stream_prepare_image(stream, 3, 2)
    c.stream_set_image(stream, "photo", image(wide))
    c.stream_submit(stream, None, 3)
    assert_array_equal(array_of(c.result_read(finish(scheduler, stream), "y0")), wide)
    assert c.stream_forecast(stream, c.PACE_FRAMES_PER_RESULT, 1).frames_per_result == 1
    c.stream_submit(stream, None, 4)
    c.stream_cancel(stream)
    assert c.result_get_info(finish(scheduler, stream)).tag == 3


def test_a_stream_feeds_back_and_counts_a_draw(device):
    ones = np.ones((1, 1, 2, 2), np.float32)
    model = model_of(lambda b, x: c.smooth_over_time(b, x, "past", c.number(b, 0.5), None), ones)
    options = {"feedback": [{"output": "past_next", "input": "past"}], "feedback_count": 1}
    options |= {"draws": [{"output": "y0"}], "draw_count": 1, "frame_input": "0", "slots": 3, "priority": 2}
    scheduler = c.scheduler_create(device, None)
    stream = c.stream_create(model, scheduler, options)
    c.stream_prepare(stream, [{"name": "0", "shape": ones.shape, "rank": 4}], 1)

    def smoothed(level):
        c.stream_set_input(stream, "0", tensor(ones * level))
        c.stream_submit(stream, None, 0)
        return array_of(c.result_read(finish(scheduler, stream), "y0")).mean()

    assert [smoothed(3), smoothed(6)] == pytest.approx([3, 5])
    c.stream_reset_feedback(stream)
    assert smoothed(9) == pytest.approx(9)
    assert array_of(c.result_get_draw(c.stream_latest(stream), "y0")).tolist() == [6, 1, 0, 0, 0]


def test_an_eager_function_is_built_once_for_each_set_of_constants(device):
    built = []

    @ffi.callback("vkc_function")
    def combine(b, arguments, constants, results):
        built.append(ffi.cast("int32_t*", constants)[0])
        results[0] = core.vkc_binary(b, built[-1], arguments[0], arguments[1])

    eager, x = c.eager_create(device, 0), c.device_upload(device, tensor(X))

    def call(op, number):
        arguments = {"arguments": [x, tensor(np.float32(number))], "argument_count": 2}
        return arguments | {"function": combine, "constants": np.int32([op]), "constant_bytes": 4}

    made = ffi.new("vkc_tensor**")
    c.eager_run(eager, call(c.MUL, 2), made, 1)
    y = ffi.gc(made[0], core.vkc_release)
    c.eager_run_into(eager, call(c.MUL, 3), [x], 1)
    c.eager_run_into(eager, call(c.ADD, 1), [x], 1)
    assert_allclose([array_of(y), array_of(x)], [X * 2, X * 3 + 1], rtol=1e-6)
    assert built == [c.MUL, c.ADD]
    with pytest.raises(Failure, match="vkc_binary: op: expected 200 to"):
        c.eager_run(eager, call(c.NEG, 1), made, 1)
    assert made[0] == ffi.NULL

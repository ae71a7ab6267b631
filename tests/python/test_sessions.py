"""Compiling, saving, loading and running."""

import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

import driving
import vkc
import vkc.backend
from building import assert_same
from driving import node, normal, save_model
from hosting import INTERPRETER


@pytest.fixture(scope="module")
def device():
    return vkc.Device()


def scaler():
    b = vkc.Builder()
    b.output("y", b.input("x:0", np.float32, ["n"]) * b.parameter("gain", 2.0))
    return vkc.compile(b)


def echo(dtype=None, shape=("n",)):
    b = vkc.Builder()
    b.output("y", b.image_input("x") if dtype is None else b.input("x", dtype, shape))
    return vkc.Session(vkc.compile(b), backend="cpu")


def test_onnx_compiles_from_a_path_bytes_or_a_proto_and_the_command_runs_its_blob(device):
    save_model([node("Relu", ["x"], ["y"])], {"x": [2, 3]})
    x = normal(2, 3)
    for source in (
        "model.onnx",
        Path("model.onnx"),
        Path("model.onnx").read_bytes(),
        onnx.load("model.onnx"),
    ):
        vkc.compile(source).save(Path("módel.vkc"))
        assert_same(vkc.Session(vkc.load("módel.vkc"), device).run(x), x.clip(0))
    assert_same([driving.first_output("módel.vkc", x, "--backend", "cpu")], x.clip(0))
    assert device.info in vkc.devices() and driving.vkc("--version").stdout.split()[1] == vkc.__version__


def test_the_options_fix_freeze_bound_and_expose():
    nodes = [node("Reshape", ["x", "shape"], ["inner"]), node("NonZero", ["inner"], ["y"])]
    save_model(nodes, {"x": ["n"], "shape": np.array([2, 2])})
    model = vkc.compile(
        "model.onnx", shapes={"x": [4]}, constants={"shape": [2, 2]}, capacity=3, extra_outputs=["inner"]
    )
    assert list(model.inputs) == [vkc.Port("x", np.float32, (4,), None, False)]
    assert repr(model.keep_outputs(["inner"])) == "<vkc.Model ('x': float32[4]) -> ('inner': float32[2, 2])>"
    with pytest.raises(vkc.Error, match="capacity"):
        vkc.Session(model, backend="cpu").run([1, 2, 3, 4])


@pytest.mark.parametrize(("dtype", "frozen"), [("f4", [0.5]), ("f8", np.array([0.5])), ("i8", [2])])
def test_pythons_numbers_freeze_an_input_of_onnxs_usual_types(dtype, frozen):
    save_model([node("Mul", ["x", "gain"], ["y"])], {"x": [1], "gain": [1]}, dtype=dtype)
    model = vkc.compile("model.onnx", constants={"gain": frozen})
    assert vkc.Session(model, backend="cpu").run([4])[0] == 4 * frozen[0]


def test_inputs_go_by_position_name_or_mapping_and_defaults_come_back(device):
    session = vkc.Session(scaler(), device)
    results = [
        session.run([1, 2], 3),
        session.run([1, 2]),
        session.run([5], gain=-1),
        session.run({"x:0": [1]}),
        session.run({"x:0": [1]}, gain=7),
    ]
    assert [dict(result)["y"].tolist() for result in results] == [[3, 6], [2, 4], [-5], [2], [7]]


def test_a_called_model_takes_named_inputs_and_hands_on_its_parameters():
    b = vkc.Builder()
    x = b.input("x", np.float32, [1])
    b.output("y", b.call(scaler(), x, gain=3.0)["y"] + b.call(scaler(), x)[0])
    assert_same(vkc.Session(vkc.compile(b), backend="cpu").run([1], gain=10), np.float32([13]))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"])
def test_arrays_of_any_type_order_and_size_come_back_as_they_were(dtype):
    x = np.arange(12).reshape(3, 4).astype(dtype)
    for given in (x, x.T, x[::-1, ::2], x[:0], x[0, 1], x.astype(x.dtype.newbyteorder())):
        (y,) = echo(dtype, given.shape).run(given)
        assert y.dtype == dtype and y.flags.writeable and np.array_equal(y, given)


def test_an_image_input_takes_arrays_pillows_images_and_other_formats():
    rgb = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)
    paletted = Image.fromarray(rgb).quantize(4)
    white_over_black = np.uint8([235, 235, 16, 16, 128, 128]).repeat(6).reshape(6, 6)
    for given, expected in [
        (rgb, rgb),
        (np.dstack([rgb, rgb[..., 0]]), rgb),
        (rgb[..., 0], rgb[..., [0, 0, 0]]),
        (paletted, paletted.convert("RGB")),
        (vkc.Pixels(rgb[..., ::-1], "bgr8"), rgb),
        (vkc.Pixels(white_over_black, "nv12"), np.repeat([255, 0], 36).reshape(4, 6, 3)),
    ]:
        np.testing.assert_array_equal(echo().run(given)[0][..., :3], expected)


def test_a_name_that_is_not_utf8_survives():
    save_model([node("Relu", ["xQ"], ["y"])], {"xQ": [1]})
    model = vkc.compile(Path("model.onnx").read_bytes().replace(b"xQ", b"x\xff"))
    assert_same(vkc.Session(model, backend="cpu").run({model.inputs[0].name: [2]}), np.float32([2]))


@pytest.mark.parametrize(
    ("mistake", "kind", "start"),
    [
        (lambda: vkc.compile("absent.onnx"), vkc.Error, "absent.onnx: "),
        (lambda: vkc.compile(b""), vkc.Error, "expected an ONNX model, found an empty file"),
        (lambda: vkc.compile(3), TypeError, "expected a Builder, or ONNX"),
        (lambda: vkc.compile(vkc.Builder()), vkc.Error, "the graph has no outputs"),
        (lambda: vkc.load(__file__), vkc.Error, __file__),
        (lambda: scaler().save("absent/model.vkc"), vkc.Error, "absent/model.vkc: "),
        (lambda: scaler().outputs["z"], KeyError, "\"expected one of 'y', found 'z'"),
        (lambda: vkc.Device(99), vkc.Error, ""),
        (lambda: vkc.Session("model.vkc"), TypeError, "expected a Model"),
        (lambda: vkc.Session(scaler(), precision="half"), ValueError, 'precision: expected "fp32"'),
        (
            lambda: vkc.Session(scaler(), backend="cpu", precision="fp16"),
            vkc.UnsupportedError,
            "the CPU reference",
        ),
        (lambda: echo("f4").run(), vkc.Error, "input 'x' has no value"),
        (lambda: echo("f4").run([1], [1]), vkc.Error, "expected 1 input(s) by position, found 2"),
        (lambda: echo("f4").run(z=[1]), vkc.Error, "the model has no input named 'z'; use one of 'x'"),
        (lambda: echo("f4").run([[1]]), vkc.Error, 'input "x": expected shape (n), found 1x1'),
        (lambda: echo("f4").run(None), TypeError, "input 'x': expected floats, integers or booleans"),
        (lambda: echo("f2").run([1e9]), vkc.Error, "input 'x': expected float16 elements"),
        (
            lambda: echo("u1").run([-1]),
            vkc.Error,
            "input 'x': expected uint8 elements, found int64, whose value -1",
        ),
        (lambda: echo().run(np.ones((2, 2, 3))), vkc.Error, "input 'x': expected uint8 pixels"),
        (
            lambda: echo().run(np.ones((3, 8, 8), "u1")),
            vkc.Error,
            "input 'x': expected rgb8 as [height, width, 3]",
        ),
    ],
)
def test_a_mistake_raises_an_exception_that_explains_it(mistake, kind, start):
    with pytest.raises(kind, match="^" + re.escape(start)):
        mistake()


def test_without_a_driver_compiling_works_and_a_session_does_not_fall_back():
    save_model([node("Relu", ["x"], ["y"])], {"x": [1]})
    code = "import vkc; model = vkc.compile('model.onnx'); model.save('model.vkc'); vkc.Session(model)"
    result = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | driving.NO_DRIVER | INTERPRETER, capture_output=True
    )
    assert Path("model.vkc").exists() and re.search(rb"^vkc\.\w*Error: .*Vulkan", result.stderr, re.MULTILINE)


def test_threads_share_a_session(device):
    session = vkc.Session(scaler(), device)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda i: session.run([i], gain=i)[0][0], range(40))) == [
            i * i for i in range(40)
        ]


def test_another_thread_runs_during_a_run():
    b = vkc.Builder()
    x = b.input("x", np.float32, [64, 64])
    b.output("y", x @ x)
    session = vkc.Session(vkc.compile(b), backend="cpu")
    session.run(normal(64, 64))
    woken, interval = threading.Event(), sys.getswitchinterval()
    other = threading.Thread(target=woken.wait)
    other.start()
    # The other thread now gets the GIL only if this one gives it up.
    sys.setswitchinterval(1000)
    try:
        woken.set()
        for _ in range(5000):
            if other.is_alive():
                session._handle.run()
        assert not other.is_alive()
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("where", ["CPU", "VULKAN:0"])
def test_the_onnx_backend_follows_an_input_that_decides_structure(where):
    save_model([node("Reshape", ["x", "shape"], ["y"])], {"x": [6], "shape": np.array([2, 3])})
    prepared, x = vkc.backend.prepare(onnx.load("model.onnx"), where), normal(6)
    assert_same(prepared.run([x, np.array([2, 3])]), x.reshape(2, 3))
    assert_same([prepared.run({"shape": np.array([3, 2]), "x": -x})["y"]], -x.reshape(3, 2))


def test_the_onnx_backend_runs_a_node_and_refuses_what_it_cannot():
    x = normal(3)
    assert_same(
        vkc.backend.run_node(node("Clip", ["x", "", "top"], ["y"]), [x, np.float32(0)], "CPU"),
        x.clip(None, 0),
    )
    with pytest.raises(vkc.UnsupportedError, match="Unheard"):
        vkc.backend.run_node(node("Unheard", ["x"], ["y"]), [x], "CPU")
    assert not vkc.backend.supports_device("TPU")

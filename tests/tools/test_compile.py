from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from driving import first_output, node, normal, refused, save_identity, save_model, vkc


def compiled_output(x, *flags):
    vkc("compile", *flags, "model.onnx")
    return first_output("model.vkc", x, "--validate")


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((1, 21, 9, 9), 1),
        ((1, 9, 9, 21), 3),
        ((1, 3, 8, 12), 1),
        ((1, 8, 12, 3), 3),
        ((2, 10), 1),
        ((2, 10, 1, 1), 1),
        ((1, 1, 1, 10), 3),
    ],
)
def test_the_class_axis_is_found_from_the_shape(shape, axis):
    save_identity(shape)
    assert f"axis {axis} " in vkc("compile", "--add-argmax", "model.onnx").stdout
    x = normal(*shape)
    np.testing.assert_array_equal(first_output("model.vkc", x), x.argmax(axis).astype(np.int32), strict=True)


@pytest.mark.parametrize(("order", "axis"), [([0, 1, 2, 3], 1), ([0, 2, 3, 1], 3)])
def test_the_class_axis_is_traced_from_a_convolution_when_all_sizes_are_alike(order, axis):
    nodes = [node("Conv", ["x", "w"], ["a"]), node("Transpose", ["a"], ["b"], perm=order)]
    save_model([*nodes, node("Tanh", ["b"], ["y"])], {"x": [1, 3, 6, 6]}, w=normal(6, 3, 1, 1))
    assert f"axis {axis} " in vkc("compile", "model.onnx", "--add-argmax").stdout


def test_a_matrix_that_resizes_columns_does_not_make_them_the_classes():
    nodes = [node("Conv", ["x", "w"], ["a"]), node("MatMul", ["a", "m"], ["y"])]
    save_model(nodes, {"x": [1, 3, 16, 8]}, w=normal(5, 3, 1, 1), m=normal(8, 16))
    assert "axis 1 " in vkc("compile", "model.onnx", "--add-argmax").stdout


@pytest.mark.parametrize("shape", [(1, 6, 6, 6), (1, 7, 8, 9), (1, 20, 5)])
def test_an_ambiguous_class_axis_must_be_named(shape):
    save_identity(shape)
    refused("compile", "model.onnx", "--add-argmax", saying=["ambiguous", "--add-argmax=AXIS"])
    x = normal(*shape).round()
    for axis in (0, 1, -1):
        np.testing.assert_array_equal(compiled_output(x, f"--add-argmax={axis}"), x.argmax(axis))


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("bgr", [False, True])
def test_normalisation_is_per_channel_in_the_models_order(channels_last, bgr):
    order = (0, 1, 2, 3) if channels_last else (0, 3, 1, 2)
    rgb = normal(1, 4, 5, 3)
    save_identity(rgb.transpose(order).shape)
    flags = ["--scale", "2", "--mean", "-1,0.5,3", "--std", "-2,4,8", *["--bgr"] * bgr]
    expected = ((rgb[..., ::-1] if bgr else rgb) * 2 - [-1, 0.5, 3]) / [-2, 4, 8]
    np.testing.assert_allclose(
        compiled_output(rgb.transpose(order), *flags), expected.transpose(order), atol=1e-6
    )


def test_resizing_takes_the_width_first_and_comes_before_the_argmax():
    x = normal(1, 2, 5, 7)
    save_identity(x.shape)
    expected = np.array([[Image.fromarray(plane).resize((16, 11), Image.BILINEAR) for plane in x[0]]])
    np.testing.assert_allclose(compiled_output(x, "--add-resize", "16x11"), expected, atol=1e-5)
    np.testing.assert_array_equal(
        compiled_output(x, "--add-resize", "16x11", "--add-argmax"), expected.argmax(1)
    )


@pytest.mark.parametrize("source", ["model.onnx", "model.vkc"])
def test_shapes_and_constants_are_built_in(source):
    save_model([node("Add", ["x", "a=b"], ["y"])], {"x": ["n", 3], "a=b": [3]})
    np.save("c=d.npy", normal(3))
    vkc("compile", "model.onnx")
    printed = vkc(
        "compile", "--shape", "x=2x3", "--constant", "a=b=c=d.npy", source, "-o", "fixed.vkc"
    ).stdout
    assert "float32 2x3" in printed
    np.testing.assert_allclose(first_output("fixed.vkc", normal(2, 3)), normal(2, 3) + normal(3))


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        (["--std", "1,0,1"], ["--std", "found 0"]),
        (["--std", "1e-60"], ["--std", "found 0"]),
        (["--scale", "1e60"], ["fit float32", "1e+60"]),
        (["--mean", "1,2"], ['"x"', "size 2", "1x3x8x8"]),
        (["--mean", "1,2,3", "--std", "1,2"], ["1 or 3", "found 2"]),
        (["--add-argmax=4"], ["1x3x8x8", "found 4"]),
        (["--shape", "x=1x3x8x9"], ["1x3x8x8", "1x3x8x9"]),
        (["--shape", "z=1"], ['"z"', '"x"']),
        (["--constant", "x=absent.npy"], ["absent.npy"]),
    ],
)
def test_a_failed_compile_leaves_the_old_output(flags, saying):
    save_identity([1, 3, 8, 8])
    Path("model.vkc").write_text("old")
    refused("compile", "model.onnx", *flags, saying=saying)
    assert Path("model.vkc").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["model.onnx", "model.vkc"]


def test_one_channel_has_no_argmax():
    save_identity([1, 8, 8, 1])
    refused("compile", "model.onnx", "--add-argmax", saying=["one channel", "threshold"])


def test_the_model_is_never_overwritten():
    save_identity([1])
    refused("compile", "model.onnx", "-o", "./model.onnx", saying=["replace the model"])

"""Attributes and edges that GPU runtimes often get wrong, from the ONNX file to Vulkan."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import parser

from driving import first_output, node, normal, save_model


def case(op, shape, *constants, **attributes):
    name = " ".join([op, str(shape), *(f"{key}={value}" for key, value in attributes.items())])
    return pytest.param(op, shape, constants, attributes, id=name)


def floats(*values):
    return np.array(values, np.float32)


CASES = [
    *(
        case("DepthToSpace", (1, 36, 3, 2), blocksize=size, mode=mode)
        for size in (2, 3)
        for mode in ("DCR", "CRD")
    ),
    *(
        case("Conv", (1, 3, 8, 10), normal(5, 3, 3, 3), strides=[2, 2], auto_pad=side)
        for side in ("SAME_UPPER", "SAME_LOWER")
    ),
    case("Conv", (2, 3, 11), normal(5, 3, 3), strides=[2], dilations=[2], pads=[2, 1]),
    case("Conv", (1, 3, 5, 6, 7), normal(5, 3, 2, 3, 2), strides=[2, 1, 2], pads=[1, 0, 1, 0, 2, 0]),
    *(
        case(
            "ConvTranspose",
            (1, 3, 4, 5),
            normal(3, 5, 3, 3),
            normal(5),
            strides=[2, 2],
            pads=[pad] * 4,
            output_padding=[1, 1],
        )
        for pad in (0, 1)
    ),
    *(
        case("Gemm", (5, 5), normal(5, 5), normal(*addend), transA=a, transB=b, alpha=0.5, beta=-2.0)
        for a, b, addend in [(0, 0, (5,)), (0, 1, (5, 1)), (1, 0, (1,)), (1, 1, (5, 5))]
    ),
    case("Gather", (3, 5, 2), np.array([[-1, 0], [-5, 3]]), axis=1),
    case("Gather", (3, 5, 2), np.array(-2), axis=1),
    case("Pad", (1, 3, 6, 7), np.array([0, 0, -2, 1, 0, 0, 1, -3])),
    case("PRelu", (1, 5, 3, 5), normal(5)),
    case("Clip", (3, 7), None, np.array(0.25, np.float32)),
    case("Clip", (3, 7), np.array(-0.25, np.float32)),
    *(
        case(
            "Resize",
            (1, 3, 5, 6),
            None,
            floats(1, 1, 2, 4),
            coordinate_transformation_mode="asymmetric",
            nearest_mode=rounding,
        )
        for rounding in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    ),
]


@pytest.mark.parametrize(("op", "shape", "constants", "attributes"), CASES)
def test_an_operator_means_what_it_does_in_onnxruntime(op, shape, constants, attributes):
    names = ["" if value is None else f"c{index}" for index, value in enumerate(constants)]
    weights = {name: value for name, value in zip(names, constants, strict=True) if name}
    save_model([node(op, ["x", *names], ["y"], **attributes)], {"x": list(shape)}, **weights)
    x = normal(*shape)
    (expected,) = onnxruntime.InferenceSession("model.onnx").run(None, {"x": x})
    found = first_output("model.onnx", x, "--validate")
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("trips", [6, 60])
def test_a_loop_without_a_condition_stops_when_its_body_says_so_as_in_onnxruntime(trips):
    text = """<ir_version: 10, opset_import: ["" : 17]> g (int64[1] x) => (int64[N] y) <int64 n = {TRIPS}> {
        last = Squeeze(x)
        y = Loop(n, "") <body = b (int64 i, bool c) => (bool more, int64 row) {
            more = Less(i, last)
            row = Identity(i)
        }>
    }"""
    onnx.save(parser.parse_model(text.replace("TRIPS", str(trips))), "model.onnx")
    x = np.int64([2])
    (expected,) = onnxruntime.InferenceSession("model.onnx").run(None, {"x": x})
    assert first_output("model.onnx", x).tolist() == expected.tolist() == [0, 1, 2]


def test_a_float_that_the_gpus_integers_cannot_hold_saturates():
    x = np.float32([3e9, -3e9, np.inf, -np.inf, np.nan, 5e9, -2.5])
    most, least = 2**31 - 1, -(2**31)
    save_model([node("Cast", ["x"], ["y"], to=onnx.TensorProto.INT64)], {"x": x})
    assert first_output("model.onnx", x).tolist() == [most, least, most, least, 0, most, -2]
    x = np.abs(x)
    save_model([node("Cast", ["x"], ["y"], to=onnx.TensorProto.UINT64)], {"x": x})
    assert first_output("model.onnx", x).tolist() == [3e9, 3e9, 2**32 - 1, 2**32 - 1, 0, 2**32 - 1, 2]

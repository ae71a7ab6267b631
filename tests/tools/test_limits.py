"""Hostile models, given to the command while it may use no more than 2 GiB and a little CPU time."""

import subprocess

import numpy as np
import onnx
import pytest
from onnx import helper, parser

from driving import VKC, cap_memory_and_time, node, refused, save_model

HEADER = '<ir_version: 10, opset_import: ["" : 17, "local" : 1]>'
HOSTILE = {
    "terabyte input": ("g (float[500000,500000] x) => (y) { y = Relu(x) }", "above the limit"),
    "terabyte constant": (
        "g () => (y) <int64[2] s = {500000, 500000}> { y = ConstantOfShape(s) }",
        "above the limit",
    ),
    "cycle": ("g (float[1] x) => (y) { z = Add(x, y) y = Neg(z) }", "break the cycle"),
    "function that calls itself": (
        """g (float[1] x) => (y) { y = local.F(x) }
        <domain: "local", opset_import: ["local" : 1]> F (a) => (c) { b = local.F(a) c = local.F(b) }""",
        'function "F" is called from within itself',
    ),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_model_is_refused_at_little_cost(name):
    text, cause = HOSTILE[name]
    onnx.save(parser.parse_model(HEADER + text), "model.onnx")
    result = subprocess.run(
        [VKC, "compile", "model.onnx"], capture_output=True, text=True, preexec_fn=cap_memory_and_time
    )
    assert result.returncode == 1
    assert cause in result.stderr


@pytest.mark.parametrize("backend", ["cpu", "vulkan"])
def test_an_endless_loop_stops_at_its_limit(backend):
    values = [[helper.make_empty_tensor_value_info(name) for name in names] for names in ("icv", "cw")]
    body = helper.make_graph([node("Neg", ["v"], ["w"])], "body", *values)
    save_model([node("Loop", ["", "", "x"], ["y"], body=body)], {"x": [1]})
    np.save("x.npy", np.ones(1, np.float32))
    flags = ["--input", "x.npy", "--output-dir", "out", "--backend", backend, "--capacity", "500"]
    refused("run", "model.onnx", *flags, saying=["(Loop)", "still going after 500 iterations"])

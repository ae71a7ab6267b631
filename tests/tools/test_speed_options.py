from pathlib import Path

import numpy as np
import pytest

from driving import first_output, node, normal, refused, save_model, vkc

X = normal(1, 32, 6, 6)


def save_layers():
    nodes = [node("Conv", ["x", "a"], ["h"]), node("Conv", ["h", "b"], ["y"], group=32)]
    # Channels of very different sizes, which one scale for the whole tensor would wipe out.
    spread = np.logspace(-2, 1, 32, dtype=np.float32).reshape(32, 1, 1, 1)
    save_model(nodes, {"x": X}, a=normal(32, 32, 3, 3) * spread, b=normal(32, 1, 3, 3) / spread)


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("weights", "share", "least", "most"), [("fp16", 0.55, 5e-5, 1e-3), ("int8", 0.33, 1e-3, 2e-2)]
)
def test_narrow_weights_shrink_the_blob_and_their_error_is_reported(weights, share, least, most):
    save_layers()
    vkc("compile", "model.onnx", "-o", "whole.vkc")
    printed = vkc("compile", "model.onnx", "--weights", weights).stdout
    assert Path("model.vkc").stat().st_size < share * Path("whole.vkc").stat().st_size
    error = relative_error(first_output("model.vkc", X, "--validate"), first_output("whole.vkc", X))
    assert least < error < most
    reported = float(printed.split("has a relative error of ")[1].split()[0])
    assert error / 2 < reported < error * 2
    assert "4 dispatches" in vkc("inspect", "model.vkc").stdout


def test_fp16_rounds_and_is_refused_on_the_cpu():
    save_layers()
    exact = first_output("model.onnx", X, "--backend", "cpu")
    assert 5e-5 < relative_error(first_output("model.onnx", X, "--precision", "fp16"), exact) < 3e-3
    refused("bench", "model.onnx", "--backend", "cpu", "--precision", "fp16", saying=["CPU reference"])


def test_tune_writes_a_cache_that_other_commands_take():
    save_layers()
    assert " 0 rejected" in vkc("tune", "model.onnx", "--cache", "device.cache", "--seconds", "3").stdout
    exact = first_output("model.onnx", X, "--backend", "cpu")
    assert relative_error(first_output("model.onnx", X, "--cache", "device.cache"), exact) < 1e-5


def test_a_cache_never_replaces_another_file():
    save_layers()
    before = Path("model.onnx").read_bytes()
    refused("tune", "model.onnx", saying=["--cache is required"], status=2)
    refused("bench", "model.onnx", "--cache", "model.onnx", saying=["model.onnx", "expected a device cache"])
    assert Path("model.onnx").read_bytes() == before

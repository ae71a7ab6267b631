import json
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from driving import VKC

SHAPE = [1, 3, 24, 32]
MEAN = np.float32([103.53, 116.28, 123.675]).reshape(1, 3, 1, 1)
STD = np.float32([57.375, 57.12, 58.395]).reshape(1, 3, 1, 1)


def save_network(path):
    """Its outputs are not in the order in which the example names them."""
    weights = np.random.default_rng(1).normal(size=(10, 3, 3, 3)).astype(np.float32)
    nodes = [
        helper.make_node("Conv", ["image", "w"], ["features"], strides=[2, 2]),
        helper.make_node("Sigmoid", ["features"], ["masks"]),
        helper.make_node("GlobalAveragePool", ["features"], ["pooled"]),
        helper.make_node("Reshape", ["pooled", "rows"], ["dets"]),
        helper.make_node("ArgMax", ["dets"], ["labels"], axis=2, keepdims=0),
    ]
    outputs = [
        helper.make_tensor_value_info("masks", TensorProto.FLOAT, [1, 10, 11, 15]),
        helper.make_tensor_value_info("labels", TensorProto.INT64, [1, 2]),
        helper.make_tensor_value_info("dets", TensorProto.FLOAT, [1, 2, 5]),
    ]
    constants = [numpy_helper.from_array(weights, "w"), numpy_helper.from_array(np.int64([1, 2, 5]), "rows")]
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, SHAPE)
    graph = helper.make_graph(nodes, "network", [image], outputs, constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)


def dispatches(model):
    report = subprocess.run([VKC, "bench", model, "--json", "--runs", "1"], capture_output=True, check=True)
    return json.loads(report.stdout)["dispatches"]


def test_outputs_are_those_of_the_model_on_normalised_pixels_for_at_most_one_more_dispatch(example):
    save_network("network.onnx")
    printed = example("wrap_model", "network.onnx", "wrapped.vkc")
    found = {name: np.float64(numbers) for name, *numbers in map(str.split, printed.splitlines())}

    pixels = (np.arange(np.prod(SHAPE)) % 251).astype(np.float32).reshape(SHAPE)
    session = onnxruntime.InferenceSession("network.onnx")
    dets, labels, masks = session.run(["dets", "labels", "masks"], {"image": (pixels - MEAN) / STD})
    np.testing.assert_allclose(found["dets"], dets.ravel(), rtol=1e-3, atol=1e-4)
    assert found["labels"].tolist() == labels.ravel().tolist()
    assert found["masks"][0] == pytest.approx(masks.sum(), rel=1e-4)
    assert dispatches("wrapped.vkc") <= dispatches("network.onnx") + 1

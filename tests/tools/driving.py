"""Runs the vkc command, and writes the small models that the tests give it."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

VKC = Path(os.environ.get("VKC", Path(__file__).parents[2] / "build" / "vkc")).resolve()
NO_DRIVER = {"VK_ICD_FILENAMES": "absent.json", "VK_DRIVER_FILES": "absent.json"}
node = helper.make_node


def vkc(*arguments, status=0, env=None):
    environment = os.environ | (env or {})
    result = subprocess.run([VKC, *arguments], capture_output=True, text=True, env=environment, timeout=300)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def refused(*arguments, saying, status=1, env=None):
    """Fails with exactly one message, which holds each of `saying`."""
    (message,) = vkc(*arguments, status=status, env=env).stderr.splitlines()
    assert [words for words in saying if words not in message] == [], message


def cap_memory_and_time():
    # A sanitizer reserves terabytes of addresses.
    if b"__asan_init" not in VKC.read_bytes():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (2, 2))


def save_model(nodes, inputs, outputs=("y",), path="model.onnx", dtype=np.float32, opset=14, **weights):
    """`inputs` maps names to shapes, or to arrays like the ones that they take."""

    def declared(name, like):
        kind, shape = (like.dtype, like.shape) if isinstance(like, np.ndarray) else (np.dtype(dtype), like)
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(kind), shape)

    graph = helper.make_graph(
        nodes,
        "test",
        [declared(name, like) for name, like in inputs.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8), path)


def save_identity(shape, dtype=np.float32):
    save_model([node("Identity", ["x"], ["y"])], {"x": shape}, dtype=dtype)


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def first_output(model, given, *flags):
    """Runs on an array or a file."""
    if isinstance(given, np.ndarray):
        np.save("x.npy", given)
        given = "x.npy"
    shutil.rmtree("out", ignore_errors=True)
    vkc("run", model, "--input", given, "--output-dir", "out", *flags)
    (path,) = Path("out").glob("0_*.npy")
    return np.load(path)

"""Builds and runs programs in C and C#."""

import os
import subprocess

import numpy as np
from c_library import LIBRARIES

from driving import node, save_model, vkc
from hosting import INTERPRETER


def run(*command, libraries=LIBRARIES[0].parent, status=0):
    environment = os.environ | {"LD_LIBRARY_PATH": str(libraries), "LC_ALL": "C.UTF-8"}
    if command[0] == "mono":
        environment |= INTERPRETER
    result = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def save_networks():
    """The class of a pixel is its brightest channel. network.onnx takes any size, and mask.vkc 2x1."""
    nodes = [node("Mul", ["x", "two"], ["inner"]), node("Div", ["inner", "two"], ["y"])]
    save_model(nodes, {"x": [1, "height", "width", 3]}, path="network.onnx", two=np.float32(2))
    flags = ["--image-input=2x1", "--class-axis", "3", "--add-mask"]
    vkc("compile", "network.onnx", *flags, "-o", "mask.vkc")

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from code_blocks import blocks, code_of
from driving import node, save_model


def test_the_command_and_the_builder_each_give_the_app_a_blob_that_finds_the_class(shell):
    # In place of the export, which needs PyTorch: a model whose first three classes are red, green and blue.
    _, builder = blocks("python", "tutorial.md")
    nodes = [
        node("ReduceMean", ["x"], ["colour"], axes=[2, 3], keepdims=0),
        node("MatMul", ["colour", "weights"], ["y"]),
    ]
    save_model(nodes, {"x": [1, 3, 224, 224]}, path="resnet.onnx", weights=np.eye(3, 8, dtype=np.float32))
    Image.new("RGB", (64, 48), (0, 255, 0)).save("photo.jpg", quality=100)
    Path("labels.txt").write_text("red\ngreen\nblue\n" + "other\n" * 5)
    Path("CMakeLists.txt").write_text(code_of("tutorial.md", "cmake"))
    Path("app.cpp").write_text(code_of("tutorial.md", "cpp"))
    logits = (np.array([0, 1, 0]) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    expected = np.exp(logits[1]) / (np.exp(logits).sum() + 5)

    def assert_green(printed):
        found = re.findall(r"^class 1, probability ([\d.]+),", printed, re.MULTILINE)
        assert [float(number) for number in found] == pytest.approx([expected] * 3, abs=0.002)

    printed = shell(code_of("tutorial.md", "sh"))
    assert "green (class 1)" in printed
    assert_green(printed)

    Path("resnet.vkc").unlink()
    exec(builder.text, {})
    assert_green(shell("app-build/app"))

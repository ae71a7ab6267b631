import inspect
import re

import numpy as np
from PIL import Image

import vkc
from driving import node, save_model
from manual import BLOCKS, PAGE, ROOT

FUNCTIONS = {name for name, item in vars(vkc).items() if inspect.isfunction(item)}


def test_the_manuals_code_runs():
    # In place of DeepLab, a model whose three classes are red, green and blue.
    save_model([node("Identity", ["x"], ["y"])], {"x": [1, 257, 257, 3]}, path="deeplab.onnx")
    classes = np.arange(3).repeat(32) * np.ones((48, 1), int)
    Image.fromarray(255 * np.eye(3, dtype=np.uint8)[classes]).save("photo.jpg", quality=100, subsampling=0)
    exec("\n".join(BLOCKS), {})
    np.testing.assert_array_equal(np.asarray(Image.open("mask.png")), classes)


def test_the_manual_lists_every_function_and_no_other():
    listed = {
        name for cell in re.findall(r"\| `([a-z0-9_ ]+)` \|$", PAGE, re.MULTILINE) for name in cell.split()
    }
    assert listed == FUNCTIONS - {"compile", "load", "devices"}


def test_every_function_is_tested():
    tests = "".join(path.read_text() for path in (ROOT / "tests" / "python").glob("test_*.py"))
    assert FUNCTIONS - set(re.findall(r"\bvkc\.(\w+)", tests)) == set()


def test_the_stub_declares_what_the_native_module_has():
    stub = (ROOT / "bindings" / "python" / "vkc" / "_native.pyi").read_text()
    declared = set(re.findall(r"^ *(?:def |class |)([A-Za-z]\w*)(?=\(|:$|: str$)", stub, re.MULTILINE))
    members = {name: item for name, item in vars(vkc._native).items() if name[0] != "_"}
    methods = {name for item in members.values() if inspect.isclass(item) for name in vars(item)}
    assert declared == {name for name in members.keys() | methods if name[0] != "_"}

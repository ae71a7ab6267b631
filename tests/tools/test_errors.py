from pathlib import Path

import numpy as np
import pytest

from driving import NO_DRIVER, node, normal, refused, save_model, vkc

RUN = ["run", "--output-dir", "out"]


@pytest.fixture(autouse=True)
def good_files(scratch_folder):
    save_model([node("Conv", ["x", "w"], ["y"])], {"x": [1, 3, 4, 4]}, w=normal(8, 3, 3, 3))
    vkc("compile", "model.onnx")
    np.save("x.npy", normal(1, 3, 4, 4))
    yield
    assert not Path("out").exists()


@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "folder"])
@pytest.mark.parametrize("name", ["model.onnx", "model.vkc", "x.npy"])
def test_a_damaged_file_is_named(name, damage):
    path = Path(name)
    whole = path.read_bytes()
    path.unlink()
    if damage == "folder":
        path.mkdir()
    elif damage != "missing":
        path.write_bytes(whole[: len(whole) // 2 if damage == "truncated" else 0])
    refused(*RUN, "model.vkc" if name == "x.npy" else name, "--input", "x.npy", saying=[name])


def test_an_unknown_operator_is_named_with_its_node():
    save_model([node("Frobnicate", ["x"], ["y"], name="head/odd")], {"x": [1]})
    before = Path("model.vkc").read_bytes()
    refused("compile", "model.onnx", saying=["model.onnx", "Frobnicate", "head/odd"])
    assert Path("model.vkc").read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        (["--input", "image=x.npy"], ['"image"', 'use "x"']),
        (["--input", "x=absent.npy"], ["vkc: absent.npy: "]),
        (["--input", "nhwc.npy"], ["nhwc.npy", "1x3x4x4", "1x4x4x3", "transpose"]),
        (["--input", "x.npy", "x.npy"], ["2 files"]),
        (["--input", "x=x.npy", "x=x.npy"], ['"x" twice']),
        (["--input", "notes.txt"], ["notes.txt", ".npy", "JPEG"]),
        ([], ["--input x=FILE"]),
        (["--input", "x.npy", "--labels", "absent.txt"], ["absent.txt"]),
        (["--input", "x.npy", "--device", "99"], ["99"]),
    ],
)
def test_a_wrong_input_says_what_to_do(flags, saying):
    np.save("nhwc.npy", normal(1, 4, 4, 3))
    Path("notes.txt").write_text("some words")
    refused(*RUN, "model.vkc", *flags, saying=saying)


def test_an_output_folder_that_is_a_file_is_named():
    refused("run", "model.vkc", "--input", "x.npy", "--output-dir", "x.npy", saying=["x.npy", "--output-dir"])


@pytest.mark.parametrize(
    "command", [["devices"], ["bench", "model.vkc"], [*RUN, "model.vkc", "--input", "x.npy"]]
)
def test_without_a_driver_nothing_falls_back_to_the_cpu(command):
    refused(*command, env=NO_DRIVER, saying=["Vulkan", "driver", "install"])


@pytest.mark.parametrize(
    "command",
    [
        [],
        ["frobnicate"],
        ["compile"],
        ["compile", "model.onnx", "--mean", "a,b"],
        ["compile", "model.onnx", "--scale", "nan"],
        ["compile", "model.onnx", "--add-argmax=last"],
        ["compile", "model.onnx", "--add-argmax", "1"],
        ["compile", "model.onnx", "--add-resize", "0x4"],
        ["compile", "model.onnx", "--shape", "1x3"],
        ["run", "model.vkc", "--input", "x.npy"],
        ["bench", "model.vkc", "--runs", "0"],
        ["test", ".", "--backend", "metal"],
        ["test", ".", "--rtol", "-1"],
    ],
)
def test_wrong_usage_exits_with_2(command):
    refused(*command, status=2, saying=["--help"])

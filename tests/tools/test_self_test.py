from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import make_sample
from driving import node, normal, refused, save_model, vkc


def compile_with_test(*arguments):
    """Gives what it printed, and how many bytes the self-test adds."""
    flags = list(arguments[: arguments.index("--self-test")])
    vkc("compile", *flags, "-o", "plain.vkc")
    result = vkc("compile", *arguments, "-o", "tested.vkc")
    return result, Path("tested.vkc").stat().st_size - Path("plain.vkc").stat().st_size


def check_passes(*precisions):
    for precision in precisions:
        printed = vkc("self-test", "tested.vkc", "--precision", precision).stdout
        assert "right " in printed and "WRONG" not in printed


def test_a_large_photo_is_kept_small_and_checks_a_mask_and_an_overlay():
    make_sample.write_sample(Path())
    Image.open("sample.png").resize((1600, 1200)).save("photo.JPG")
    flags = ["--mean", "127.5", "--std", "127.5", "--add-argmax", "--add-overlay"]
    result, added = compile_with_test("sample.onnx", *flags, "--self-test", "photo.JPG")
    assert added < 110_000 and result.stderr == ""
    check_passes("fp32", "fp16")
    vkc("self-test", "tested.vkc", "--chunks", "2")


def test_several_inputs_are_kept_and_indices_stay_exact():
    indices = np.arange(5000) * 7 % 4999
    save_model([node("Gather", ["x", "at"], ["y"])], {"x": [5000], "at": indices})
    np.save("x.npy", normal(5000))
    np.save("at.npy", indices)
    refused("compile", "--self-test", "x.npy", "model.onnx", saying=['input "at"', "--self-test at=FILE"])
    assert not Path("model.vkc").exists()
    result, _ = compile_with_test("model.onnx", "--self-test", "at=at.npy", "x.npy")
    assert "kept as uint8 5000" in result.stdout and "kept as int64 5000" in result.stdout
    check_passes("fp32")


def test_classes_at_near_ties_are_not_held_against_a_driver():
    weights = normal(4, 16, 3, 3)
    weights[1] = weights[0] * (1 + 1e-7 * normal(16, 3, 3))
    save_model([node("Conv", ["x", "w"], ["y"])], {"x": [1, 16, 34, 34]}, w=weights)
    np.save("x.npy", normal(1, 16, 34, 34))
    compile_with_test("model.onnx", "--add-argmax", "--self-test", "x.npy")
    check_passes("fp32", "fp16")


def test_a_model_that_overflows_fp16_fails_only_there():
    nodes = [node("Conv", ["x", "a"], ["h"]), node("Relu", ["h"], ["r"]), node("Conv", ["r", "b"], ["y"])]
    save_model(nodes, {"x": [1, 8, 6, 6]}, a=normal(8, 8, 1, 1) * 1e3, b=normal(8, 8, 1, 1))
    np.save("x.npy", normal(1, 8, 6, 6) * 1e3)
    compile_with_test("model.onnx", "--self-test", "x.npy")
    check_passes("fp32")
    refused("self-test", "tested.vkc", "--precision", "fp16", saying=["tested.vkc", "failed", 'output "y"'])


def test_an_input_that_shows_nothing_gets_a_warning():
    save_model([node("Relu", ["x"], ["y"])], {"x": [4]})
    np.save("x.npy", -np.ones(4, np.float32))
    result, _ = compile_with_test("model.onnx", "--self-test", "x.npy")
    assert "if it were all zeros" in result.stderr
    vkc("self-test", "tested.vkc", "--backend", "cpu")


@pytest.mark.parametrize("flags", [["--scale", "2"], ["--weights", "int8"]])
def test_a_blob_that_is_changed_loses_its_self_test(flags):
    save_model([node("Relu", ["x"], ["y"])], {"x": [1, 3, 4, 4]})
    np.save("x.npy", normal(1, 3, 4, 4))
    compile_with_test("model.onnx", "--self-test", "x.npy")
    vkc("compile", "tested.vkc", *flags, "-o", "changed.vkc")
    refused("self-test", "changed.vkc", saying=["changed.vkc", "no self-test", "--self-test"])

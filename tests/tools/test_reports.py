"""The commands that report: test, bench, inspect and devices."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from driving import NO_DRIVER, node, normal, refused, save_model, vkc

X = np.float32([[1, 2, 3], [4, 5, 6]])


def save_case(folder, operator, *data_sets, opset=14):
    """Each data set is its inputs followed by its one output."""
    names = [f"x{k}" for k in range(len(data_sets[0]) - 1)]
    for number, (*inputs, output) in enumerate(data_sets):
        data = Path(folder, f"test_data_set_{number}")
        data.mkdir(parents=True)
        for name, array in [("output_0", output), *((f"input_{k}", array) for k, array in enumerate(inputs))]:
            onnx.save_tensor(onnx.numpy_helper.from_array(array), data / f"{name}.pb")
    save_model(
        [node(operator, names, ["y"])],
        dict(zip(names, inputs, strict=True)),
        path=f"{folder}/model.onnx",
        opset=opset,
    )


def save_layer(shape=(1, 3, 8, 8)):
    nodes = [node("Conv", ["x", "w"], ["a"], name="stem"), node("Relu", ["a"], ["y"], name='re"lu')]
    save_model(nodes, {"x": shape}, w=normal(8, 3, 3, 3))


@pytest.mark.parametrize("backend", ["vulkan", "cpu"])
def test_passed_refused_and_wrong_are_counted_apart(backend):
    save_case("all/good", "Neg", (X, -X))
    save_case("all/late_fault", "Neg", (X, -X), (X, X))
    save_case("all/unknown", "Frobnicate", (X, X))
    printed = vkc("test", "all", "--backend", backend, "--validate", status=1).stdout
    assert "[1/3] good: passed" in printed
    assert "late_fault: WRONG  test_data_set_1" in printed
    assert "unknown: refused" in printed
    assert "1 passed, 1 refused, 1 wrong" in printed
    assert ("dispatches" in vkc("test", "all/good/", "--backend", backend).stdout) == (backend == "vulkan")


def test_a_frozen_input_follows_its_data_set():
    save_case(
        "case", "Reshape", (X, np.array([3, 2]), X.reshape(3, 2)), (X, np.array([6, 1]), X.reshape(6, 1))
    )
    assert "frozen: x1\n" in vkc("test", "case").stdout


def test_flags_and_tolerance_files_set_the_rule():
    save_case("case", "Abs", (X, X + np.float32(0.05)))
    vkc("test", "case", status=1)
    vkc("test", "case", "--atol", "0.06")
    vkc("test", "case", "--rtol", "0.06")
    tolerance = Path("case/tolerance.json")
    tolerance.write_text('{"relative": 0.02, "absolute": 0}', "utf-16")
    vkc("test", "case")
    tolerance.write_text('{"relative": 0.01, "absolute": 0}')
    assert "WRONG" in vkc("test", "case", status=1).stdout
    tolerance.write_text('{"relativ": 1}')
    assert '"relativ"' in vkc("test", "case", status=1).stdout


def test_the_absolute_tolerance_of_a_spectrum_follows_its_peak():
    signal = np.full((1, 4, 1), 1000, np.float32)
    for name, error in [("near", 0.02), ("far", 0.1)]:
        spectrum = np.full((1, 4, 2), error, np.float32)
        spectrum[0, 0, 0] = 4000
        save_case(f"all/{name}", "DFT", (signal, spectrum), opset=17)
    save_case("all/other", "Abs", (np.float32([4000, 0]), np.float32([4000, 0.02])))
    printed = vkc("test", "all", status=1).stdout
    assert "near: passed" in printed and "far: WRONG" in printed and "other: WRONG" in printed


def test_nothing_to_check_is_a_failure():
    Path("empty").mkdir()
    refused("test", "empty", saying=["empty", "model.onnx"])
    save_case("case", "Neg", (X, -X))
    Path("case/test_data_set_0/output_0.pb").unlink()
    assert "expected 1 output files, found 0" in vkc("test", "case", status=1).stdout


def test_bench_prints_one_json_object():
    save_layer(["n", 3, 8, 8])
    refused("bench", "model.onnx", saying=["--shape x="])
    report = json.loads(
        vkc("bench", "model.onnx", "--json", "--runs", "3", "--shape", "x=2x3x8x8", "--profile").stdout
    )
    assert report["device"] in vkc("devices").stdout and report["driver"]
    assert (report["precision"], report["runs"]) == ("fp32", 3)
    latency = report["latency_ms"]
    assert report["load_ms"] > 0 and 0 < latency["min"] <= latency["median"] <= latency["p99"]
    assert report["arena_bytes"] >= report["peak_live_bytes"] >= 0
    assert len(report["profile"]) == report["dispatches"]
    assert any('"re"lu" (Relu)' in dispatch["nodes"] for dispatch in report["profile"])


def test_inspect_shows_which_nodes_were_fused():
    save_layer()
    printed = vkc("inspect", "model.onnx").stdout
    lines = [line.strip() for line in printed.splitlines()]
    assert lines[lines.index('"stem" (Conv)') + 1] == '"re"lu" (Relu)'
    assert "float32 1x8x6x6" in printed and "weights" in printed


@pytest.mark.parametrize(("batch", "env", "reason"), [(1, NO_DRIVER, "driver"), ("n", None, "--shape x=")])
def test_inspect_shows_the_graph_when_there_can_be_no_plan(batch, env, reason):
    save_layer([batch, 3, 8, 8])
    printed = vkc("inspect", "model.onnx", env=env).stdout
    assert "1  Conv" in printed and reason in printed

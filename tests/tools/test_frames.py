"""The commands that go through the frame scheduler."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from driving import first_output, node, normal, refused, save_identity, save_model, vkc


@pytest.fixture
def model():
    nodes = [node("Conv", ["x", "w"], ["t"], name="stem"), node("Conv", ["t", "w"], ["y"], name="head")]
    save_model(nodes, {"x": [1, 8, 64, 64]}, w=normal(8, 8, 3, 3))
    return "model.onnx"


def bench(*arguments):
    return json.loads(vkc("bench", *arguments, "--json", "--runs", "3").stdout)


def test_run_gives_the_same_bits_at_any_pace(model):
    x = normal(1, 8, 64, 64)
    whole = first_output(model, x)
    for pace in (["--chunks", "8"], ["--budget-ms", "0.2"], ["--layers", "1"]):
        assert first_output(model, x, *pace, "--validate").tobytes() == whole.tobytes()


@pytest.mark.parametrize(
    ("pace", "warning"),
    [
        (["--chunks", "64"], "can be split into 1 chunks, not 64"),
        (["--budget-ms", "0.001"], "cannot be split"),
    ],
)
def test_run_warns_of_a_pace_that_cannot_be_kept(pace, warning):
    save_model([node("Relu", ["x"], ["y"])], {"x": [4]})
    np.save("x.npy", normal(4))
    assert warning in vkc("run", "model.onnx", "--input", "x.npy", "--output-dir", "out", *pace).stderr


def test_bench_lists_the_chunks_only_when_there_are_some(model):
    assert "chunks" not in bench(model)
    report = bench(model, "--chunks", "5", "--profile")
    assert len(report["chunks"]) == 5
    assert all(0 < chunk["median_ms"] <= chunk["p99_ms"] for chunk in report["chunks"])
    assert len(report["profile"]) == report["dispatches"]
    assert len(bench(model, "--budget-ms", "1e6")["chunks"]) == 1


def test_the_profile_gives_rates_under_the_onnx_names(model):
    (stem,) = (
        row for row in bench(model, "--profile")["profile"] if row["gflops"] > 0 and "stem" in row["nodes"][0]
    )
    assert stem["gflops"] * stem["median_ms"] == pytest.approx(2 * 8 * 8 * 9 * 62 * 62 / 1e6)
    assert stem["gbytes_per_s"] * stem["median_ms"] == pytest.approx(4 * 8 * (64**2 + 62**2) / 1e6, rel=0.1)
    assert "head" in vkc("bench", model, "--profile", "--runs", "1").stdout


@pytest.mark.parametrize(("pace", "count"), [([], 3), (["--chunks", "4"], 12)])
def test_a_trace_nests_the_dispatches_in_their_runs_or_chunks(model, pace, count):
    assert "profile" not in bench(model, *pace, "--trace", "trace.json")
    events = [
        event for event in json.loads(Path("trace.json").read_text())["traceEvents"] if event["ph"] == "X"
    ]
    assert sum(event["name"].startswith("run ") for event in events) == count
    assert any("Conv" in event["name"] for event in events)
    end = 0
    for event in events:
        if event["name"].startswith("run "):
            assert event["ts"] >= end
            start, end = event["ts"], event["ts"] + event["dur"]
        assert start <= event["ts"] <= event["ts"] + event["dur"] <= end


def test_inspect_shows_the_chunks_and_what_they_buy(model):
    text = vkc("inspect", model, "--schedule", "--chunks", "6").stdout
    assert len(re.findall(r"^chunk \d", text, re.MULTILINE)) == 6
    assert re.search(r"Conv.*\(0-\d+%\)", text)
    assert "10.0 results a second, each 100 ms late" in text
    assert "cannot be split" in vkc("inspect", model, "--schedule", "--budget-ms", "0.001").stdout


def test_a_model_without_dispatches_is_one_chunk():
    save_identity([3])
    assert first_output("model.onnx", normal(3), "--chunks", "4").tolist() == normal(3).tolist()


def test_a_wrong_pace_is_refused(model):
    refused(
        "bench", model, "--chunks", "2", "--budget-ms", "1", saying=["does not go with --chunks"], status=2
    )
    refused("bench", model, "--chunks", "0", saying=["--chunks"], status=2)
    refused("bench", model, "--budget-ms", "0", saying=["--budget-ms"], status=2)
    refused("bench", model, "--chunks", "2", "--backend", "cpu", saying=["--backend vulkan"])


def test_inputs_may_come_before_the_model():
    save_model([node("Sub", ["a", "b"], ["y"])], {"a": [1], "b": [1]})
    np.save("a.npy", np.float32([5]))
    np.save("b.npy", np.float32([3]))
    for inputs in (["a.npy", "b.npy", "model.onnx"], ["a.npy", "model.onnx", "--input", "b.npy"]):
        vkc("run", "--input", *inputs, "--output-dir", "out")
        assert np.load("out/0_y.npy").tolist() == [2]

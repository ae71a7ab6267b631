"""Each real model with a symbolic size, at three sizes from one blob, against onnxruntime."""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from onnx import load_tensor, numpy_helper

from driving import vkc

CASES = Path(os.environ["VKC_MODEL_CASES"])
BATCHES = [(1,), (2,), (3,)]
# The leading sizes of the first input. Other inputs follow its batch.
SIZES = {
    "antispoof_int8": BATCHES,
    "bodypix_050": [(1, 65, 65), (1, 97, 129), (1, 160, 112)],
    "deimv2_atto": BATCHES,
    "espcn_x3": BATCHES,
    "lyt_net": BATCHES,
    "mnist_keras": BATCHES,
    "ppocr_det": [(1, 3, 64, 64), (2, 3, 96, 160), (1, 3, 160, 96)],
    "ppocr_rec": [(1, 3, 32, 48), (2, 3, 32, 100), (1, 3, 32, 200)],
    "yunet_n_dynamic": [(1, 3, 64, 64), (2, 3, 96, 160), (1, 3, 160, 96)],
}


def reference(case):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(case / "model.onnx", options)


def resized(array, leading):
    """Nearest pixels. The pictures of a batch are shifted against each other, so that a mix-up shows."""
    for axis, size in enumerate(leading):
        array = array.take(np.arange(size) * array.shape[axis] // size, axis)
    return np.stack([np.roll(item, 3 * k, 1) for k, item in enumerate(array)]) if array.ndim == 4 else array


def test_every_model_with_a_symbolic_size_is_listed():
    def is_dynamic(case):
        return any(
            not isinstance(size, int) for given in reference(case).get_inputs() for size in given.shape
        )

    assert {case.name for case in CASES.iterdir() if is_dynamic(case)} == set(SIZES)


@pytest.mark.parametrize("name", SIZES)
def test_one_blob_serves_three_sizes(name):
    case = CASES / name
    session = reference(case)
    tolerance = json.loads((case / "tolerance.json").read_text())
    vkc("compile", case / "model.onnx", "-o", "model.vkc")
    for leading in SIZES[name]:
        feeds = {}
        for k, declared in enumerate(session.get_inputs()):
            sample = numpy_helper.to_array(load_tensor(case / "test_data_set_0" / f"input_{k}.pb"))
            feeds[declared.name] = resized(sample, leading if k == 0 else leading[:1])
            np.save(f"{k}.npy", feeds[declared.name])
        vkc("run", "model.vkc", "--input", *(f"{k}.npy" for k in range(len(feeds))), "--output-dir", "out")
        for k, want in enumerate(session.run(None, feeds)):
            got = np.load(next(Path("out").glob(f"{k}_*.npy")))
            assert (got.shape, got.dtype) == (want.shape, want.dtype)
            got, want = (array[:, : tolerance.get("first_rows")] for array in (got, want))
            allowed = tolerance["relative"] * np.linalg.norm(want) + tolerance["absolute"] * want.size**0.5
            assert np.linalg.norm(got - want) <= (allowed if want.dtype.kind == "f" else 0), (leading, k)

"""The main job on a real model and real photos, against onnxruntime."""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image

from driving import first_output, vkc

MODELS = Path(os.environ["VKC_CORPUS"]).resolve() / "models"
DEEPLAB = MODELS / "deeplabv3_mnv2_257.onnx"


@pytest.fixture(autouse=True)
def blob(scratch_folder):
    flags = ["--mean", "127.5,127.5,127.5", "--std", "127.5,127.5,127.5", "--add-argmax"]
    assert "axis 3 " in vkc("compile", DEEPLAB, *flags, "-o", "seg.vkc").stdout


@pytest.mark.parametrize(
    ("name", "subject", "share"),
    [("astronaut.jpg", 15, 0.455), ("jockey.jpg", 13, 0.128), ("chelsea.png", 8, 0.747)],
)
def test_the_class_map_agrees_with_onnxruntime(name, subject, share):
    photo = MODELS / "images" / name
    pixels = np.asarray(Image.open(photo).convert("RGB").resize((257, 257), Image.BILINEAR), np.float32)[None]
    (logits,) = onnxruntime.InferenceSession(DEEPLAB).run(None, {"sub_7": (pixels - 127.5) / 127.5})
    expected = logits.argmax(3)
    assert (first_output("seg.vkc", pixels, "--validate") == expected).mean() >= 0.999
    from_photo = first_output("seg.vkc", photo)
    assert from_photo.shape == expected.shape and (from_photo == expected).mean() >= 0.99
    assert (from_photo == subject).mean() == pytest.approx(share, abs=0.005)


def test_normalisation_model_and_argmax_take_at_most_64_dispatches():
    assert 0 < json.loads(vkc("bench", "seg.vkc", "--json", "--runs", "1").stdout)["dispatches"] <= 64

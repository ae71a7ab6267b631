"""The code of docs/python.md, and the files that it reads."""

import os
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from code_blocks import blocks

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "python.md").read_text()
BLOCKS = [block.text for block in blocks("python", "python.md")]


def copy_deeplab():
    models = Path(os.environ["VKC_CORPUS"]) / "models"
    shutil.copy(models / "deeplabv3_mnv2_257.onnx", "deeplab.onnx")
    shutil.copy(models / "images" / "astronaut.jpg", "photo.jpg")


def assert_person_was_found():
    """The share is onnxruntime's, at the model's size."""
    mask = Image.open("mask.png")
    assert mask.size == Image.open("photo.jpg").size
    assert abs((np.asarray(mask) == 15).mean() - 0.455) < 0.01

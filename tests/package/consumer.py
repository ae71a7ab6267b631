"""Uses vkc from outside its checkout, and says what mask is right."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from driving import VKC

ROOT = Path(__file__).resolve().parents[2]
BUILD = VKC.parent


def run(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_app(folder, *options):
    """A copy of examples/app."""
    shutil.copytree(ROOT / "examples/app", folder, dirs_exist_ok=True)
    run("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", *options)
    run("cmake", "--build", folder / "build")
    return folder / "build/mask"


def mask_from(program, model, photo, **environment):
    Path("mask.png").unlink(missing_ok=True)
    run(program, model, photo, "mask.png", **environment)
    return np.asarray(Image.open("mask.png"))


def reference_mask(model, photo):
    session = onnxruntime.InferenceSession(model)
    (declared,) = session.get_inputs()
    size = declared.shape[2], declared.shape[1]
    pixels = np.asarray(Image.open(photo).convert("RGB").resize(size, Image.BILINEAR), np.float32)
    mask = session.run(None, {declared.name: pixels[None] / 127.5 - 1})[0][0].argmax(2)
    assert np.bincount(mask.ravel()).max() < 0.9 * mask.size
    return mask


def vkc_libraries_of(program):
    words = run("readelf", "--dynamic", program).split()
    return {word.strip("[").partition(".")[0] for word in words if word.startswith("[libvkc")}

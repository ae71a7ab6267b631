"""The examples, built outside the checkout from installed files, make the command's DeepLab mask."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from programs import run

from driving import VKC, first_output, vkc
from hosting import CC

MODELS = Path(os.environ["VKC_CORPUS"]).resolve() / "models"
DEEPLAB, PHOTO = MODELS / "deeplabv3_mnv2_257.onnx", MODELS / "images" / "jockey.jpg"
HORSE, PERSON = 13, 15


def test_c_and_csharp_make_the_commands_mask(tmp_path, monkeypatch):
    run("cmake", "--install", VKC.parent, "--prefix", "prefix", "--component", "vkc")
    (packages,) = tmp_path.glob("prefix/**/pkgconfig")
    for example in ("c/segment.c", "csharp/Segment.cs"):
        shutil.copy(f"prefix/share/doc/vkc/examples/{example}", ".")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(packages))
    flags = run("pkg-config", "--cflags", "--libs", "vkc-c-onnx", "stb").split()
    run(*CC, "-std=c99", "-Wall", "-Werror", "segment.c", *flags, "-o", "segment")
    run(
        "mcs", "-warnaserror", "Segment.cs", *Path("prefix/share/vkc/csharp").glob("*.cs"), "-out:Segment.exe"
    )

    vkc("compile", DEEPLAB, "--antialias", "--mean", "127.5", "--std", "127.5", "--add-mask", "-o", "seg.vkc")
    expected = first_output("seg.vkc", PHOTO)
    assert (expected == HORSE).mean() == pytest.approx(0.128, abs=0.01) and PERSON in expected
    for program in (["./segment"], ["mono", "Segment.exe"]):
        run(*program, DEEPLAB, PHOTO, "mask.png", libraries=packages.parent)
        np.testing.assert_array_equal(np.asarray(Image.open("mask.png")), expected, strict=True)
        Path("mask.png").unlink()
        assert "absent.onnx" in run(
            *program, "absent.onnx", PHOTO, "mask.png", libraries=packages.parent, status=1
        )

"""Each line of the manual's shell blocks runs on stand-in files, or is listed here with a reason."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from code_blocks import ROOT, blocks
from driving import VKC, node, save_model, vkc

NOT_RUN = {
    r"scripts/|cmake --preset (sanitize|tsan|mingw)|pip install|sudo ": "It sets up, builds or tests vkc",
    r"bench/run|build/vkc_bench_": "It is a benchmark",
    r"build/vkc_make_blobs|tests/api/pins.py": "It writes into the checkout",
    r"vkc live (?!.*--headless)": "It runs until its window is closed",
    r"ANDROID_NDK_HOME|--preset android|^adb |\$UNITY": "Never run: it needs the NDK or Unity",
}


def lines_of(block):
    return [line for line in block.text.replace("\\\n", "").splitlines() if line]


def lines_to_run():
    pages = {}
    for block in blocks("sh"):
        for line in lines_of(block):
            if block.page != "tutorial.md" and not re.search("|".join(NOT_RUN), line):
                pages.setdefault(block.page, []).append(line)
    return pages


def save_stand_ins():
    for name in ("model", "MODEL", "deeplab", "deeplabv3_mnv2_257"):
        # The class of a pixel is its brightest channel.
        save_model([node("Relu", ["x"], ["y"])], {"x": [1, 16, 16, 3]}, path=f"{name}.onnx")
    # A row for each cell of the three levels.
    rows = [node("Reshape", ["x", "rows"], ["all"]), node("Gather", ["all", "cells"], ["y"], axis=1)]
    save_model(
        rows, {"x": [1, 3, 32, 32]}, path="yolox_nano.onnx", rows=np.int64([1, -1, 6]), cells=np.arange(21)
    )
    vkc("compile", "model.onnx")
    vkc("compile", "yolox_nano.onnx", "--image-input", "--add-detect", "yolox", "-o", "yolox.vkc")

    photo = Image.fromarray(255 * np.eye(3, dtype=np.uint8)[np.arange(3).repeat(16) * np.ones((32, 1), int)])
    for name in ("photo.jpg", "PHOTO"):
        photo.save(name, "JPEG")
    # FFmpeg goes by the contents.
    photo.save("street.mp4", "GIF", save_all=True, append_images=[photo.rotate(180)])
    Path("coco.txt").write_text("person\n")

    for path in ("edges.comp", "app/mask.cpp", "c/segment.c", "csharp/Segment.cs"):
        shutil.copy(ROOT / "examples" / path, ".")
    Path("app/src/main/assets").mkdir(parents=True)
    Path("build").symlink_to(VKC.parent)


@pytest.mark.parametrize(("page", "lines"), lines_to_run().items(), ids=lines_to_run().keys())
def test_a_pages_commands_succeed(shell, prefix, page, lines):
    save_stand_ins()
    for line in lines:
        shell(line.replace("/usr/share/vkc", f"{prefix}/share/vkc"))


def test_the_scripts_that_the_pages_name_exist():
    names = {
        name
        for block in blocks("sh")
        for name in re.findall(r"\b(?:scripts|bench|tests/api)/[\w.-]+", block.text)
    }
    assert names and [name for name in names if not (ROOT / name).is_file()] == []

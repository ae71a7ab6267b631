"""Remakes docs/schedule.png: the page of `vkc inspect --html` for a MobileNetV2 with random weights.

scripts/setup browser && PYTHONPATH=bench build/venv/bin/python scripts/make_picture.py
"""

import io
import shutil
import subprocess
import tempfile
from pathlib import Path

import onnx
from PIL import Image
from playwright.sync_api import sync_playwright

from generated_models import mobilenet_v2

ROOT = Path(__file__).resolve().parent.parent


def screenshot(page: Path) -> Image.Image:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1200, "height": 700})
        tab.goto(page.as_uri())
        tab.get_by_role("option").nth(10).click()
        return Image.open(io.BytesIO(tab.screenshot()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        model, page = Path(folder, "mobilenet_v2.onnx"), Path(folder, "page.html")
        onnx.save(mobilenet_v2(), model)
        subprocess.run([ROOT / "build/vkc", "inspect", model, "--budget-ms", "8", "--html", page], check=True)
        screenshot(page).quantize(128, Image.Quantize.FASTOCTREE).save(
            ROOT / "docs/schedule.png", optimize=True
        )

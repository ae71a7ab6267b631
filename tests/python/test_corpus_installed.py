"""The last commit, as pip installs it in a new virtual environment. Each case builds all of vkc."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from manual import BLOCKS, ROOT, assert_person_was_found, copy_deeplab


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(command, check=True, env=environment)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_package_works_outside_the_checkout(source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", package)
        (package,) = Path().glob("vkc-*.whl")
    run(sys.executable, "-m", "venv", "fresh")
    run("fresh/bin/pip", "install", "--no-compile", package, "pillow")

    copy_deeplab()
    Path("segment.py").write_text(BLOCKS[0])
    run("fresh/bin/python", "segment.py")
    assert_person_was_found()
    run("fresh/bin/vkc", "run", "segment.vkc", "--input", "photo.jpg", "--output-dir", "out")
    assert Path("out/0_mask.png").exists()

    Path("typed.py").write_text("".join(BLOCKS[:3]))
    run(sys.executable, "-m", "mypy", "--strict", "--python-executable", "fresh/bin/python", "typed.py")

"""The last commit, as pip installs it in new virtual environments. It builds all of vkc, once."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from manual import BLOCKS, ROOT, assert_person_was_found, copy_deeplab


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(command, check=True, env=environment)


def install(environment, *arguments):
    run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/pip", "install", "--no-compile", *arguments, "pillow")
    return environment / "bin"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def from_git(tmp_path_factory, cache):
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    return install(tmp_path_factory.mktemp("git"), "--cache-dir", cache, f"git+{ROOT.as_uri()}@{commit}")


@pytest.fixture(scope="module")
def wheel(from_git, cache):
    """pip keeps the one that it built, if the URL names a commit."""
    (path,) = cache.rglob("vkc-*.whl")
    return path


@pytest.fixture
def from_wheel(tmp_path, wheel):
    return install(tmp_path / "wheel", wheel)


@pytest.mark.parametrize("source", ["from_git", "from_wheel"])
def test_the_package_works_outside_the_checkout(source, request):
    programs = request.getfixturevalue(source)
    copy_deeplab()
    Path("segment.py").write_text(BLOCKS[0])
    run(programs / "python", "segment.py")
    assert_person_was_found()
    run(programs / "vkc", "run", "segment.vkc", "--input", "photo.jpg", "--output-dir", "out")
    assert Path("out/0_mask.png").exists()


def test_the_manuals_code_passes_mypy_with_the_installed_types(from_git):
    Path("typed.py").write_text("".join(BLOCKS[:3]))
    run(sys.executable, "-m", "mypy", "--strict", "--python-executable", from_git / "python", "typed.py")


def test_the_wheel_has_the_licence_and_the_notices(wheel):
    assert {"LICENSE", "NOTICE"} <= {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}

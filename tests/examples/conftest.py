"""test_NAME.py checks examples/NAME.cpp. A check that needs real models is named test_corpus_NAME.py."""

import os
import subprocess
from pathlib import Path

import pytest

from driving import VKC


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Runs an example under the validation layer, in a scratch folder, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        command = [VKC.parent / "examples" / name, *arguments]
        environment = os.environ | {"VKC_VALIDATE": "1"}
        result = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="session")
def models():
    return Path(os.environ["VKC_CORPUS"]).resolve() / "models"

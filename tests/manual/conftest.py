import os
import subprocess

import pytest

from driving import VKC


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", VKC.parent, "--prefix", folder], check=True)
    return folder


@pytest.fixture
def shell(prefix, tmp_path, monkeypatch):
    """Runs a line as someone who has installed vkc would, in a scratch folder, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    (packages,) = prefix.rglob("pkgconfig")
    environment = os.environ | {
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "CMAKE_PREFIX_PATH": str(prefix),
        "PKG_CONFIG_PATH": str(packages),
        "LD_LIBRARY_PATH": ":".join(filter(None, [str(packages.parent), os.environ.get("LD_LIBRARY_PATH")])),
    }

    def run(line):
        done = subprocess.run(
            ["bash", "-ec", line], capture_output=True, text=True, env=environment, timeout=600
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run

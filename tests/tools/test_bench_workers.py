"""A runtime that fails or hangs costs the benchmark only its own figure."""

import importlib
import sys
import time
from pathlib import Path

import pytest

READY = "print(flush=True); "


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    return importlib.import_module("workers")


def start(workers, script, patience=60):
    return workers.Worker([sys.executable, "-Sc", "import os, sys, time; " + script], patience=patience)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("sys.exit('no such device')", "no such device"),
        ("os.kill(os.getpid(), 9)", r"it crashed \(SIGKILL\)"),
        ("os.close(0); " + READY + "sys.exit('lost between turns')", "lost between turns"),
    ],
)
def test_a_worker_that_fails_is_named_with_its_reason(workers, script, reason):
    with pytest.raises(workers.BenchError, match=reason):
        start(workers, script).host_ms()


def test_a_worker_that_hangs_is_stopped_with_its_children(workers):
    worker = start(workers, "pid = os.fork(); pid and print(f'child {pid}\\n', flush=True); time.sleep(600)")
    worker.patience = 0.1
    with pytest.raises(workers.BenchError, match=r"no answer in 0\.1 s"):
        worker.host_ms()
    deadline = time.monotonic() + 60
    while is_running(worker.facts["child"]):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_worker_that_will_not_exit_is_stopped(workers):
    worker = start(workers, READY + "time.sleep(600)")
    worker.patience = 0.1
    worker.close()
    assert not is_running(worker.process.pid)

"""Starts the workers that protocol.py describes, and times them in turns."""

import os
import select
import signal
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from protocol import Array, BenchError

# A real GPU gets many runs in a turn, which keeps its clocks up; a software driver gets one.
TURN_MS = 15
PATIENCE_MINUTES = 15


def failure(returncode: int, log: str) -> BenchError:
    if returncode < 0:
        return BenchError(f"it crashed ({signal.Signals(-returncode).name})")
    lines = log.strip().splitlines()
    return BenchError(lines[-1].strip()[:300] if lines else f"it exited with {returncode}")


def run_quietly(*command: str | Path, folder: Path | None = None) -> str:
    result = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
    )
    if result.returncode != 0:
        raise BenchError(f"{Path(command[0]).name}: {failure(result.returncode, result.stderr)}")
    return result.stdout


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)


class Worker:
    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(
                [*command, "--output", self.folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**os.environ, **(environment or {})},
                bufsize=0,
            )
        self.facts: dict[str, str] = {}
        while line := self.answer():
            key, _, value = line.partition(" ")
            self.facts[key] = value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        # Not killed, so that the driver gets to write its caches.
        if self.process.poll() is None:
            self.process.communicate()
        self.scratch.cleanup()

    def answer(self) -> str:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], PATIENCE_MINUTES * 60)[0]:
            self.process.kill()
            self.close()
            raise BenchError(f"it gave no answer in {PATIENCE_MINUTES} minutes")
        if line := self.process.stdout.readline():
            return line.decode(errors="replace").rstrip("\n")
        error = failure(self.process.wait(), (self.folder / "log").read_text(errors="replace"))
        self.close()
        raise error

    def outputs(self, like: list[Array]) -> list[Array]:
        """Flat, in the types of `like`."""
        paths = [self.folder / f"output_{position}.bin" for position in range(len(like))]
        return [
            np.fromfile(path, array.dtype) for path, array in zip(paths, like, strict=True) if path.exists()
        ]

    def ask(self, request: str) -> float:
        assert self.process.stdin
        self.process.stdin.write(f"{request}\n".encode())
        return float(self.answer())

    def host_ms(self) -> float:
        return self.ask(str(TURN_MS))

    def gpu_ms(self) -> float:
        return self.ask(f"{TURN_MS} gpu")


def interleaved_medians(turns: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Takes turns, so that a change in the machine's load falls on all alike. Each has run once already."""
    samples = [[turn() for turn in turns] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*samples, strict=True)]

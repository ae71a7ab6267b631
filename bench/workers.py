"""Starts the workers that protocol.py describes, and times them in turns."""

import os
import select
import signal
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from protocol import Array, BenchError

# A real GPU gets many runs in a turn, which keeps its clocks up; a software driver gets one.
TURN_MS = 15
# How long a worker may take over any one answer, the first of which includes compiling the model.
PATIENCE_SECONDS = 900
EXIT_SECONDS = 20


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


def kill_with_children(pid: int) -> None:
    """A worker that hangs may be waiting for a compiler, which would go on using the cores."""
    with suppress(OSError):
        os.kill(pid, signal.SIGSTOP)
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                kill_with_children(int(child))
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


class Worker:
    def __init__(
        self,
        command: Sequence[str | Path],
        environment: Mapping[str, str] | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self.patience = patience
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
        self.signal_if_it_polls(signal.SIGSTOP)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.signal_if_it_polls(signal.SIGCONT)
        if self.process.poll() is None:
            try:
                # Not killed at once, so that the driver gets to write its caches.
                self.process.communicate(timeout=min(self.patience, EXIT_SECONDS))
            except subprocess.TimeoutExpired:
                self.kill()
        self.scratch.cleanup()

    def signal_if_it_polls(self, number: int) -> None:
        if "polls" in self.facts:
            self.process.send_signal(number)

    def kill(self) -> None:
        kill_with_children(self.process.pid)
        self.process.wait()

    def answer(self) -> str:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], self.patience)[0]:
            self.kill()
            self.close()
            raise BenchError(f"it gave no answer in {self.patience:g} s and was stopped")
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
        self.signal_if_it_polls(signal.SIGCONT)
        # If it has died since its last answer, the next one says why.
        with suppress(BrokenPipeError):
            self.process.stdin.write(f"{request}\n".encode())
        answer = self.answer()
        self.signal_if_it_polls(signal.SIGSTOP)
        return float(answer)

    def host_ms(self) -> float:
        return self.ask(str(TURN_MS))

    def gpu_ms(self) -> float:
        return self.ask(f"{TURN_MS} gpu")


def interleaved_medians(turns: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Takes turns, so that a change in the machine's load falls on all alike. Each has run once already."""
    samples = [[turn() for turn in turns] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*samples, strict=True)]

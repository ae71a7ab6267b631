"""What the benchmark and its workers share. Each runtime is a process of its own, so none disturbs another.

A worker is given --model, --output, --precision and --device. It runs the model once, writes
OUTPUT/output_K.bin, and prints "key value" lines up to an empty one. For each line "MILLISECONDS" that it
reads, it then runs for that long, at least once, and prints the median time of a run; vkc's own workers
also answer "MILLISECONDS gpu" from the GPU's timestamps. A worker that fails exits with the reason on the
last line of standard error. One that prints the key "polls" keeps a core busy even when idle, and is
suspended between its turns.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# fp32 runtimes differ by about 1e-6 and fp16 ones by 1e-3 or more, so the first also shows that fp32 is fp32.
MOST_RELATIVE_ERROR = {"fp32": 1e-4, "fp16": 5e-2}


class BenchError(Exception):
    """The measurement cannot be made, or would not be fair."""


@dataclass
class Peer:
    run: Callable[[], Sequence[Any]]  # From inputs in host memory to outputs in host memory.
    facts: dict[str, object] = field(default_factory=dict)


def read_arrays(path: Path) -> list[Array]:
    with np.load(path) as arrays:
        return list(arrays.values())


def relative_error(found: Sequence[Any], expected: list[Array]) -> float:
    """Of the worst output. Infinite if a size is wrong or a value is not finite."""
    arrays = [np.asarray(array, np.float64).ravel() for array in found]
    if [array.size for array in arrays] != [array.size for array in expected]:
        return float("inf")
    errors = [
        np.linalg.norm(got - want.ravel()) / max(float(np.linalg.norm(want)), 1e-30)
        for got, want in zip(arrays, expected, strict=True)
    ]
    return float(np.max(errors)) if np.isfinite(errors).all() else float("inf")


def milliseconds_since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def median_ms(run: Callable[[], object], duration_ms: float) -> float:
    times: list[float] = []
    first = time.perf_counter()
    while not times or milliseconds_since(first) < duration_ms:
        start = time.perf_counter()
        run()
        times.append(milliseconds_since(start))
    return statistics.median(times)


def worker_arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    for folder in ("--model", "--output", "--cache"):
        parser.add_argument(folder, type=Path, required=True)
    parser.add_argument("--precision", choices=list(MOST_RELATIVE_ERROR), required=True)
    parser.add_argument("--device", required=True)
    return parser


def serve(load: Callable[[argparse.Namespace], Peer], args: argparse.Namespace) -> None:
    # Some runtimes log to standard output.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    try:
        peer = load(args)
        for position, array in enumerate(peer.run()):
            np.asarray(array).tofile(args.output / f"output_{position}.bin")
        print("".join(f"{key} {value}\n" for key, value in peer.facts.items()), file=answers, flush=True)
        for request in sys.stdin:
            print(median_ms(peer.run, float(request)), file=answers, flush=True)
    except Exception as error:
        sys.exit("\n" + (str(error).strip() or repr(error)).splitlines()[0])

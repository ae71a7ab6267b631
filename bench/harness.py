"""What every benchmark command starts from: its common options, the device, and how each runtime starts."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import onnx

import workloads
from protocol import MOST_RELATIVE_ERROR, Array, BenchError
from workers import PATIENCE_SECONDS, Worker, run_quietly

ROOT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("VKC_CORPUS", ROOT.parent / "shared"))
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, found '{text}'")
    return int(text)


def common_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--only", nargs="+", metavar="MODEL", help="names of models, or ONNX files with fixed shapes")
    add("--precision", nargs="+", choices=list(MOST_RELATIVE_ERROR), default=list(MOST_RELATIVE_ERROR))
    add("--build", type=Path, default=ROOT / "build", help="the folder of vkc and vkc_bench_worker")
    add("--models", type=Path, default=CORPUS / "models", help="the folder of manifest.json")
    add("--cache", type=Path, help="for conversions and ncnn's settings (default BUILD/bench-cache)")
    add("--jobs", type=positive, help="how many models are made ready at once")
    add("--json", type=Path, metavar="FILE", help="also write every figure there")
    return parser


def add_timing_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rounds", type=positive, default=9, help="turns that each runtime gets (default 9)")
    add(
        "--patience",
        type=positive,
        default=PATIENCE_SECONDS,
        metavar="S",
        help="stop a peer that takes longer than this to get ready or to answer (default %(default)s)",
    )
    add("--defaults", choices=["adreno", "mali"], help="give vkc this family's tuning, not the device's")


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int) -> list[Outcome]:
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(work, items))


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.build: Path = args.build.resolve()
        self.names: Sequence[str] = list(dict.fromkeys(args.only or workloads.BENCHMARK))
        self.jobs: int = args.jobs or len(os.sched_getaffinity(0))

    @cached_property
    def cache(self) -> Path:
        folder: Path = (self.args.cache or self.build / "bench-cache").resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @cached_property
    def device(self) -> dict[str, str]:
        """The one that vkc chooses, which every peer must use too, and the count of all."""
        with Worker([self.build / "vkc_bench_worker"]) as worker:
            return {key: worker.facts[key] for key in ("name", "driver", "kind", "count")}

    @property
    def timing_jobs(self) -> int:
        """On a software driver, a worker that starts would take the cores from one that is timed."""
        return self.jobs if self.device["kind"] != "software" or self.args.jobs else 1

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def prepare(self, model: onnx.ModelProto, inputs: list[Array], *compile_flags: str) -> Path:
        """Makes a workload's folder, with vkc's blob in it."""
        folder = self.new_folder()
        workloads.write(folder, model, inputs)
        run_quietly(self.build / "vkc", "compile", "model.onnx", *compile_flags, folder=folder)
        return folder

    def vkc(
        self, folder: Path, precision: str, *flags: str | Path, environment: Mapping[str, str] | None = None
    ) -> Worker:
        forced = ["--defaults", self.args.defaults] if self.args.defaults else []
        command: list[str | Path] = [
            self.build / "vkc_bench_worker",
            "--model",
            folder,
            "--precision",
            precision,
        ]
        return Worker([*command, *forced, *flags], environment)

    def peer(
        self,
        script: str,
        folder: Path,
        precision: str,
        *flags: str | Path,
        environment: Mapping[str, str] | None = None,
    ) -> Worker:
        command: list[str | Path] = [sys.executable, ROOT / "bench" / script, "--model", folder]
        command += ["--precision", precision, "--device", self.device["name"], "--cache", self.cache]
        variables = {"OPENBLAS_NUM_THREADS": "1", **(environment or {})}
        return Worker([*command, *flags], variables, self.args.patience)


def main(args: argparse.Namespace, command: Callable[[Bench], tuple[dict[str, object], bool]]) -> None:
    """`command` prints its report, and returns its figures and whether every target was met."""
    try:
        with tempfile.TemporaryDirectory() as scratch:
            figures, met = command(Bench(args, Path(scratch)))
        if args.json:
            args.json.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
    sys.exit(0 if met else 1)


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


def rounded(value: float) -> str:
    """To three digits, or to a whole number."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def verdict(met: bool) -> str:
    return "met" if met else "**MISSED**"


@dataclass
class Target:
    """A figure, and what it should be if anything is asked of it."""

    measure: str
    found: float | None
    target: str = ""
    met: bool = True

    @staticmethod
    def at_least(measure: str, found: float | None, least: float) -> "Target":
        return Target(measure, found, f"at least {least}", found is not None and found >= least)

    @staticmethod
    def at_most(measure: str, found: float, most: float) -> "Target":
        return Target(measure, found, f"at most {most}", found <= most)


def targets_table(targets: Iterable[Target]) -> str:
    rows = [
        [
            each.measure,
            "-" if each.found is None else f"{each.found:.4g}",
            each.target,
            each.target and verdict(each.met),
        ]
        for each in targets
    ]
    return markdown(["measure", "found", "target", ""], rows)

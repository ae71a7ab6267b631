"""Gets models ready for ncnn. As a command, it only fills the cache with their conversions.

ncnn compiles kernels for each layer, so a trial of its settings on a whole model is dear. The search is made
on a small probe of each kind of model, and a model starts from the winner for its kind.
"""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx

import harness
import ncnn_conversion
import workloads
from generated_models import PROBES
from harness import Bench, in_parallel, progress
from protocol import Array, BenchError
from workers import Worker


class NcnnModel:
    def __init__(self, bench: Bench, model: onnx.ModelProto, inputs: list[Array]) -> None:
        self.bench, self.folder = bench, bench.new_folder()
        flops = workloads.flops_by_kind(model)
        self.kind = max(flops, key=flops.__getitem__)
        self.probe: NcnnModel | None = None
        self.changes: list[str] = []
        self.failure = ""
        try:
            self.changes = ncnn_conversion.prepare(model, inputs, self.folder, bench.cache)
        except BenchError as error:
            self.failure = str(error)

    def settings(self, precision: str) -> Path:
        if self.failure:
            raise BenchError(self.failure)
        digest = hashlib.sha256(
            json.dumps([self.bench.device["name"], self.bench.device["driver"], precision]).encode()
        )
        digest.update((self.folder / ncnn_conversion.PARAM).read_bytes())
        return self.bench.cache / "ncnn-settings" / f"{digest.hexdigest()[:16]}.json"

    def start(
        self, precision: str, search_seconds: float = 0, environment: Mapping[str, str] | None = None
    ) -> Worker:
        flags: list[str | Path] = [
            "--settings",
            self.settings(precision),
            "--search-seconds",
            str(search_seconds),
        ]
        if self.probe:
            flags += ["--start-from", self.probe.settings(precision)]
        return self.bench.peer("peer_ncnn.py", self.folder, precision, *flags, environment=environment)


def probe_of(bench: Bench, kind: str) -> NcnnModel:
    model = PROBES[kind]()
    return NcnnModel(bench, model, workloads.random_inputs(model))


def search_probes(bench: Bench, models: Sequence[NcnnModel]) -> None:
    """Does nothing where the cache has the winners for this device, driver and precision."""

    def search(case: tuple[str, str]) -> None:
        kind, precision = case
        if not probes[kind].settings(precision).exists():
            progress(f"searching ncnn's settings for {kind} layers in {precision}")
            probes[kind].start(precision, math.inf).close()

    probes = {kind: probe_of(bench, kind) for kind in sorted({model.kind for model in models})}
    in_parallel(
        search,
        [(kind, precision) for kind in probes for precision in bench.args.precision],
        bench.timing_jobs,
    )
    for model in models:
        model.probe = probes[model.kind]


def convert_all(bench: Bench) -> tuple[dict[str, object], bool]:
    models = {name: NcnnModel(bench, *workloads.load(name, bench.args.models)) for name in bench.names}
    models |= {f"the {kind} probe": probe_of(bench, kind) for kind in PROBES}
    failures: dict[str, object] = {name: model.failure for name, model in models.items() if model.failure}
    for name, model in models.items():
        print(f"{name}: {model.failure or f'converted, mostly {model.kind} layers'}")
    return failures, not failures


if __name__ == "__main__":
    harness.main(harness.common_arguments(__doc__).parse_args(), convert_all)

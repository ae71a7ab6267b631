"""Measures what the table does not: single kernels, fp16's accuracy, memory, start-up, scaling and size."""

import argparse
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

import check_fp16
import harness
import ncnn_models
import peaks
import protocol
import workloads
from harness import Bench, Target, in_parallel, progress, rounded
from ncnn_models import NcnnModel
from onnx_graph import Graph
from protocol import BenchError
from workers import Worker, interleaved_medians

# Those whose graphs hold no size of the image.
SCALABLE = ("bodypix_050", "mobilenet_v2", "yunet_n_dynamic")
WARM_STARTS = 3


def argmax(bench: Bench) -> Iterator[Target]:
    logits = np.random.default_rng(0).standard_normal((1, 21, 257, 257), np.float32)
    graph = Graph()
    classes = graph.node("ArgMax", "logits", axis=1, keepdims=0)
    output = helper.make_tensor_value_info(classes, TensorProto.INT64, (1, 257, 257))
    model = graph.model("argmax", {"logits": logits.shape}, [output])
    expected = logits.argmax(1).ravel()
    with (
        bench.vkc(bench.prepare(model, [logits]), "fp32") as ours,
        peaks.copier(bench, logits.nbytes) as copy,
    ):
        if not np.array_equal(ours.outputs([expected])[0], expected):
            raise BenchError("ArgMax gives wrong classes")
        argmax_ms, copy_ms = interleaved_medians([ours.gpu_ms, copy.gpu_ms], bench.args.rounds)
    speed = (logits.nbytes + 4 * expected.size) / argmax_ms / 1e6
    copy_speed = int(copy.facts["work"]) / copy_ms / 1e6
    measure = f"ArgMax of 1×21×257×257 at {rounded(speed)} GB/s, as % of a copy's {rounded(copy_speed)}"
    yield Target.at_least(measure, 100 * speed / copy_speed, 70)


def deeplab(bench: Bench) -> Iterator[Target]:
    folder = bench.prepare(*workloads.load(check_fp16.DEEPLAB, bench.args.models), "--add-argmax")
    expected = protocol.read_arrays(folder / "expected.npz")[0].argmax(-1).astype(np.int32).ravel()
    for precision in bench.args.precision:
        with bench.vkc(folder, precision) as worker:
            if np.mean(worker.outputs([expected])[0] == expected) < 0.99:
                raise BenchError(f"DeepLab with argmax gives a wrong mask in {precision}")
            times = interleaved_medians([worker.gpu_ms, worker.host_ms], bench.args.rounds)
        for clock, time in zip(("on the GPU", "from host to host"), times, strict=True):
            measure = f"DeepLab with argmax in {precision}, ms {clock}"
            yield (
                Target.at_most(measure, time, 0.5)
                if "H100" in bench.device["name"]
                else Target(measure, time)
            )


def arena(bench: Bench) -> Iterator[Target]:
    def of_model(name: str) -> list[Target]:
        folder, found = bench.prepare(*workloads.load(name, bench.args.models)), []
        for precision in bench.args.precision:
            with bench.vkc(folder, precision) as worker:
                held, live = int(worker.facts["arena_bytes"]), int(worker.facts["peak_live_bytes"])
            measure = f"{name} {precision}: arena of {rounded(held / 1e6)} MB ÷ live peak"
            found.append(Target.at_most(measure, held / max(live, 1), 1.1))
        return found

    for targets in in_parallel(of_model, bench.names, bench.jobs):
        yield from targets


def caches_in(folder: Path) -> dict[str, str]:
    """Sends every cache that a start could gain from to `folder`: Mesa's, NVIDIA's and a runtime's own."""
    names = ("MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH", "XDG_CACHE_HOME")
    return dict.fromkeys(names, str(folder)) | {
        "MESA_SHADER_CACHE_DISABLE": "false",
        "__GL_SHADER_DISK_CACHE": "1",
    }


Start = Callable[[Path], Worker]


def cold_and_warm(bench: Bench, starts: Sequence[Start]) -> tuple[list[float], list[float]]:
    """Milliseconds to the first result. Each start has its own folder of caches, empty at first."""

    def load_ms(start: Start, caches: Path) -> float:
        with start(caches) as worker:
            return float(worker.facts["load_ms"])

    turns = [partial(load_ms, start, bench.new_folder()) for start in starts]
    return interleaved_medians(turns, 1), interleaved_medians(turns, WARM_STARTS)


def startup_of(bench: Bench, name: str, folder: Path, rival: NcnnModel, precision: str) -> Iterator[Target]:
    if not rival.settings(precision).exists():
        rival.start(precision).close()

    def start_vkc(caches: Path) -> Worker:
        return bench.vkc(folder, precision, "--cache", caches / "vkc.cache", environment=caches_in(caches))

    def start_ncnn(caches: Path) -> Worker:
        return rival.start(precision, environment=caches_in(caches))

    times = cold_and_warm(bench, (start_vkc, start_ncnn))
    for state, most, (ours, theirs) in zip(("cold", "warm"), (1.0, 0.5), times, strict=True):
        measure = f"{name} {precision}, {state}: vkc ÷ ncnn, {rounded(ours)} ÷ {rounded(theirs)} ms"
        yield Target.at_most(measure, ours / theirs, most)


def startup(bench: Bench) -> Iterator[Target]:
    def prepare(name: str) -> tuple[str, Path, NcnnModel]:
        model, inputs = workloads.load(name, bench.args.models)
        return name, bench.prepare(model, inputs), NcnnModel(bench, model, inputs)

    models = in_parallel(prepare, bench.names, bench.jobs)
    ncnn_models.search_probes(bench, [rival for _, _, rival in models])
    for model in models:
        for precision in bench.args.precision:
            yield from startup_of(bench, *model, precision)


def scaling(bench: Bench) -> Iterator[Target]:
    for name in [name for name in SCALABLE if not bench.args.only or name in bench.names]:
        model, (image,) = workloads.load(name, bench.args.models)
        small = bench.prepare(model, [image])
        tiled = np.tile(image, (1, 2, 5, 1) if image.shape[3] == 3 else (1, 1, 2, 5))
        workloads.fix_shapes(model, [tiled.shape])
        large = bench.prepare(model, [tiled])
        for precision in bench.args.precision:
            with bench.vkc(small, precision) as one, bench.vkc(large, precision) as ten:
                times = interleaved_medians([one.host_ms, ten.host_ms], bench.args.rounds)
            sizes = [int(worker.facts["working_bytes"]) for worker in (one, ten)]
            for what, (before, after) in (("time", times), ("memory without weights", sizes)):
                yield Target.at_most(
                    f"{name} {precision}: {what} at ten times the pixels", after / before, 11
                )


def size(bench: Bench) -> Iterator[Target]:
    stripped = bench.new_folder() / "libvkc.so"
    subprocess.run(["strip", "-o", stripped, bench.build / "lib/libvkc.so"], check=True)
    megabytes = stripped.stat().st_size / 1e6
    yield Target.at_most("all of vkc::vkc as a stripped shared library, MB", megabytes, 2)


CHECKS = {
    check.__name__: check for check in (argmax, deeplab, check_fp16.fp16, arena, startup, scaling, size)
}


def known_check(name: str) -> str:
    if name not in CHECKS:
        raise argparse.ArgumentTypeError(f"expected one of {', '.join(CHECKS)}, found '{name}'")
    return name


def run(bench: Bench) -> tuple[dict[str, object], bool]:
    found: dict[str, list[Target]] = {}
    for name in bench.args.checks or CHECKS:
        progress(name)
        found[name] = []
        try:
            found[name].extend(CHECKS[name](bench))
        except BenchError as error:
            found[name].append(Target(f"{name}: {error}", None, "no failure", met=False))
    targets = [target for group in found.values() for target in group]
    print(f"{bench.device['name']}, {bench.device['driver']}.\n\n{harness.targets_table(targets)}")
    figures = {name: [asdict(target) for target in group] for name, group in found.items()}
    return {"device": bench.device, "defaults": bench.args.defaults, **figures}, all(
        each.met for each in targets
    )


if __name__ == "__main__":
    parser = harness.common_arguments(__doc__)
    harness.add_timing_arguments(parser)
    parser.add_argument("checks", nargs="*", type=known_check, help=f"{', '.join(CHECKS)}; default: all")
    harness.main(parser.parse_args(), run)

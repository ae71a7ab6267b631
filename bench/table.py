"""Times vkc and its peers in turns on one driver, from host memory to host memory, and prints the table."""

import math
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path

import harness
import ncnn_models
import peaks
import protocol
import table_report
import workloads
from harness import Bench, in_parallel, progress
from ncnn_models import NcnnModel
from protocol import BenchError
from table_report import Entry, Row
from workers import Worker, interleaved_medians

PEERS = ("ncnn", "mnn", "iree", "webgpu", "cpu")
TAKE_ANY_DEVICE = ("mnn", "webgpu")


class Model:
    def __init__(self, bench: Bench, name: str) -> None:
        model, inputs = workloads.load(name, bench.args.models)
        self.name = Path(name).stem if name.endswith(".onnx") else name
        self.folder = bench.prepare(model, inputs)
        self.flops = sum(workloads.flops_by_kind(model).values())
        ports = inputs + protocol.read_arrays(self.folder / "expected.npz")
        self.port_bytes, self.weight_bytes = (
            sum(array.nbytes for array in ports),
            workloads.weight_bytes(model),
        )
        self.ncnn = NcnnModel(bench, model, inputs) if "ncnn" in bench.args.peers else None


def start(bench: Bench, model: Model, precision: str, runtime: str) -> Worker:
    if model.ncnn and runtime == "ncnn":
        return model.ncnn.start(precision, bench.args.search_seconds)
    if runtime == "vkc":
        return bench.vkc(model.folder, precision)
    if runtime in TAKE_ANY_DEVICE and bench.device["count"] != "1":
        raise BenchError("it cannot be told which device to use; leave it only one with VK_DRIVER_FILES")
    if runtime in ("webgpu", "cpu"):
        return bench.peer("peer_onnxruntime.py", model.folder, precision, "--provider", runtime)
    return bench.peer(f"peer_{runtime}.py", model.folder, precision)


def start_checked(bench: Bench, job: tuple[Model, str, str]) -> tuple[Entry, Worker | None]:
    model, precision, runtime = job
    try:
        worker = start(bench, *job)
    except BenchError as error:
        return Entry(failure=str(error)), None
    folder = model.ncnn.folder if model.ncnn and runtime == "ncnn" else model.folder
    expected = protocol.read_arrays(folder / "expected.npz")
    error_found = protocol.relative_error(worker.outputs(expected), expected)
    entry = Entry(version=worker.facts.get("version", ""), note=worker.facts.get("note", ""))
    if error_found > protocol.MOST_RELATIVE_ERROR[precision]:
        entry.failure = f"wrong outputs: relative error {error_found:.1e}"
        worker.close()
        return entry, None
    entry.error = error_found
    return entry, worker


def take_turn(entry: Entry, worker: Worker) -> float:
    """A runtime that dies loses its figure, and the others go on."""
    if not entry.failure:
        try:
            return worker.host_ms()
        except BenchError as error:
            entry.failure = str(error)
    return math.nan


def measure(bench: Bench, cases: list[tuple[Model, str]], jobs: int) -> list[Row]:
    """Starts every runtime for every case, and times none until all are idle."""
    runtimes = ["vkc", *bench.args.peers]
    wanted = [(model, precision, runtime) for model, precision in cases for runtime in runtimes]
    started = dict(zip(wanted, in_parallel(partial(start_checked, bench), wanted, jobs), strict=True))
    rows = []
    with ExitStack() as stack:
        workers = [worker for _, worker in started.values() if worker]
        stack.callback(in_parallel, Worker.close, workers, jobs)
        for model, precision in cases:
            group = {runtime: started[model, precision, runtime] for runtime in runtimes}
            running = [(entry, worker) for entry, worker in group.values() if worker]
            times = interleaved_medians([partial(take_turn, *pair) for pair in running], bench.args.rounds)
            for (entry, _), time in zip(running, times, strict=True):
                entry.ms = None if entry.failure else time
            entries = {runtime: entry for runtime, (entry, _) in group.items()}
            least_bytes = model.port_bytes + model.weight_bytes // (2 if precision == "fp16" else 1)
            rows.append(
                Row(
                    model.name,
                    precision,
                    model.flops,
                    least_bytes,
                    model.ncnn.changes if model.ncnn else [],
                    entries,
                )
            )
            progress(table_report.one_line(rows[-1]))
    return rows


def run(bench: Bench) -> tuple[dict[str, object], bool]:
    device = bench.device
    models = in_parallel(partial(Model, bench), bench.names, bench.jobs)
    cases = [(model, precision) for precision in bench.args.precision for model in models]
    ncnn_models.search_probes(bench, [model.ncnn for model in models if model.ncnn])
    jobs = bench.timing_jobs
    rows = []
    for first in range(0, len(cases), jobs):
        rows += measure(bench, cases[first : first + jobs], jobs)
    targets = table_report.targets(rows, device, bench.args.defaults)
    limits = peaks.measure(bench)
    print(table_report.markdown(rows, targets, limits, device, bench.args))
    figures: dict[str, object] = {
        "device": device,
        "defaults": bench.args.defaults,
        "rounds": bench.args.rounds,
    }
    figures["rows"] = [asdict(row) | {"share_of_limit": row.share_of(limits)} for row in rows]
    figures |= {"peaks": limits, "targets": [asdict(target) for target in targets]}
    return figures, all(target.met for target in targets)


if __name__ == "__main__":
    parser = harness.common_arguments(__doc__)
    harness.add_timing_arguments(parser)
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=PEERS,
        default=PEERS,
        help="default: all; webgpu and cpu are onnxruntime's",
    )
    parser.add_argument(
        "--search-seconds",
        type=float,
        default=0,
        metavar="S",
        help="also search ncnn's settings on each model, starting no trial after this long",
    )
    harness.main(parser.parse_args(), run)

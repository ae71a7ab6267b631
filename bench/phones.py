"""Builds every pipeline of the models with Mesa's compilers for five phone GPUs, and reports on them."""

import json
import os
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

import harness
import phone_reports
import workloads
from harness import Bench, in_parallel, progress, verdict
from phone_reports import Report
from protocol import BenchError
from workers import failure

GPUS = ("adreno630", "adreno740", "adreno830", "mali-g52", "mali-g610")
LAYER = "VK_LAYER_VKC_statistics"
HEAVIEST, LEAST_PER_LOAD = 3, 10
# Mesa claims only Vulkan 1.0 on this GPU, where phones have 1.1.
WORKAROUNDS = {"mali-g52": {"MESA_VK_VERSION_OVERRIDE": "1.1"}}
NOT_DENSE = ("depthwise",)


@dataclass
class Dispatch:
    model: str
    flops: int = 0
    kernel: str = ""
    label: str = ""
    resources: str = ""
    pipeline: str = ""
    failure: str = ""
    report: Report | None = None

    def per_load(self) -> float:
        return (
            self.report.inner_loop.multiply_adds / max(self.report.inner_loop.loads, 1) if self.report else 0
        )


@dataclass
class Build:
    gpu: str
    precision: str
    dispatches: list[Dispatch]

    def pipelines(self) -> list[Dispatch]:
        """The first dispatch of each."""
        return list({each.pipeline: each for each in reversed(self.dispatches) if each.report}.values())[::-1]

    def failed(self) -> list[Dispatch]:
        return [each for each in self.dispatches if each.failure]

    def spilling(self) -> list[Dispatch]:
        return [each for each in self.pipelines() if each.report and each.report.spills]

    def heaviest(self, model: str) -> list[Dispatch]:
        """A dispatch of each layer. One that runs in bands repeats it on the same resources."""
        layers: dict[str, list[Dispatch]] = {}
        for each in self.dispatches:
            if each.model == model and each.flops and each.kernel not in NOT_DENSE:
                layers.setdefault(each.resources, []).append(each)
        ranked = sorted(layers.values(), key=lambda bands: -sum(each.flops for each in bands))
        return [bands[0] for bands in ranked[:HEAVIEST]]


def layer_environment(programs: Path, folder: Path) -> dict[str, str]:
    functions = {
        "vkGetInstanceProcAddr": "layer_instance_function",
        "vkGetDeviceProcAddr": "layer_device_function",
    }
    layer = {"name": LAYER, "type": "GLOBAL", "description": "pipeline statistics", "functions": functions}
    layer |= {"api_version": "1.3.0", "implementation_version": "1"}
    layer["library_path"] = str(programs / "libvkc_bench_statistics.so")
    (folder / "layer.json").write_text(json.dumps({"file_format_version": "1.1.0", "layer": layer}))
    return {
        "VK_LAYER_PATH": str(folder),
        "VK_INSTANCE_LAYERS": LAYER,
        "VKC_STATISTICS": str(folder),
        # A pipeline from the cache comes without its listings.
        "MESA_SHADER_CACHE_DISABLE": "true",
    }


def parse(output: str, models: list[str], folder: Path) -> list[Dispatch]:
    """Takes each model that `output` begins off `models`."""
    dispatches: list[Dispatch] = []
    reports: dict[str, Report] = {}
    model = ""
    for line in output.splitlines():
        match line.split("\t"):
            case ["model"]:
                model = models.pop(0)
            case ["dispatch", flops, kernel, label, resources]:
                dispatches.append(Dispatch(model, int(flops), kernel, label, resources))
            case ["pipeline", handle]:
                reports[handle] = reports.get(handle) or phone_reports.read(folder / f"{handle}.txt")
                dispatches[-1].pipeline, dispatches[-1].report = (
                    f"{folder.name}/{handle}.txt",
                    reports[handle],
                )
            case ["failure", reason]:
                dispatches[-1].failure = reason
            case ["unplanned", reason]:
                dispatches.append(Dispatch(model, failure=reason))
    return dispatches


def build_all(bench: Bench, blobs: dict[str, Path], case: tuple[str, str]) -> Build:
    gpu, precision = case
    programs: Path = bench.args.aarch64_build.resolve() if gpu.startswith("mali") else bench.build
    program = programs / "vkc_bench_pipelines"
    if not program.exists():
        raise BenchError(f"expected {program}, found none; bench/run phones builds it")
    build, remaining = Build(gpu, precision, []), list(blobs)
    # A crash of the driver's compiler is a failure of one model, and the rest go on in a new process.
    while remaining:
        folder, count = bench.new_folder(), len(remaining)
        command: list[str | Path] = [bench.args.with_driver, gpu, program, "--precision", precision]
        command += [
            "--tuning",
            " ".join(bench.args.set),
            "--blobs",
            "\n".join(str(blobs[name]) for name in remaining),
        ]
        environment = os.environ | layer_environment(programs, folder) | WORKAROUNDS.get(gpu, {})
        result = subprocess.run(
            command, env=environment, capture_output=True, text=True, errors="replace", check=False
        )
        found = parse(result.stdout, remaining, folder)
        if len(remaining) == count or (result.returncode != 0 and not found):
            raise BenchError(f"{gpu}: {failure(result.returncode, result.stderr)}")
        if result.returncode != 0:
            found[-1].failure = str(failure(result.returncode, result.stderr))
        build.dispatches += found
        if bench.args.listings:
            shutil.copytree(folder, bench.args.listings / folder.name)
    progress(f"{gpu} {precision}: {len(build.pipelines())} pipelines")
    return build


def print_summary(builds: list[Build]) -> bool:
    rows, faults = [], []
    for build in builds:
        most = max((each.report.registers for each in build.pipelines() if each.report), default=0)
        counts = [len(build.pipelines()), len(build.failed()), len(build.spilling())]
        rows.append([build.gpu, build.precision, *counts, most, verdict(counts[1:] == [0, 0])])
        for each in build.failed() + build.spilling():
            what = each.failure or f"{each.report.spills if each.report else 0} spills and fills"
            faults.append(
                f"- {build.gpu} {build.precision}, {each.model}, {each.kernel} `{each.label}`: {what}\n"
            )
    header = [
        "GPU",
        "precision",
        "pipelines",
        "failures",
        "that spill",
        "most registers",
        "none fail or spill",
    ]
    print(harness.markdown(header, rows), "".join(faults), sep="\n")
    return not faults


def print_loads(builds: list[Build], models: list[str]) -> bool:
    print(
        "Multiply-adds per load in the inner loop of each model's three heaviest dense layers, counted in the"
    )
    print(f"compiler's final NIR. The target is at least {LEAST_PER_LOAD} in fp16.\n")
    rows, met = [], True
    for precision in dict.fromkeys(build.precision for build in builds):
        for model in models:
            figures = [
                [each.per_load() for each in build.heaviest(model)]
                for build in builds
                if build.precision == precision
            ]
            enough = all(min(three, default=0) >= LEAST_PER_LOAD for three in figures)
            met &= enough or precision != "fp16"
            cells = [", ".join(f"{figure:.1f}" for figure in three) for three in figures]
            rows.append([model, precision, *cells, verdict(enough) if precision == "fp16" else ""])
    print(harness.markdown(["model", "precision", *dict.fromkeys(build.gpu for build in builds), ""], rows))
    return met


def run(bench: Bench) -> tuple[dict[str, object], bool]:
    if not bench.args.with_driver.is_file():
        raise BenchError(f"expected {bench.args.with_driver}, found none; set VKC_CORPUS or --with-driver")
    folders = in_parallel(
        lambda name: bench.prepare(*workloads.load(name, bench.args.models)), bench.names, bench.jobs
    )
    blobs = {name: folder / "model.vkc" for name, folder in zip(bench.names, folders, strict=True)}
    cases = [(gpu, precision) for gpu in dict.fromkeys(bench.args.gpus) for precision in bench.args.precision]
    # One at a time, since with-driver rewrites a file that the others read.
    builds = [build_all(bench, blobs, case) for case in cases]
    met = [print_summary(builds), print_loads(builds, list(blobs))]
    return {"overrides": bench.args.set, "builds": [asdict(build) for build in builds]}, all(met)


if __name__ == "__main__":
    parser = harness.common_arguments(__doc__)
    add = parser.add_argument
    add("--gpus", nargs="+", choices=GPUS, default=GPUS)
    add(
        "--set",
        nargs="+",
        default=[],
        metavar="FIELD=VALUE",
        help="override fields of Tuning (ops/gpu/tuning.h)",
    )
    add(
        "--listings",
        type=Path,
        metavar="FOLDER",
        help="keep each pipeline's NIR and assembly; --json names the files",
    )
    add("--aarch64-build", type=Path, default=harness.ROOT / "build-aarch64", help="the build for Mali")
    add("--with-driver", type=Path, default=harness.CORPUS / "tools/with-driver", metavar="SCRIPT")
    harness.main(parser.parse_args(), run)

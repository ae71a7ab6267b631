"""The two runtimes behind one interface: `outputs`, and `time_one_run()` in milliseconds."""

import importlib.util
import statistics
import subprocess
import time
from pathlib import Path

import ncnn
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

REDUCED_PRECISION = (
    "use_fp16_packed",
    "use_fp16_storage",
    "use_fp16_arithmetic",
    "use_bf16_packed",
    "use_bf16_storage",
)
# The options of ncnn's Python wheel that choose between fp32 kernels.
TUNABLE = ("use_packing_layout", "use_sgemm_convolution", "use_winograd_convolution", "use_subgroup_ops")


class BenchError(Exception):
    """The comparison cannot be made, or would not be fair."""


def run_quietly(*command: str | Path, folder: Path) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"{Path(command[0]).name} failed: {result.stderr[-2000:].strip()}")


class VkcRunner:
    def __init__(self, build: Path, model: Path, inputs: list[Array], device: str) -> None:
        folder, blob = model.parent, model.with_suffix(".vkc")
        run_quietly(build / "vkc", "compile", model, "-o", blob, folder=folder)
        for position, array in enumerate(inputs):
            array.tofile(folder / f"input_{position}.bin")
        command: list[str | Path] = [build / "vkc_bench_worker", blob, device, folder]
        self.worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.driver = self.answer()
        count = len(list(folder.glob("output_*.bin")))
        self.outputs = [np.fromfile(folder / f"output_{k}.bin", np.float32) for k in range(count)]

    def answer(self) -> str:
        assert self.worker.stdout
        if not (line := self.worker.stdout.readline()):
            raise BenchError("vkc's worker stopped")
        return line.decode().strip()

    def time_one_run(self) -> float:
        assert self.worker.stdin
        self.worker.stdin.write(b"\n")
        self.worker.stdin.flush()
        return float(self.answer())

    def close(self) -> None:
        self.worker.communicate()


def ncnn_version() -> str:
    return str(ncnn.__version__)


def ncnn_device() -> str:
    if ncnn.get_gpu_count() == 0:
        raise BenchError("ncnn finds no Vulkan device; install a driver, such as mesa-vulkan-drivers")
    return str(ncnn.get_gpu_info(ncnn.get_default_gpu_index()).device_name())


def convert_for_ncnn(model: Path) -> None:
    """Calls the program in the pnnx wheel directly, because its Python wrapper needs PyTorch."""
    package = importlib.util.find_spec("pnnx")
    if not package or not package.origin:
        raise BenchError("the pnnx wheel is missing; use bench/run, which installs it")
    run_quietly(Path(package.origin).with_name("pnnx"), model.name, "fp16=0", folder=model.parent)


class NcnnRunner:
    def __init__(self, model: Path, inputs: list[Array], switched_off: tuple[str, ...]) -> None:
        self.switched_off = switched_off
        self.net = ncnn.Net()
        self.net.opt.use_vulkan_compute = True
        for option in REDUCED_PRECISION + switched_off:
            setattr(self.net.opt, option, False)
        # Its idle OpenMP threads would spin on the cores that a software driver needs.
        self.net.opt.num_threads, self.net.opt.openmp_blocktime = 1, 0
        self.net.set_vulkan_device(ncnn.get_default_gpu_index())
        stem = model.with_suffix("")
        if self.net.load_param(f"{stem}.ncnn.param") or self.net.load_model(f"{stem}.ncnn.bin"):
            raise BenchError("ncnn cannot load what pnnx made of this model")
        if not self.net.opt.use_vulkan_compute:
            raise BenchError("ncnn turned Vulkan off while loading")
        # ncnn has no batch axis.
        self.inputs = [ncnn.Mat(array[0] if array.ndim > 1 else array).clone() for array in inputs]
        self.outputs = [np.array(mat) for mat in self.run()]

    def layers_on_cpu(self) -> list[str]:
        return [f"{layer.name} ({layer.type})" for layer in self.net.layers() if not layer.support_vulkan]

    def run(self) -> list[ncnn.Mat]:
        with self.net.create_extractor() as extractor:
            for position, mat in enumerate(self.inputs):
                extractor.input(f"in{position}", mat)
            results = [extractor.extract(f"out{k}") for k in range(len(self.net.output_names()))]
        if any(failure for failure, _ in results):
            raise BenchError("ncnn failed to run the model")
        return [mat for _, mat in results]

    def time_one_run(self) -> float:
        start = time.perf_counter()
        self.run()
        return (time.perf_counter() - start) * 1000


def interleaved_medians(runners: list[VkcRunner | NcnnRunner], runs: int) -> list[float]:
    """Takes turns run by run, so that a change in the machine's load falls on all alike."""
    warm_up = 1
    rounds = [[runner.time_one_run() for runner in runners] for _ in range(warm_up + runs)]
    return [statistics.median(times) for times in zip(*rounds[warm_up:], strict=True)]

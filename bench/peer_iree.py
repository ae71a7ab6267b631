"""The worker for IREE's Vulkan driver. All of a model is compiled to SPIR-V, so none can run on the CPU."""

import argparse
import hashlib
import importlib.metadata
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import iree.compiler
import iree.runtime
import numpy as np
import onnx
from iree.runtime import BufferUsage, HalFence, MemoryType

import protocol
from modern_form import modern_form
from protocol import Array, BenchError, Peer
from workers import run_quietly, write_atomically

VERSION = importlib.metadata.version("iree-base-compiler")
# IREE knows no software driver, and its default target has no fp16. Mali's is the nearest.
TARGETS = {"NVIDIA": "ampere", "AMD": "rdna2", "Adreno": "adreno", "": "valhall4"}


def lavapipe_subgroup_size(device: str) -> int | None:
    found = re.match(r"llvmpipe .* (\d+) bits", device)
    return int(found[1]) // 32 if found else None


def compile_model(model: onnx.ModelProto, flags: list[str], subgroup_size: int | None, folder: Path) -> bytes:
    onnx.save(model, folder / "model.onnx")
    importer = "iree.compiler.tools.import_onnx"
    run_quietly(sys.executable, "-m", importer, "model.onnx", "-o", "model.mlir", folder=folder)
    flags = ["--iree-hal-target-device=vulkan", *flags]
    try:
        module = iree.compiler.compile_file(
            str(folder / "model.mlir"), extra_args=[*flags, "--compile-to=preprocessing"]
        )
        # Reductions are wrong unless the target has the device's subgroup size, and no flag sets that.
        if subgroup_size:
            module = re.sub(rb"(subgroup_size_choices = )\[.*?\]", rb"\1[%d]" % subgroup_size, module)
        return bytes(iree.compiler.compile_str(module, extra_args=[*flags, "--compile-from=preprocessing"]))
    except iree.compiler.CompilerToolError as error:
        reason = re.search(r"error: (.{1,120})", str(error))
        raise BenchError(f"it does not compile: {reason[1] if reason else 'the compiler crashed'}") from error


class Downloader:
    """DeviceArray.to_host hands Vulkan memory that is not aligned as it must be, and fails."""

    def __init__(self, device: Any) -> None:
        self.device = device
        self.semaphore, self.copies = device.create_semaphore(0), 0
        self.staging: dict[int, Any] = {}

    def download(self, position: int, array: Any) -> Array:
        source = array._buffer_view.get_buffer()
        if position not in self.staging:
            self.staging[position] = self.device.allocator.allocate_buffer(
                int(MemoryType.HOST_LOCAL | MemoryType.DEVICE_VISIBLE),
                int(BufferUsage.TRANSFER_TARGET | BufferUsage.MAPPING_SCOPED),
                source.byte_length(),
            )
        before, after = (HalFence.create_at(self.semaphore, self.copies + step) for step in (0, 1))
        self.copies += 1
        self.device.queue_copy(source, self.staging[position], before, after)
        after.wait()
        return np.asarray(self.staging[position].map().asarray(array.shape, array.dtype))


def demote_polling_threads() -> None:
    """On lavapipe they never rest, and would take the cores on which the driver runs IREE's own kernels."""

    def ticks() -> dict[int, int]:
        stats = {int(task.name): (task / "stat").read_text() for task in Path("/proc/self/task").iterdir()}
        return {
            thread: sum(map(int, stat.rpartition(")")[2].split()[11:13])) for thread, stat in stats.items()
        }

    before = ticks()
    time.sleep(0.5)
    for thread, used in ticks().items():
        if thread != threading.get_native_id() and used > before.get(thread, 0) + 1:
            os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))


def open_device(name: str) -> Any:
    driver = iree.runtime.get_driver("vulkan")
    found = [info for info in driver.query_available_devices() if info["name"].startswith(name)]
    if not found:
        raise BenchError(f"it does not find the device {name}")
    device = driver.create_device(found[0])
    if lavapipe_subgroup_size(name):
        demote_polling_threads()
    return device


def start(device: Any, module: bytes, inputs: list[Array]) -> Callable[[], list[Array]]:
    config = iree.runtime.Config(device=device)
    loaded = iree.runtime.VmModule.copy_buffer(config.vm_instance, module)
    function = iree.runtime.load_vm_module(loaded, config)["main"]
    downloader = Downloader(device)

    def run() -> list[Array]:
        results = function(*inputs)
        arrays = results if isinstance(results, tuple) else [results]
        return [downloader.download(position, array) for position, array in enumerate(arrays)]

    return run


def start_checked(
    args: argparse.Namespace, model: onnx.ModelProto, flags: list[str]
) -> Callable[[], list[Array]]:
    """Compiling is slow, so the cache keeps modules, and failures too."""
    subgroup_size = lavapipe_subgroup_size(args.device)
    settings = repr((VERSION, flags, subgroup_size))
    digest = hashlib.sha256(model.SerializeToString() + settings.encode()).hexdigest()[:16]
    module: Path = args.cache / "iree" / f"{digest}.vmfb"
    failure = module.with_suffix(".txt")
    if failure.exists():
        raise BenchError(failure.read_text(encoding="utf-8"))
    if not module.exists():
        try:
            write_atomically(module, compile_model(model, flags, subgroup_size, args.output))
        except BenchError as error:
            write_atomically(failure, str(error).encode())
            raise
    run = start(
        open_device(args.device), module.read_bytes(), protocol.read_arrays(args.model / "inputs.npz")
    )
    error_found = protocol.relative_error(run(), protocol.read_arrays(args.model / "expected.npz"))
    if error_found > protocol.MOST_RELATIVE_ERROR[args.precision]:
        raise BenchError(f"wrong outputs: relative error {error_found:.1e}")
    return run


def load(args: argparse.Namespace) -> Peer:
    model = modern_form(args.model / "model.onnx", args.precision)
    model.graph.name = "main"
    target = "--iree-vulkan-target=" + next(name for vendor, name in TARGETS.items() if vendor in args.device)
    failures = []
    for flags in ([target, "--iree-opt-level=O3"], []):
        try:
            run = start_checked(args, model, flags)
        except BenchError as error:
            failures.append(str(error))
            continue
        note = f"with its defaults, since at O3: {failures[0]}" if failures else ""
        return Peer(run, {"version": VERSION, "note": note, "polls": 1})
    raise BenchError("; ".join(dict.fromkeys(failures)))


if __name__ == "__main__":
    protocol.serve(load, protocol.worker_arguments().parse_args())

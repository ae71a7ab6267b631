"""The worker for IREE's Vulkan driver. All of a model is compiled to SPIR-V, so none can run on the CPU."""

import argparse
import hashlib
import importlib.metadata
import re
import sys
from pathlib import Path
from typing import Any

import iree.compiler
import iree.runtime
import onnx

import protocol
from modern_form import modern_form
from protocol import BenchError, Peer
from workers import run_quietly, write_atomically

VERSION = importlib.metadata.version("iree-base-compiler")
# IREE knows no software driver, and its default target has no fp16. Mali's is the nearest: narrow subgroups.
TARGETS = {"NVIDIA": "ampere", "AMD": "rdna2", "Adreno": "adreno", "": "valhall4"}


def compile_model(model: onnx.ModelProto, target: str, folder: Path) -> bytes:
    onnx.save(model, folder / "model.onnx")
    importer = "iree.compiler.tools.import_onnx"
    run_quietly(sys.executable, "-m", importer, "model.onnx", "-o", "model.mlir", folder=folder)
    for tuning in ([f"--iree-vulkan-target={target}", "--iree-opt-level=O3"], []):
        try:
            flags = ["--iree-hal-target-device=vulkan", *tuning]
            return bytes(iree.compiler.compile_file(str(folder / "model.mlir"), extra_args=flags))
        except iree.compiler.CompilerToolError as error:
            reason = re.search(r"error: (.{1,120})", str(error))
    raise BenchError(f"it does not compile: {reason[1] if reason else 'the compiler crashed'}")


def compiled(args: argparse.Namespace) -> bytes:
    """Compiling is slow, so the cache keeps failures too."""
    model = modern_form(args.model / "model.onnx", args.precision)
    model.graph.name = "main"
    target = next(target for vendor, target in TARGETS.items() if vendor in args.device)
    digest = hashlib.sha256(model.SerializeToString() + (VERSION + target).encode()).hexdigest()[:16]
    module: Path = args.cache / "iree" / f"{digest}.vmfb"
    failure = module.with_suffix(".txt")
    if not module.exists() and not failure.exists():
        try:
            write_atomically(module, compile_model(model, target, args.output))
        except BenchError as error:
            write_atomically(failure, str(error).encode())
    if failure.exists():
        raise BenchError(failure.read_text(encoding="utf-8"))
    return module.read_bytes()


def load(args: argparse.Namespace) -> Peer:
    driver = iree.runtime.get_driver("vulkan")
    found = [info for info in driver.query_available_devices() if info["name"].startswith(args.device)]
    if not found:
        raise BenchError(f"it does not find the device {args.device}")
    config = iree.runtime.Config(device=driver.create_device(found[0]))
    module = iree.runtime.VmModule.copy_buffer(config.vm_instance, compiled(args))
    function = iree.runtime.load_vm_module(module, config)["main"]
    inputs = protocol.read_arrays(args.model / "inputs.npz")

    def run() -> list[Any]:
        results = function(*inputs)
        return [result.to_host() for result in (results if isinstance(results, tuple) else [results])]

    return Peer(run, {"version": VERSION})


if __name__ == "__main__":
    protocol.serve(load, protocol.worker_arguments().parse_args())

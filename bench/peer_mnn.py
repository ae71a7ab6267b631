"""The worker for MNN's Vulkan back end, in a wheel that was built with one."""

import argparse
from pathlib import Path
from typing import Any

import MNN
import onnx

import protocol
from protocol import BenchError, Peer

MNN_FORWARD_VULKAN = 7


def open_vulkan(precision: str) -> Any:
    """MNN turns to the CPU when it lacks a back end, and only logs that."""
    config = {"backend": MNN_FORWARD_VULKAN, "precision": "high" if precision == "fp32" else "low"}
    runtime = MNN.nn.create_runtime_manager((config,))
    if "libvulkan" not in Path("/proc/self/maps").read_text():
        raise BenchError("its wheel has no Vulkan back end, and would use the CPU")
    return runtime


def load(args: argparse.Namespace) -> Peer:
    runtime = open_vulkan(args.precision)
    # Not through MNN.tools, which installs a logging package and reports each conversion over the network.
    import _tools

    source, converted = str(args.model / "model.onnx"), str(args.output / "model.mnn")
    _tools.mnnconvert(["mnnconvert", "-f", "ONNX", "--modelFile", source, "--MNNModel", converted])
    graph = onnx.load(source).graph
    weights = {tensor.name for tensor in graph.initializer}
    ports = [
        [value.name for value in values if value.name not in weights]
        for values in (graph.input, graph.output)
    ]
    module = MNN.nn.load_module_from_file(converted, *ports, runtime_manager=runtime, shape_mutable=False)
    inputs = protocol.read_arrays(args.model / "inputs.npz")

    def run() -> list[Any]:
        results = module.forward([MNN.expr.const(array, array.shape, MNN.expr.NCHW) for array in inputs])
        return [MNN.expr.convert(result, MNN.expr.NCHW).read().copy() for result in results]

    return Peer(run, {"version": MNN.version()})


if __name__ == "__main__":
    protocol.serve(load, protocol.worker_arguments().parse_args())

"""The worker for onnxruntime: its WebGPU provider, which runs on Vulkan, or else the CPU in fp32."""

import argparse
import os
from collections import Counter
from typing import Any

import onnxruntime

import protocol
from modern_form import modern_form
from protocol import BenchError, Peer


def add_webgpu(options: Any) -> None:
    os.environ["ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"] = "1"
    import onnxruntime_ep_webgpu as plugin

    onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == plugin.get_ep_name()]
    if not devices:
        raise BenchError("it finds no WebGPU device")
    options.add_provider_for_devices(devices[:1], {"validationMode": "disabled", "enableRobustness": "0"})
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")


def nodes_on_cpu(session: Any) -> str:
    parts = session.get_provider_graph_assignment_info()
    on_cpu = [part for part in parts if part.ep_name == "CPUExecutionProvider"]
    if len(on_cpu) == len(parts):
        raise BenchError("it runs all of the model on the CPU")
    counts = Counter(node.op_type for part in on_cpu for node in part.get_nodes())
    return "on the CPU: " + ", ".join(f"{count} {op}" for op, count in counts.items()) if counts else ""


def load(args: argparse.Namespace) -> Peer:
    webgpu = args.provider == "webgpu"
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Its idle threads would spin on the cores that a software driver needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if webgpu:
        add_webgpu(options)
    model = modern_form(args.model / "model.onnx", args.precision if webgpu else "fp32")
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, enable_fallback=False)
    except Exception as error:
        refused = "No supported adapters" in str(error)
        raise BenchError("WebGPU does not accept this driver" if refused else str(error)[-200:]) from error
    names = [value.name for value in session.get_inputs()]
    feeds = dict(zip(names, protocol.read_arrays(args.model / "inputs.npz"), strict=True))
    note = nodes_on_cpu(session) if webgpu else ""
    return Peer(lambda: session.run(None, feeds), {"version": onnxruntime.__version__, "note": note})


if __name__ == "__main__":
    parser = protocol.worker_arguments()
    parser.add_argument("--provider", choices=["webgpu", "cpu"], required=True)
    protocol.serve(load, parser.parse_args())

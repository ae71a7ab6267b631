"""The worker for ncnn's Vulkan back end, which first searches for its fastest settings."""

import argparse
import ctypes
import fcntl
import json
import math
import time
from pathlib import Path
from typing import Any

import ncnn

import protocol
from protocol import BenchError, Peer
from workers import write_atomically

FP16 = ("use_fp16_packed", "use_fp16_storage", "use_fp16_arithmetic")
# The wheel does not bind these. In ncnn::Option they lie this many bytes before use_winograd23_convolution.
UNBOUND = {"use_shader_local_memory": 2, "use_cooperative_matrix": 1}
# All are on by default. The likeliest gains come first, in case the search is cut short.
SEARCHED = (
    "use_cooperative_matrix",
    "use_shader_local_memory",
    "use_winograd_convolution",
    "use_fp16_arithmetic",
    "use_sgemm_convolution",
    "use_winograd43_convolution",
    "use_fp16_storage",
    "use_subgroup_ops",
    "use_packing_layout",
)
# A flip may pay only after a later one, or lose its duel to noise.
SEARCH_PASSES = 2
LESS_EXACT = ("use_cooperative_matrix", "use_winograd_convolution", "use_fp16_arithmetic")
DUEL_ROUNDS, DUEL_TURN_MS, DECISIVE_RATIO = 7, 10, 1.5
LEAST_GAIN = 1.03  # Less is noise, and no reason to leave a default.


def unbound_flag(options: Any, name: str) -> ctypes.c_bool:
    # pybind11 keeps the address of the C++ object straight after Python's object header.
    address = ctypes.c_void_p.from_address(id(options) + object.__basicsize__).value
    assert address
    raw = (ctypes.c_char * 128).from_address(address)
    before = raw.raw
    options.use_winograd23_convolution ^= True
    changed = [offset for offset, byte in enumerate(raw.raw) if byte != before[offset]]
    options.use_winograd23_convolution ^= True
    return ctypes.c_bool.from_address(address + changed[0] - UNBOUND[name])


class Network:
    def __init__(self, folder: Path, device_index: int, switched_off: list[str]) -> None:
        self.device_index, self.switched_off = device_index, switched_off
        # ncnn has no batch axis.
        arrays = protocol.read_arrays(folder / "inputs.npz")
        self.inputs = [ncnn.Mat(array[0] if array.ndim > 1 else array).clone() for array in arrays]
        self.pool = ncnn.UnlockedPoolAllocator()
        start = time.perf_counter()
        self.net = ncnn.Net()
        self.configure(self.net.opt)
        self.net.set_vulkan_device(device_index)
        stem = folder / "model.ncnn"
        if self.net.load_param(f"{stem}.param") or self.net.load_model(f"{stem}.bin"):
            raise BenchError("it cannot load what pnnx made of this model")
        if not self.net.opt.use_vulkan_compute:
            raise BenchError("it turned Vulkan off while loading")
        self.outputs = [ncnn.Mat() for _ in self.net.output_names()]
        self.run()
        self.load_ms = protocol.milliseconds_since(start)

    def __del__(self) -> None:
        # Before the pool that holds them goes.
        self.outputs = []

    def configure(self, options: Any) -> None:
        options.use_vulkan_compute = True
        # Its idle OpenMP threads would spin on the cores that a software driver needs.
        options.num_threads, options.openmp_blocktime = 1, 0
        # With a pool of the caller's, outputs are neither allocated afresh nor copied once more. The device
        # keeps its own allocators from run to run.
        options.blob_allocator = options.workspace_allocator = self.pool
        for name in self.switched_off:
            if name in UNBOUND:
                unbound_flag(options, name).value = False
            else:
                setattr(options, name, False)

    def is_on(self, name: str) -> bool:
        """Loading turns off what the device lacks."""
        return bool(unbound_flag(self.net.opt, name) if name in UNBOUND else getattr(self.net.opt, name))

    def layers_on_cpu(self) -> list[str]:
        return [f"{layer.name} ({layer.type})" for layer in self.net.layers() if not layer.support_vulkan]

    def run(self) -> list[Any]:
        with self.net.create_extractor() as extractor:
            for position, mat in enumerate(self.inputs):
                extractor.input(f"in{position}", mat)
            for position, mat in enumerate(self.outputs):
                if extractor.extract(f"out{position}", mat):
                    raise BenchError("it failed to run the model")
        return self.outputs


def has_winograd_layer(folder: Path) -> bool:
    """ncnn uses it for dense 3x3 convolutions of stride 1 with at least 16 channels in and out."""
    for line in (folder / "model.ncnn.param").read_text().splitlines():
        fields = dict(word.split("=") for word in line.split() if "=" in word)
        if line.startswith("Convolution ") and (fields["1"], fields.get("3", "1")) == ("3", "1"):
            outputs = int(fields["0"])
            if min(outputs, int(fields["6"]) // outputs // 9) >= 16:
                return True
    return False


def can_matter(name: str, best: Network, folder: Path) -> bool:
    if name == "use_cooperative_matrix" and not best.is_on("use_fp16_packed"):
        return False
    if "winograd" in name and not has_winograd_layer(folder):
        return False
    if name == "use_winograd43_convolution" and not best.is_on("use_winograd_convolution"):
        return False
    return best.is_on(name) or name in best.switched_off


def is_faster(rival: Network, best: Network, lock: Path) -> bool:
    with lock.open("w") as file:
        # Searches run side by side, but only one times the device at once.
        fcntl.flock(file, fcntl.LOCK_EX)
        rival_ms = best_ms = math.inf
        for rounds_before in range(DUEL_ROUNDS):
            rival_ms = min(rival_ms, protocol.median_ms(rival.run, DUEL_TURN_MS))
            best_ms = min(best_ms, protocol.median_ms(best.run, DUEL_TURN_MS))
            if rounds_before and max(rival_ms / best_ms, best_ms / rival_ms) > DECISIVE_RATIO:
                break
    return rival_ms * LEAST_GAIN < best_ms


def search(untried: list[str], best: Network, args: argparse.Namespace) -> Network:
    """Flips each option in turn, and keeps what is faster and still right."""
    expected = protocol.read_arrays(args.model / "expected.npz")

    def is_right(network: Network) -> bool:
        error = protocol.relative_error(network.outputs, expected)
        return error <= protocol.MOST_RELATIVE_ERROR[args.precision]

    deadline = time.monotonic() + args.search_seconds
    for name in [name for name in untried if can_matter(name, best, args.model)]:
        may_mend = name in LESS_EXACT and best.is_on(name) and not is_right(best)
        if may_mend or (time.monotonic() < deadline and can_matter(name, best, args.model)):
            rival = Network(args.model, best.device_index, sorted({*best.switched_off} ^ {name}))
            if is_right(rival) and (not is_right(best) or is_faster(rival, best, args.cache / "timing.lock")):
                best = rival
            untried.remove(name)
    return best


def load(args: argparse.Namespace) -> Peer:
    names = [ncnn.get_gpu_info(index).device_name() for index in range(ncnn.get_gpu_count())]
    if args.device not in names:
        raise BenchError(f"it does not find the device {args.device}")
    ncnn.get_gpu_device(names.index(args.device))

    always_off = list(FP16) if args.precision == "fp32" else []
    searched = [name for name in SEARCHED if name not in always_off]
    state = {"off": always_off, "untried": searched * SEARCH_PASSES}
    if args.settings.exists():
        state = json.loads(args.settings.read_text())
    elif args.start_from:
        state["off"] = json.loads(args.start_from.read_text())["off"]
    best = search(state["untried"], Network(args.model, names.index(args.device), state["off"]), args)
    write_atomically(args.settings, json.dumps({**state, "off": best.switched_off}).encode())

    notes = {
        "off": [name.removeprefix("use_") for name in best.switched_off if name not in always_off],
        "on the CPU": best.layers_on_cpu(),
    }
    note = "; ".join(f"{title}: {', '.join(items)}" for title, items in notes.items() if items)
    return Peer(best.run, {"version": ncnn.__version__, "note": note, "load_ms": best.load_ms})


if __name__ == "__main__":
    parser = protocol.worker_arguments()
    parser.add_argument("--settings", type=Path, required=True, help="the file that keeps the search's state")
    parser.add_argument("--start-from", type=Path, help="another model's settings")
    parser.add_argument("--search-seconds", type=float, required=True)
    protocol.serve(load, parser.parse_args())

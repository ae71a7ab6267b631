"""Times vkc against ncnn's Vulkan back end: one driver, one model, fp32, host memory to host memory."""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import common_model
import runners
from runners import Array, BenchError, NcnnRunner, VkcRunner

# fp32 runtimes differ by about 1e-6, and fp16 ones by 1e-3, so this also shows that both are in fp32.
MOST_RELATIVE_ERROR = 1e-4
TUNING_RUNS = 3


def write_common_model(source: Path, target: Path, args: argparse.Namespace) -> dict[str, Array]:
    """Returns seeded inputs for it."""
    model = onnx.load(source)
    changes: list[str] = []
    if args.shape:
        common_model.fix_shape(common_model.real_inputs(model)[0], args.shape)
    model = common_model.with_half_pixel_resizes(model, changes)
    if args.nchw:
        model = common_model.without_boundary_transposes(model, changes)
    onnx.save(model, target)
    for change in changes:
        print(f"changed  for both runtimes: {change}")
    feeds = {}
    random = np.random.default_rng(0)
    for value in common_model.real_inputs(model):
        shape = [dim.dim_value for dim in value.type.tensor_type.shape.dim]
        if min(shape, default=0) < 1 or value.type.tensor_type.elem_type != onnx.TensorProto.FLOAT:
            raise BenchError(f"input {value.name} must be float32 of a fixed shape; --shape fixes the first")
        feeds[value.name] = random.uniform(-1, 1, shape).astype(np.float32)
    return feeds


def relative_error(found: list[Array], expected: list[Array]) -> float:
    if [array.size for array in found] != [array.size for array in expected]:
        return float("inf")
    errors = [
        np.linalg.norm(got.ravel() - want.ravel()) / max(float(np.linalg.norm(want)), 1e-30)
        for got, want in zip(found, expected, strict=True)
    ]
    return float(np.max(errors))


def fastest_ncnn(model: Path, inputs: list[Array], expected: list[Array]) -> NcnnRunner:
    """Tries without each option in turn, and keeps what is faster and still right."""
    best = NcnnRunner(model, inputs, ())
    for option in runners.TUNABLE:
        rival = NcnnRunner(model, inputs, (*best.switched_off, option))
        best_ms, rival_ms = runners.interleaved_medians([best, rival], TUNING_RUNS)
        right = relative_error(rival.outputs, expected) <= MOST_RELATIVE_ERROR
        if right and not rival.layers_on_cpu() and rival_ms < best_ms:
            best = rival
    return best


def check_agreement(ours: list[Array], theirs: list[Array], expected: list[Array]) -> None:
    errors = {
        "vkc to onnxruntime": relative_error(ours, expected),
        "ncnn to onnxruntime": relative_error(theirs, expected),
        "vkc to ncnn": relative_error(ours, theirs),
    }
    print("error   ", ", ".join(f"{pair} {error:.1e}" for pair, error in errors.items()))
    if not all(error <= MOST_RELATIVE_ERROR for error in errors.values()):
        raise BenchError(f"the outputs differ by more than {MOST_RELATIVE_ERROR}")


def speed_ratio(source: Path, folder: Path, args: argparse.Namespace) -> float:
    print(f"model    {source.name}")
    model = folder / "model.onnx"
    feeds = write_common_model(source, model, args)
    inputs = list(feeds.values())
    expected = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"]).run(None, feeds)
    device = runners.ncnn_device()
    with closing(VkcRunner(args.build.resolve(), model, inputs, device)) as ours:
        print(f"device   {device}, {ours.driver}")
        runners.convert_for_ncnn(model)
        theirs = fastest_ncnn(model, inputs, expected)
        if on_cpu := theirs.layers_on_cpu():
            raise BenchError(f"ncnn runs these layers on the CPU, not on Vulkan: {', '.join(on_cpu)}")
        print(f"ncnn     {runners.ncnn_version()}, all {len(theirs.net.layers())} layers on Vulkan", end="")
        print("".join(f", {option} off" for option in theirs.switched_off))
        check_agreement(ours.outputs, theirs.outputs, expected)
        vkc_ms, ncnn_ms = runners.interleaved_medians([ours, theirs], args.runs)
    print(f"median   vkc {vkc_ms:.1f} ms, ncnn {ncnn_ms:.1f} ms, over {args.runs} interleaved runs")
    print(f"ratio    {ncnn_ms / vkc_ms:.2f}x (target {args.target}x)\n")
    return ncnn_ms / vkc_ms


def sizes(text: str) -> list[int]:
    return [int(size) for size in text.split("x")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL.onnx")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument(
        "--target", type=float, default=1.5, help="fail if vkc is not this many times as fast"
    )
    parser.add_argument("--shape", type=sizes, metavar="1x3x320x320", help="of the first input")
    parser.add_argument("--nchw", action="store_true", help="drop Transposes at the inputs and outputs")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    return args


def main() -> int:
    args = parse_arguments()
    onnxruntime.set_default_logger_severity(3)
    failures = 0
    for source in args.models:
        try:
            with tempfile.TemporaryDirectory() as folder:
                if speed_ratio(source, Path(folder), args) < args.target:
                    raise BenchError("vkc is under the target")
        except (BenchError, OSError) as error:
            print(f"{source}: {error}", file=sys.stderr)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

"""The benchmark's models, each as a folder: model.onnx with fixed shapes, inputs, and expected outputs."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, shape_inference
from PIL import Image

from generated_models import GENERATED
from protocol import Array, BenchError

FROM_CORPUS = (
    "deeplabv3_mnv2_257",
    "selfie_seg",
    "bodypix_050",
    "yolox_nano",
    "fastestdet",
    "ultraface_rfb320",
    "face_landmark",
    "espcn_x3",
)
BENCHMARK = (*FROM_CORPUS, *GENERATED)


def manifest(models: Path) -> dict[str, Any]:
    path = models / "manifest.json"
    if not path.is_file():
        raise BenchError(f"expected {path}, found none; --models names the folder of the models")
    return {entry["name"]: entry for entry in json.loads(path.read_text(encoding="utf-8"))}


def real_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    weights = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


def shape_of(value: onnx.ValueInfoProto) -> list[int]:
    return [dim.dim_value for dim in value.type.tensor_type.shape.dim]


def fix_shapes(model: onnx.ModelProto, shapes: Sequence[Sequence[int]]) -> None:
    for value, shape in zip(real_inputs(model), shapes, strict=True):
        value.CopyFrom(helper.make_tensor_value_info(value.name, value.type.tensor_type.elem_type, shape))
    del model.graph.value_info[:]
    for value in model.graph.output:
        for dim in value.type.tensor_type.shape.dim:
            dim.Clear()


def photo_inputs(entry: dict[str, Any], photo: Path) -> list[Array]:
    """The inputs of a model in the manifest. The photo is stretched, whatever the model was trained on."""
    first, steps = entry["inputs"][0], entry["preprocessing"]
    channels_last, order = steps["layout"] == "NHWC", steps["channel_order"]
    height, width = first["shape"][1:3] if channels_last else first["shape"][2:]
    image = Image.open(photo).convert("RGB" if order in ("RGB", "BGR") else "L")
    pixels = np.atleast_3d(np.asarray(image.resize((width, height), Image.Resampling.BILINEAR)))
    pixels = pixels[..., ::-1] if order == "BGR" else pixels
    values = (pixels.astype(np.float32) * steps["scale"] - steps["mean"]) / steps["std"]
    values = values if channels_last else values.transpose(2, 0, 1)
    rest = [np.array(other["value"], other["dtype"]) for other in entry["inputs"][1:]]
    return [np.ascontiguousarray(values[None], first["dtype"]), *rest]


def random_inputs(model: onnx.ModelProto) -> list[Array]:
    random = np.random.default_rng(0)
    for value in real_inputs(model):
        if min(shape_of(value), default=0) < 1 or value.type.tensor_type.elem_type != onnx.TensorProto.FLOAT:
            raise BenchError(f"input {value.name} must be float32 of a fixed shape")
    return [random.uniform(-1, 1, shape_of(value)).astype(np.float32) for value in real_inputs(model)]


def load(name: str, models: Path) -> tuple[onnx.ModelProto, list[Array]]:
    """`name` is that of a generated model, of one in the manifest, or of an ONNX file."""
    if name in GENERATED or name.endswith(".onnx"):
        model = GENERATED[name]() if name in GENERATED else onnx.load(name)
        return model, random_inputs(model)
    if not (entry := manifest(models).get(name)):
        raise BenchError(f"expected an .onnx file or a model such as {BENCHMARK[0]}, found '{name}'")
    model = onnx.load(models / f"{name}.onnx")
    inputs = photo_inputs(entry, models / "images" / entry["photo"])
    fix_shapes(model, [array.shape for array in inputs])
    return model, inputs


def write_inputs(folder: Path, inputs: list[Array]) -> None:
    np.savez(folder / "inputs.npz", *inputs)
    for position, array in enumerate(inputs):
        array.tofile(folder / f"input_{position}.bin")


def write(folder: Path, model: onnx.ModelProto, inputs: list[Array]) -> list[Array]:
    """Returns the expected outputs, which are onnxruntime's."""
    onnx.save(model, folder / "model.onnx")
    write_inputs(folder, inputs)
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
    names = [value.name for value in real_inputs(model)]
    expected: list[Array] = session.run(None, dict(zip(names, inputs, strict=True)))
    np.savez(folder / "expected.npz", *expected)
    return expected


def flops_by_kind(model: onnx.ModelProto) -> dict[str, int]:
    """Two for each multiply-add of the convolutions and matrix products, computed directly."""
    graph = shape_inference.infer_shapes(model, data_prop=True).graph
    shapes = {value.name: shape_of(value) for value in (*graph.input, *graph.value_info, *graph.output)}
    shapes |= {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    flops = {"separable": 0, "dense": 0, "matrix": 0}
    for node in graph.node:
        first, second, result = (
            shapes.get(name) or [0, 0] for name in [*node.input, "", ""][:2] + node.output[:1]
        )
        if node.op_type in ("Conv", "ConvTranspose"):
            kind = "dense" if second[1] >= 16 and math.prod(second[2:]) > 1 else "separable"
            flops[kind] += 2 * math.prod(result if node.op_type == "Conv" else first) * math.prod(second[1:])
        elif node.op_type in ("MatMul", "Gemm"):
            flops["matrix"] += 2 * math.prod(result) * first[-1]
    return flops


def weight_bytes(model: onnx.ModelProto) -> int:
    return sum(4 * math.prod(tensor.dims) for tensor in model.graph.initializer)

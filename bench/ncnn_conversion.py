"""Converts a model for ncnn, and keeps the result in a form small enough to take to another machine.

ncnn's weight file is mostly the ONNX weights again. The cache holds which weight goes where, and only the
other bytes, so a machine that has the cache needs no pnnx.
"""

import hashlib
import importlib.util
import io
import json
import zipfile
from pathlib import Path

import onnx
from onnx import numpy_helper

import ncnn_form
import workloads
from protocol import Array, BenchError
from workers import run_quietly, write_atomically

PREFIX_BYTES = 32
PARAM, WEIGHTS = "model.ncnn.param", "model.ncnn.bin"


def prepare(model: onnx.ModelProto, inputs: list[Array], folder: Path, cache: Path) -> list[str]:
    """Writes the workload in ncnn's form. Returns how that differs from the original."""
    cached = cache / "ncnn" / f"{fingerprint(model)}.zip"
    model, changes = ncnn_form.for_ncnn(model)
    shapes = [workloads.shape_of(value) for value in workloads.real_inputs(model)]
    workloads.write(folder, model, [in_shape(*pair) for pair in zip(inputs, shapes, strict=True)])
    if cached.exists():
        unpack(cached, weights_of(model), folder)
    else:
        run_pnnx(folder)
        write_atomically(cached, packed(folder, weights_of(model)))
    return changes


def fingerprint(model: onnx.ModelProto) -> str:
    digest = hashlib.sha256(Path(ncnn_form.__file__).read_bytes())
    digest.update(model.graph.SerializeToString(deterministic=True))
    return digest.hexdigest()[:16]


def in_shape(array: Array, shape: list[int]) -> Array:
    if array.ndim == 4 and list(array.shape) != shape:
        array = array.transpose(0, 3, 1, 2)
    return array.reshape(shape).copy()


def run_pnnx(folder: Path) -> None:
    """Calls the program in the pnnx wheel directly, because its Python wrapper needs PyTorch."""
    package = importlib.util.find_spec("pnnx")
    if not package or not package.origin:
        raise BenchError("the pnnx wheel is missing, and the cache holds no conversion of this model")
    run_quietly(Path(package.origin).with_name("pnnx"), "model.onnx", "fp16=0", folder=folder)


def weights_of(model: onnx.ModelProto) -> dict[str, bytes]:
    weights = {}
    for tensor in model.graph.initializer:
        array = numpy_helper.to_array(tensor)
        if array.nbytes >= PREFIX_BYTES:
            weights[tensor.name] = array.tobytes()
            if array.ndim == 2:
                weights[f"{tensor.name} transposed"] = array.T.tobytes()
    return weights


def packed(folder: Path, weights: dict[str, bytes]) -> bytes:
    data = (folder / WEIGHTS).read_bytes()
    by_prefix = {content[:PREFIX_BYTES]: name for name, content in weights.items()}
    places, rest, position = [], bytearray(), 0
    while position < len(data):
        name = by_prefix.get(data[position : position + PREFIX_BYTES])
        if name and data.startswith(weights[name], position):
            places.append((len(rest), name))
            position += len(weights[name])
        else:
            rest += data[position : position + 4]
            position += 4
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / PARAM, PARAM)
        archive.writestr("places.json", json.dumps(places))
        archive.writestr("rest.bin", rest)
    return buffer.getvalue()


def unpack(cached: Path, weights: dict[str, bytes], folder: Path) -> None:
    with zipfile.ZipFile(cached) as archive, (folder / WEIGHTS).open("wb") as file:
        archive.extract(PARAM, folder)
        rest, written = archive.read("rest.bin"), 0
        for place, name in json.loads(archive.read("places.json")):
            file.writelines((rest[written:place], weights[name]))
            written = place
        file.write(rest[written:])

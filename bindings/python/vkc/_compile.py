"""From ONNX or a builder to a model."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Protocol

from numpy.typing import ArrayLike

from vkc import _native
from vkc._arrays import Array, literal, numbers
from vkc._graph import Builder
from vkc._model import Model, Path


class ModelProto(Protocol):
    """An `onnx.ModelProto`. Only `vkc.backend` needs the onnx package."""

    def SerializeToString(self) -> bytes: ...


@contextmanager
def as_file(source: Path | bytes | ModelProto) -> Iterator[Path]:
    """The importer reads files, so a model in memory becomes one, which errors do not mention."""
    if isinstance(source, str | os.PathLike):
        yield source
        return
    if not isinstance(source, bytes) and not hasattr(source, "SerializeToString"):
        raise TypeError(
            f"expected a Builder, or ONNX as a path, bytes or a ModelProto, found {source!r:.100}"
        )
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.onnx")
        with open(path, "wb") as file:
            file.write(source if isinstance(source, bytes) else source.SerializeToString())
        try:
            yield path
        except _native.Error as error:
            raise type(error)(str(error).removeprefix(f"{path}: ")) from None


def _frozen(given: ArrayLike, what: str) -> Array:
    """Python's floats are float32 and its integers int64, as in most ONNX models."""
    array = numbers(given, what)
    return literal(given, None, what) if array.dtype.kind == "f" else array


def compile(
    source: Builder | Path | bytes | ModelProto,
    *,
    shapes: Mapping[str, Sequence[int]] | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    capacity: int | None = None,
    extra_outputs: Sequence[str] = (),
) -> Model:
    """Optimises a builder's graph, or an ONNX model. It needs no Vulkan driver.

    The options are for ONNX. `shapes` fixes the symbolic sizes of inputs, and `constants` freezes inputs.
    `capacity` is the most entries or loop iterations that the data may ask for. `extra_outputs` names inner
    tensors to give after the model's own outputs.
    """
    if isinstance(source, Builder):
        if shapes or constants or extra_outputs or capacity is not None:
            raise TypeError("compile: the options are for ONNX models, and a Builder takes none")
        return Model(source._handle.compile())
    arrays = {name: _frozen(array, f"constant {name!r}") for name, array in (constants or {}).items()}
    with as_file(source) as path:
        return Model(_native.import_onnx(path, dict(shapes or {}), arrays, capacity, extra_outputs))

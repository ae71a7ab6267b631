"""Compiled models and their ports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from vkc import _native
from vkc._arrays import Array
from vkc._native import Dim

Path: TypeAlias = str | PathLike[str]
T = TypeVar("T", covariant=True)


class Named(Generic[T]):
    """Inputs or outputs. They unpack like a tuple, `dict()` takes them, and an index may be a name."""

    def __init__(self, names: Iterable[str], items: Iterable[T]) -> None:
        self._names = tuple(names)
        self._items = tuple(items)

    def __getitem__(self, key: int | str) -> T:
        if not isinstance(key, str):
            return self._items[key]
        if key not in self._names:
            raise KeyError(f"expected one of {', '.join(map(repr, self._names))}, found {key!r}")
        return self._items[self._names.index(key)]

    def __iter__(self) -> Iterator[T]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def keys(self) -> tuple[str, ...]:
        return self._names

    def __repr__(self) -> str:
        return f"Named({dict(self)!r})"


@dataclass(frozen=True)
class Port:
    """An input or output of a model. An input with a default need not be given."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | Dim, ...]
    default: Array | None
    is_image: bool


def _ports(rows: Iterable[tuple[str, str, list[int | Dim], Array | None, bool]]) -> Named[Port]:
    ports = [
        Port(name, np.dtype(dtype), tuple(shape), default, image)
        for name, dtype, shape, default, image in rows
    ]
    return Named((port.name for port in ports), ports)


class Model:
    """A portable graph with its weights, from `compile` or `load`. Threads may share it."""

    def __init__(self, handle: _native.Model) -> None:
        if not isinstance(handle, _native.Model):
            raise TypeError("a Model comes from vkc.compile(onnx_file) or vkc.load(blob)")
        self._handle = handle
        self.inputs = _ports(handle.inputs())
        self.outputs = _ports(handle.outputs())

    def save(self, path: Path) -> None:
        """Writes a blob. A failure leaves an existing file as it was."""
        self._handle.save(path)

    def keep_outputs(self, names: Sequence[str]) -> "Model":
        """A model with only these outputs, in this order, and without the work that led only to others."""
        return Model(self._handle.keep_outputs(names))

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{port.name!r}: {port.dtype}{list(port.shape)}" for port in ports)
            for ports in (self.inputs, self.outputs)
        )
        return f"<vkc.Model ({inputs}) -> ({outputs})>"


def load(path: Path, *, allow_shaders: bool = False) -> Model:
    """Opens a blob. One that holds compute shaders, which are code, needs `allow_shaders`."""
    return Model(_native.load(path, allow_shaders))

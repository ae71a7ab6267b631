# mypy: disable-error-code="empty-body"
"""Functions that make, move and select elements without computing on them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from vkc._graph import Axes, Builder, Data, Size, Sizes, Value, native
from vkc._native import Dim

__all__ = [
    "TopK", "arange", "broadcast_to", "compress", "concat", "counted_size", "depth_to_space", "eye",
    "flatten", "flip", "full", "gather", "move_axis", "nonzero", "one_hot", "pad", "put_along_axis",
    "random_normal", "random_uniform", "reshape", "scatter", "space_to_depth", "split", "squeeze", "stack",
    "take", "take_along_axis", "tile", "top_k", "transpose", "tril", "triu", "unsqueeze",
]  # fmt: skip

BlockOrder: TypeAlias = Literal["pixels_first", "channels_first"]
ScatterMode: TypeAlias = Literal["replace", "sum", "product", "max", "min"]


@native
def full(builder: Builder, shape: Sizes, value: float, dtype: DTypeLike = np.float32) -> Value:
    """`value` everywhere."""


@native
def arange(builder: Builder, length: Size, dtype: DTypeLike = np.int32) -> Value:
    """The vector 0, 1, ..., length - 1."""


@native
def eye(builder: Builder, rows: Size, columns: Size, offset: int = 0, dtype: DTypeLike = np.float32) -> Value:
    """Ones on the diagonal that lies `offset` above the main one."""


@native
def one_hot(indices: Value, depth: Size, axis: int = -1, *, on: Data = 1, off: Data = 0) -> Value:
    """`on` at each index along a new axis of size `depth`. Two numbers give float32."""


@native
def random_uniform(seed: Value, shape: Sizes) -> Value:
    """float32 in [0, 1). `seed` is an integer scalar, such as a parameter; give each call its own."""


@native
def random_normal(seed: Value, shape: Sizes) -> Value:
    """Like `random_uniform`, with mean 0 and deviation 1."""


@native
def reshape(x: Value, shape: Sizes) -> Value:
    """One size may be -1, for whatever is left."""


@native
def flatten(x: Value, axis: int = 1) -> Value:
    """A matrix, whose rows are the axes before `axis` and whose columns are the rest."""


@native
def squeeze(x: Value, axis: Axes) -> Value:
    """Removes axes of size 1."""


@native
def unsqueeze(x: Value, axis: Axes) -> Value:
    """Inserts axes of size 1, at these positions of the result."""


@native
def transpose(x: Value, axes: Sequence[int]) -> Value:
    """Axis `i` of the result is axis `axes[i]` of `x`."""


@native
def move_axis(x: Value, source: int, destination: int) -> Value:
    """The other axes keep their order."""


@native
def flip(x: Value, axis: int) -> Value:
    """Reverses the order of the elements along `axis`."""


@native
def broadcast_to(x: Value, shape: Sizes) -> Value:
    """Stretches axes of size 1, and adds axes in front."""


@native
def tile(x: Value, repeats: Sizes) -> Value:
    """Repeats the whole of `x`, so many times along each axis."""


@native
def split(x: Value, *, axis: int = 0, sizes: Sequence[Size]) -> list[Value]:
    """Consecutive parts of these sizes, which must add up to the whole axis."""


@native
def concat(parts: Sequence[Data], axis: int = 0) -> Value:
    """Joins along an axis that the parts have."""


@native
def stack(parts: Sequence[Data], axis: int = 0) -> Value:
    """Joins along a new axis."""


@native
def triu(x: Value, offset: Data = 0) -> Value:
    """Zeros below the diagonal that lies `offset` above the main one."""


@native
def tril(x: Value, offset: Data = 0) -> Value:
    """Zeros above the diagonal that lies `offset` above the main one."""


@native
def depth_to_space(x: Value, block: int, order: BlockOrder = "pixels_first") -> Value:
    """[N, C * block², H, W] to [N, C, H * block, W * block]. PyTorch's pixel_shuffle is "channels_first"."""


@native
def space_to_depth(x: Value, block: int, order: BlockOrder = "pixels_first") -> Value:
    """Undoes `depth_to_space`."""


@native
def pad(
    x: Value,
    before: Sizes,
    after: Sizes,
    *,
    fill: Data = 0,
    mode: Literal["constant", "reflect", "edge", "wrap"] = "constant",
) -> Value:
    """`before` and `after` have an entry for every axis; a negative one crops."""


@native
def take(x: Data, indices: Data, axis: int) -> Value:
    """The entries at `indices`. One out of range is an error if it is a constant, and else is clamped."""


@native
def take_along_axis(x: Data, indices: Data, axis: int) -> Value:
    """Each index picks one element. `indices` has the rank of `x`."""


@native
def gather(x: Data, indices: Data, batch_axes: int = 0) -> Value:
    """The parts of `x` at the coordinates on the last axis of `indices`, after the axes that they share."""


@native
def put_along_axis(x: Data, indices: Data, updates: Data, axis: int, mode: ScatterMode = "replace") -> Value:
    """A new value, with `updates` at the positions that `take_along_axis` would read."""


@native
def scatter(x: Data, indices: Data, updates: Data, mode: ScatterMode = "replace") -> Value:
    """A new value, with `updates` at the positions that `gather` would read."""


class TopK(NamedTuple):
    values: Value
    indices: Value


@native
def top_k(x: Value, k: Size, axis: int = -1, *, largest: bool = True, dtype: DTypeLike = np.int32) -> TopK:
    """The `k` largest or smallest elements, best first, with indices of `dtype`."""


@native
def nonzero(x: Value) -> Value:
    """int64 [rank, count]: the coordinates of the elements that are not zero."""


@native
def compress(x: Data, mask: Data, axis: int) -> Value:
    """The positions along `axis` at which the boolean vector `mask` holds."""


@native
def counted_size(count: Value, capacity: Size) -> int | Dim:
    """A size that the data decides: `count`, an integer scalar. A run fails if it exceeds `capacity`."""

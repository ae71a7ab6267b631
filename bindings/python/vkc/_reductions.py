# mypy: disable-error-code="empty-body"
"""Functions that combine the elements along axes."""

from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

from vkc._graph import Axes, Data, Value, apply, native

__all__ = [
    "amax", "amin", "argmax", "argmin", "cumprod", "cumsum", "det", "einsum", "log_softmax", "log_sum_exp",
    "matmul", "mean", "norm", "prod", "softmax", "sum",
]  # fmt: skip


class Reduction(Protocol):
    def __call__(self, x: Value, axis: Axes | None = None, *, keepdims: bool = False) -> Value: ...


def _axes(x: Value, axis: Axes | None) -> Axes:
    return range(np.ndim(x)) if axis is None else axis


def _reduction(name: str) -> Reduction:
    def function(x: Value, axis: Axes | None = None, *, keepdims: bool = False) -> Value:
        """Over the axes given, or over all. The result has the type of `x`."""
        return apply(name, x=x, axis=_axes(x, axis), keepdims=keepdims)

    function.__name__ = function.__qualname__ = name
    return function


sum, mean, prod, amax, amin, log_sum_exp = map(
    _reduction, ["sum", "mean", "prod", "amax", "amin", "log_sum_exp"]
)


def norm(x: Value, p: float = 2, axis: Axes | None = None, *, keepdims: bool = False) -> Value:
    """`sum(abs(x) ** p) ** (1 / p)`, for a `p` of at least 1."""
    return apply("norm", x=x, p=p, axis=_axes(x, axis), keepdims=keepdims)


@native
def argmax(
    x: Value, axis: int, *, keepdims: bool = False, last_of_ties: bool = False, dtype: DTypeLike = np.int32
) -> Value:
    """The position of the largest element."""


@native
def argmin(
    x: Value, axis: int, *, keepdims: bool = False, last_of_ties: bool = False, dtype: DTypeLike = np.int32
) -> Value:
    """The position of the smallest element."""


@native
def cumsum(x: Value, axis: int, *, exclusive: bool = False, reverse: bool = False) -> Value:
    """Running sums. An `exclusive` one leaves out its own element."""


@native
def cumprod(x: Value, axis: int, *, exclusive: bool = False, reverse: bool = False) -> Value:
    """Running products."""


@native
def softmax(x: Value, axis: int = -1) -> Value:
    """`exp(x) / sum(exp(x))`, without overflow."""


@native
def log_softmax(x: Value, axis: int = -1) -> Value:
    """The logarithm of `softmax`."""


@native
def matmul(a: Data, b: Data) -> Value:
    """`a @ b`."""


def einsum(equation: str, *operands: Data) -> Value:
    """Operands are contracted from left to right."""
    return apply("einsum", equation=equation, operands=operands)


@native
def det(x: Value) -> Value:
    """Of the matrices on the last two axes, whose size is fixed and at most 256."""

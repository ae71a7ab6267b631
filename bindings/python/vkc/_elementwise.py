# mypy: disable-error-code="empty-body"
"""Functions of single elements. Their operands broadcast. Arithmetic, logic and comparison are operators."""

from collections.abc import Callable

from numpy.typing import DTypeLike

from vkc._graph import Data, Value, apply, native

__all__ = [
    "abs", "acos", "acosh", "asin", "asinh", "atan", "atanh", "bit_cast", "cast", "ceil", "clip", "cos",
    "cosh", "elu", "erf", "exp", "floor", "fmod", "gelu", "gelu_tanh", "hard_sigmoid", "hard_swish", "is_inf",
    "is_nan", "log", "maximum", "minimum", "mish", "prelu", "relu", "round", "sigmoid", "sign", "sin", "sinh",
    "softplus", "sqrt", "swish", "tan", "tanh", "where",
]  # fmt: skip


def _unary(name: str) -> Callable[[Value], Value]:
    def function(x: Value) -> Value:
        return apply(name, x=x)

    function.__name__ = function.__qualname__ = name
    return function


abs, sign, floor, ceil, round = map(_unary, ["abs", "sign", "floor", "ceil", "round"])
sqrt, exp, log, erf, is_nan, is_inf = map(_unary, ["sqrt", "exp", "log", "erf", "is_nan", "is_inf"])
sin, cos, tan, asin, acos, atan = map(_unary, ["sin", "cos", "tan", "asin", "acos", "atan"])
sinh, cosh, tanh, asinh, acosh, atanh = map(_unary, ["sinh", "cosh", "tanh", "asinh", "acosh", "atanh"])
relu, sigmoid, softplus, mish = map(_unary, ["relu", "sigmoid", "softplus", "mish"])
gelu, gelu_tanh, hard_swish = map(_unary, ["gelu", "gelu_tanh", "hard_swish"])


@native
def cast(x: Value, dtype: DTypeLike) -> Value:
    """Floats are cut toward zero to make integers, and anything but zero is true."""


@native
def bit_cast(x: Value, dtype: DTypeLike) -> Value:
    """The same bits as another type of the same size."""


@native
def minimum(a: Data, b: Data) -> Value:
    """The smaller of each pair."""


@native
def maximum(a: Data, b: Data) -> Value:
    """The larger of each pair."""


@native
def fmod(a: Data, b: Data) -> Value:
    """The remainder with the sign of `a`. That of `a % b` has the sign of `b`."""


@native
def clip(x: Value, low: Data, high: Data) -> Value:
    """`minimum(maximum(x, low), high)`."""


@native
def where(condition: Data, a: Data, b: Data) -> Value:
    """`a` where the condition holds and `b` elsewhere. Two numbers give float32."""


@native
def prelu(x: Value, slope: Data) -> Value:
    """`x * slope` where `x` is negative. With a number for the slope, this is a leaky ReLU."""


@native
def elu(x: Value, alpha: float = 1) -> Value:
    """`alpha * (exp(x) - 1)` where `x` is negative."""


@native
def swish(x: Value, alpha: float = 1) -> Value:
    """`x * sigmoid(alpha * x)`, also known as SiLU."""


@native
def hard_sigmoid(x: Value, alpha: float = 0.2, beta: float = 0.5) -> Value:
    """`clip(alpha * x + beta, 0, 1)`."""

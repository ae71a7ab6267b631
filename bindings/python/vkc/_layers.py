# mypy: disable-error-code="empty-body"
"""Convolution, pooling, normalisation and resampling. Data is [batch, channels, spatial axes...].

Strides, dilations and pads have an entry for every spatial axis, or none for the default.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from vkc._graph import Axes, Data, Size, Sizes, Value, native

__all__ = [
    "affine_grid", "average_pool", "batch_norm", "conv", "conv_transpose", "grid_sample", "group_norm",
    "instance_norm", "layer_norm", "lp_normalize", "max_pool", "resize", "rms_norm",
]  # fmt: skip

Interpolation: TypeAlias = Literal["nearest", "linear", "cubic"]


@native
def conv(
    x: Value,
    weights: Data,
    bias: "Data | None" = None,
    *,
    strides: Sequence[int] = (),
    dilations: Sequence[int] = (),
    pads_begin: Sequence[Size] = (),
    pads_end: Sequence[Size] = (),
    groups: int = 1,
) -> Value:
    """`weights` are [output channels, channels / groups, kernel...]."""


@native
def conv_transpose(
    x: Value,
    weights: Data,
    bias: "Data | None" = None,
    *,
    strides: Sequence[int] = (),
    dilations: Sequence[int] = (),
    pads_begin: Sequence[Size] = (),
    pads_end: Sequence[Size] = (),
    groups: int = 1,
) -> Value:
    """`weights` are [channels, output channels / groups, kernel...]. Pads crop the result."""


@native
def max_pool(
    x: Value,
    kernel: Sequence[int],
    *,
    strides: Sequence[int] = (),
    dilations: Sequence[int] = (),
    pads_begin: Sequence[Size] = (),
    pads_end: Sequence[Size] = (),
    ceil_mode: bool = False,
) -> Value:
    """Strides are 1 by default. `ceil_mode` keeps a last window that hangs past the pads."""


@native
def average_pool(
    x: Value,
    kernel: Sequence[int],
    *,
    strides: Sequence[int] = (),
    dilations: Sequence[int] = (),
    pads_begin: Sequence[Size] = (),
    pads_end: Sequence[Size] = (),
    ceil_mode: bool = False,
    count_pads: bool = False,
) -> Value:
    """Like `max_pool`. With `count_pads`, it divides by the pads in a window too."""


@native
def batch_norm(
    x: Value, scale: Data, bias: Data, mean: Data, variance: Data, *, epsilon: float = 1e-5
) -> Value:
    """With stored statistics, as in inference. All four are vectors over the channels."""


@native
def instance_norm(x: Value, scale: Data, bias: Data, *, epsilon: float = 1e-5) -> Value:
    """Over the spatial axes."""


@native
def group_norm(x: Value, groups: int, scale: Data, bias: Data, *, epsilon: float = 1e-5) -> Value:
    """`scale` and `bias` have an entry for each channel, or one for each group."""


@native
def layer_norm(
    x: Value, axis: int, scale: Data, bias: "Data | None" = None, *, epsilon: float = 1e-5
) -> Value:
    """Over `axis` and all later ones."""


@native
def rms_norm(x: Value, axis: int, scale: Data, *, epsilon: float = 1e-5) -> Value:
    """Over `axis` and all later ones."""


@native
def lp_normalize(x: Value, p: float = 2, axis: int = -1) -> Value:
    """`x` divided by its p-norm. Zeros stay zeros."""


@native
def resize(
    x: Value,
    axes: Axes,
    sizes: Sizes,
    *,
    interpolation: Interpolation = "linear",
    coordinates: Literal["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"] = "half_pixel",
    rounding: Literal["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"] = "round_prefer_floor",
    antialias: bool = False,
    cubic_a: float = -0.75,
) -> Value:
    """To `sizes` along `axes`, with the options of ONNX's Resize."""


@native
def grid_sample(
    x: Data,
    grid: Data,
    *,
    interpolation: Interpolation = "linear",
    padding: Literal["zeros", "border", "reflection"] = "zeros",
    align_corners: bool = False,
) -> Value:
    """`x` at the points of `grid`, which is [batch, height, width, (x, y)] from -1 to 1."""


@native
def affine_grid(theta: Value, sizes: Sizes, *, align_corners: bool = False) -> Value:
    """The grid of spatial `sizes` that the matrices `theta`, [batch, axes, axes + 1], move."""

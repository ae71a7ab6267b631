# mypy: disable-error-code="empty-body"
"""From images to tensors and back. To the graph an image is uint8 [height, width, RGBA].

A `mask` is scores for each class, integer classes, or a matte from 0 to 1, which a `threshold` makes two
classes after it is resized. A function that takes a `mapping` undoes it, and gives the source's size.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from vkc._graph import Data, Size, Value, native
from vkc._native import Dim

__all__ = [
    "ImageMapping", "ImageTensor", "boxes_to_source", "cut_out", "image_to_tensor", "mask_image", "overlay",
    "palette", "points_to_source", "resize_to_source", "smooth_over_time", "to_image", "warp",
]  # fmt: skip

Layout: TypeAlias = Literal["nchw", "nhwc"]
# Red, green, blue and perhaps alpha, from 0 to 255.
Colour: TypeAlias = Sequence[int]


class ImageMapping(NamedTuple):
    """Where in an image the pixels of a tensor came from. It costs nothing unless it is read."""

    image: Value
    matrix: Value
    region: Value
    width: int | Dim
    height: int | Dim


class ImageTensor(NamedTuple):
    tensor: Value
    mapping: ImageMapping


@native
def image_to_tensor(
    image: Value,
    size: tuple[Size, Size],
    *,
    crop: Value | Sequence[float] | None = None,
    crop_is_relative: bool = False,
    rotation: Value | float = 0,
    flip: Value | bool = False,
    fit: Literal["stretch", "letterbox", "centre_crop"] = "stretch",
    anchor: Literal["centre", "top_left"] = "centre",
    pad: float | Sequence[float] = 0,
    antialias: bool = False,
    linear: bool = False,
    channels: Literal["rgb", "bgr", "rgba", "grey"] = "rgb",
    scale: float | None = None,
    mean: float | Sequence[float] = 0,
    std: float | Sequence[float] = 1,
    layout: Layout = "nchw",
) -> ImageTensor:
    """Crops, turns, flips and fits to `size`, (width, height); then gives `(pixel * scale - mean) / std`.

    `crop` is (x1, y1, x2, y2); a float32 value of [N, 4] gives a batch of N. `rotation` is degrees clockwise.
    With `antialias` it shrinks as Pillow does, and without as OpenCV does. `linear` decodes sRGB first.
    """


@native
def points_to_source(points: Value, mapping: ImageMapping) -> Value:
    """Takes [..., (x, y)] in the tensor's pixels to the image's."""


@native
def boxes_to_source(boxes: Value, mapping: ImageMapping) -> Value:
    """Takes [..., (x1, y1, x2, y2)] in the tensor's pixels to the image's."""


@native
def resize_to_source(x: Value, mapping: ImageMapping) -> Value:
    """[1, C, h, w], [1, h, w] or [h, w] at the source's size. An argmax over channels is fused with it."""


@native
def to_image(
    x: Value,
    mapping: ImageMapping | None = None,
    *,
    format: Literal["rgba8", "r8", "r32f", "rgba16f"] = "rgba8",
    scale: float = 1,
    bias: float = 0,
    bgr: bool = False,
    linear: bool = False,
    layout: Layout = "nchw",
) -> Value:
    """Pixels of `x * scale + bias`, from 1, 3 or 4 channels, for `Builder.image_output`."""


@native
def mask_image(
    mask: Value,
    mapping: ImageMapping,
    *,
    format: Literal["r8", "r32f"] = "r8",
    threshold: Value | float | None = None,
    layout: Layout = "nchw",
) -> Value:
    """The classes, or the matte, which in "r8" is 0 to 255."""


@native
def palette(
    mask: Value,
    mapping: ImageMapping | None = None,
    *,
    colours: Sequence[Colour] = (),
    threshold: Value | float | None = None,
    layout: Layout = "nchw",
) -> Value:
    """RGBA. Classes take the colours in turn, and a matte runs through them. Default: those of PASCAL VOC."""


@native
def overlay(
    mask: Value,
    mapping: ImageMapping,
    *,
    colours: Sequence[Colour] = (),
    opacity: Value | float = 0.5,
    threshold: Value | float | None = None,
    layout: Layout = "nchw",
) -> Value:
    """RGBA: the mask's colours over the source."""


@native
def cut_out(
    mask: Value,
    mapping: ImageMapping,
    *,
    classes: Sequence[int] = (),
    background: Colour = (0, 0, 0, 0),
    threshold: Value | float | None = None,
    layout: Layout = "nchw",
) -> Value:
    """RGBA: the source where the class is among `classes`, or by default is not 0."""


@native
def warp(previous: Value, motion: Data) -> Value:
    """Moves [N, C, h, w] by `motion`, [N, 2, h', w']: how far each pixel has come, in its own pixels."""


@native
def smooth_over_time(
    current: Value, state: str, *, memory: Value | float = 0.7, motion: Value | None = None
) -> Value:
    """An exponential average over frames. Feed the output `state + "_next"` back to the input `state`."""
